// The body of POST /import.
#include "server/client/multipart_body.h"
#include <utility>
#include "engine/import/input_source.h"
#include "engine/query/random_ids.h"

namespace stoa {
namespace {
/// Long enough that no file holds it by chance.
constexpr size_t kBoundaryLetters = 40;

/// A header cannot hold control characters. The name only gives the format and appears in errors.
std::string escapeFileName(std::string_view name) {
  std::string escaped;
  for (const char character : name) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += static_cast<unsigned char>(character) < ' ' ? '?' : character;
  }
  return escaped;
}
}  // namespace

MultipartBody::MultipartBody(ImportFiles& files, std::string format)
    : files_(files), format_(std::move(format)), boundary_(randomLetters(kBoundaryLetters)) {}

std::string MultipartBody::next() {
  if (closed_) return {};
  std::optional<Chunk> chunk = files_.next(false);
  if (chunk && !chunk->file_name) return std::move(chunk->bytes);
  const std::string delimiter = fmt::format("{}--{}", std::exchange(line_break_, "\r\n"), boundary_);
  closed_ = !chunk;
  if (!chunk) return delimiter + "--\r\n";
  return fmt::format("{}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{}\"{}\r\n\r\n", delimiter,
                     escapeFileName(*chunk->file_name), describeLayout(*chunk->file_name));
}

std::string MultipartBody::describeLayout(std::string_view file_name) {
  const bool is_parquet = format_ == "Parquet" || (format_ == kFormatByExtension && file_name.ends_with(".parquet"));
  const std::optional<FooterFirst> layout = is_parquet ? files_.putParquetFooterFirst() : std::nullopt;
  return layout ? fmt::format("; size={}; footer-first={}", layout->file_bytes, layout->footer_bytes) : "";
}
}  // namespace stoa
