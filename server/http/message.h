// The heads of HTTP requests and responses.
#pragma once
#include <optional>
#include <string>
#include <vector>
#include "common/error.h"

namespace stoa {
using NamedValues = std::vector<std::pair<std::string, std::string>>;

struct RequestHead {
  std::string method;
  std::string path;
  /// Of the URL, decoded.
  NamedValues parameters;
  /// Names are in lower case.
  NamedValues fields;
  /// False for HTTP/1.0, which has no chunks.
  bool is_http_1_1 = true;
  bool keep_alive = false;
  bool has_body = false;

  // Each gives the last value of that name.
  std::optional<std::string_view> parameter(std::string_view name) const;
  std::optional<std::string_view> field(std::string_view lower_case_name) const;
};

struct ResponseHead {
  unsigned status = 200;
  std::string content_type = "text/plain; charset=UTF-8";
  /// Values may be any text.
  std::vector<std::pair<std::string_view, std::string>> fields;
};

/// A refusal that has a status of its own, as opposed to that of its error code.
class HttpError : public Error {
 public:
  HttpError(unsigned status, Error error) : Error(std::move(error)), status_(status) {}
  unsigned status() const { return status_; }

 private:
  unsigned status_;
};

std::string formatStatusLine(unsigned status);
/// Control characters in the value become spaces.
void appendField(std::string_view name, std::string_view value, std::string& out);

/// Sets the request's path and parameters. Throws on a broken percent escape, or more than `max_parameters`.
void parseTarget(std::string_view target, size_t max_parameters, RequestHead& head);

std::string toLowerCase(std::string_view text);
}  // namespace stoa
