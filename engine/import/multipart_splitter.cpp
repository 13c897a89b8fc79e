// Cuts a streamed multipart/form-data body into the files or fields it holds.
#include "engine/import/multipart_splitter.h"
#include <algorithm>
#include <cstring>
#include "common/scheduler/chunk_queue.h"
#include "common/text/ascii.h"
#include "common/text/scalar_parsing.h"

namespace stoa {
namespace {
constexpr size_t kMaxBoundaryBytes = 70;
constexpr size_t kMaxPartHeaderBytes = 16 << 10;
constexpr size_t kNotFound = std::string_view::npos;

[[noreturn]] void failBody(std::string_view problem) {
  throw Error(ErrorCode::BAD_ARGUMENTS, "Cannot read the multipart body: {}", problem);
}

bool startsWithAnyCase(std::string_view text, std::string_view prefix) {
  return equalsIgnoringCase(text.substr(0, prefix.size()), prefix);
}

/// Removes a header parameter's value, bare or in quotes, from the start of `text`.
std::string takeValue(std::string_view& text) {
  std::string value;
  if (!text.starts_with('"')) {
    value = text.substr(0, text.find_first_of("; \t"));
    text.remove_prefix(value.size());
    return value;
  }
  for (text.remove_prefix(1); !text.empty() && text[0] != '"'; text.remove_prefix(1)) {
    if (text.starts_with("\\\"") || text.starts_with("\\\\")) text.remove_prefix(1);
    value += text[0];
  }
  return value;
}

/// The parameter that `name_and_equals` introduces in a header such as `form-data; name="a"; filename="b"`.
std::optional<std::string> findParameter(std::string_view header, std::string_view name_and_equals) {
  for (size_t semicolon = 0; (semicolon = header.find(';')) != kNotFound;) {
    header.remove_prefix(std::min(header.find_first_not_of("; \t", semicolon), header.size()));
    const bool wanted = startsWithAnyCase(header, name_and_equals);
    const size_t equals = header.find('=');
    if (equals == kNotFound) break;
    header.remove_prefix(equals + 1);
    std::string value = takeValue(header);
    if (wanted) return value;
  }
  return std::nullopt;
}

std::optional<FooterFirst> footerFirstIn(std::string_view disposition) {
  const std::optional<std::string> footer = findParameter(disposition, "footer-first=");
  if (!footer) return std::nullopt;
  FooterFirst layout;
  if (!parseDigits(*footer, layout.footer_bytes) ||
      !parseDigits(findParameter(disposition, "size=").value_or(""), layout.file_bytes) ||
      layout.footer_bytes > layout.file_bytes || layout.file_bytes > INT64_MAX) {
    failBody("footer-first must be a number of bytes, beside a size that is no smaller");
  }
  return layout;
}

/// Empty if there is none. Each of `headers` starts and ends with CRLF.
std::string_view dispositionIn(std::string_view headers) {
  for (; headers.size() > 2; headers.remove_prefix(headers.find("\r\n", 2))) {
    const std::string_view line = headers.substr(2, headers.find("\r\n", 2) - 2);
    if (startsWithAnyCase(line, "content-disposition:")) return line;
  }
  return {};
}

/// The chunk that starts a file.
Chunk announceFile(std::string_view disposition) {
  std::optional<std::string> name = findParameter(disposition, "filename=");
  if (!name) failBody("a part has no filename. Every part must be a file, and options go in the URL");
  return {.file_name = std::move(name), .footer_first = footerFirstIn(disposition)};
}

Chunk announceField(std::string_view disposition) {
  std::optional<std::string> name = findParameter(disposition, "name=");
  if (!name) failBody("a part has no name");
  if (findParameter(disposition, "filename=")) {
    throw Error(ErrorCode::NOT_IMPLEMENTED,
                "A file in a query's form is an external table, which is not implemented. POST /import takes files");
  }
  return {.file_name = std::move(name)};
}

/// Where `delimiter` starts, or might start if more bytes followed; else the size of `bytes`.
size_t findDelimiter(std::string_view bytes, std::string_view delimiter) {
  if (bytes.empty()) return 0;
  if (const void* found = memmem(bytes.data(), bytes.size(), delimiter.data(), delimiter.size())) {
    return static_cast<const char*>(found) - bytes.data();
  }
  size_t at = bytes.size() - std::min(bytes.size(), delimiter.size());
  while (!delimiter.starts_with(bytes.substr(at))) ++at;
  return at;
}
}  // namespace

// The first boundary lacks the line break that starts all others, so one is supplied.
MultipartSplitter::MultipartSplitter(std::string_view content_type, ChunkQueue& files, Parts parts)
    : files_(files), parts_(parts), pending_("\r\n") {
  const std::string boundary = findParameter(content_type, "boundary=").value_or("");
  if (!startsWithAnyCase(content_type, "multipart/") || boundary.empty() || boundary.size() > kMaxBoundaryBytes) {
    failBody("the Content-Type must be multipart/form-data with a boundary of 1 to 70 characters");
  }
  delimiter_ = "\r\n--" + boundary;
}

void MultipartSplitter::write(std::string_view bytes) {
  if (!pending_.empty()) bytes = pending_.append(bytes);
  while (const size_t used = step(bytes)) bytes.remove_prefix(used);
  pending_ = std::string(bytes);
}

void MultipartSplitter::finish() {
  if (state_ != State::Epilogue) failBody("it ends before its closing boundary");
  files_.finish();
}

size_t MultipartSplitter::step(std::string_view bytes) {
  if (state_ == State::Epilogue) return bytes.size();
  return state_ == State::Headers ? readHeaders(bytes) : readContent(bytes);
}

size_t MultipartSplitter::readContent(std::string_view bytes) {
  if (bytes.starts_with(delimiter_)) {
    state_ = State::Headers;
    return delimiter_.size();
  }
  const size_t length = findDelimiter(bytes, delimiter_);
  if (length > 0 && state_ == State::Content) files_.push({std::string(bytes.substr(0, length))});
  return length;
}

size_t MultipartSplitter::readHeaders(std::string_view bytes) {
  if (bytes.starts_with("--")) {
    state_ = State::Epilogue;
    return bytes.size();
  }
  const size_t end = bytes.substr(0, kMaxPartHeaderBytes).find("\r\n\r\n");
  if (end == kNotFound) {
    if (bytes.size() >= kMaxPartHeaderBytes) failBody("the headers of a part are longer than 16 KiB");
    return 0;
  }
  const size_t start = bytes.find_first_not_of(" \t");
  if (!bytes.substr(start).starts_with("\r\n")) failBody("the boundary occurs inside a file");
  const std::string_view disposition = dispositionIn(bytes.substr(start, end + 2 - start));
  files_.push(parts_ == Parts::Files ? announceFile(disposition) : announceField(disposition));
  state_ = State::Content;
  return end + 4;
}
}  // namespace stoa
