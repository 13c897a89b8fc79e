// The server that a command talks to, and as whom.
#pragma once
#include <Poco/URI.h>
#include <optional>
#include "server/tls/tls_context.h"

namespace stoa {
constexpr std::string_view kDefaultUrl = "http://127.0.0.1:8123";

struct ServerUrl {
  /// Without a user or a password.
  Poco::URI uri;
  std::optional<std::string> user;
  std::optional<std::string> password;
  /// For an https:// address.
  std::optional<TlsContext> tls;

  /// For messages, such as `http://127.0.0.1:8123`.
  std::string name() const;
  /// The value of that header field; empty with no user and no password.
  std::string authorization() const;
};

/// Takes the user and the password out of `url`, whether before its host or among its parameters. Throws
/// BAD_ARGUMENTS, without quoting it, unless it is an http:// or https:// address.
ServerUrl parseServerUrl(const std::string& url, const std::string& authority_file);
}  // namespace stoa
