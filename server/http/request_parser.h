// Reads one HTTP request from bytes as they arrive. The only user of Beast.
#pragma once
#include <memory>
#include "server/http/message.h"

namespace stoa {
struct RequestLimits {
  size_t max_line_bytes;
  size_t max_fields_bytes;
  size_t max_fields;

  /// A head of more bytes than this is sure to be refused.
  size_t maxHeadBytes() const { return max_line_bytes + max_fields_bytes + 8; }
};

/// Each call is given all that has arrived and has not been used, and returns how much of that it has used now: none
/// if it needs more. Every fault is an HttpError.
class RequestParser {
 public:
  explicit RequestParser(RequestLimits limits);
  ~RequestParser();

  /// Uses nothing until it can use the whole head.
  size_t readHead(std::string_view bytes);
  const RequestHead& head() const;

  /// Sets `piece` to the body's own bytes among those used. There may be none, if all were framing.
  size_t readBody(std::string_view bytes, std::string_view& piece);
  bool isComplete() const;

 private:
  class Beast;
  std::unique_ptr<Beast> beast_;
  RequestLimits limits_;
  size_t searched_bytes_ = 0;
  size_t line_bytes_ = std::string::npos;
};
}  // namespace stoa
