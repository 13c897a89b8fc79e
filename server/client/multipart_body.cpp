// The body of POST /import.
#include "server/client/multipart_body.h"
#include <utility>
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

MultipartBody::MultipartBody(ImportFiles& files) : files_(files), boundary_(randomLetters(kBoundaryLetters)) {}

std::string MultipartBody::next() {
  if (closed_) return {};
  std::optional<Chunk> chunk = files_.next(false);
  if (chunk && !chunk->file_name) return std::move(chunk->bytes);
  const std::string delimiter = fmt::format("{}--{}", std::exchange(line_break_, "\r\n"), boundary_);
  closed_ = !chunk;
  if (!chunk) return delimiter + "--\r\n";
  return fmt::format("{}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{}\"\r\n\r\n", delimiter,
                     escapeFileName(*chunk->file_name));
}
}  // namespace stoa
