// The user's name and password that a request brings.
#pragma once
#include "server/http/message.h"

namespace stoa {
struct Credentials {
  /// `default` if the request names none.
  std::string user;
  std::string password;
  /// False if the request says nothing of either.
  bool are_given = false;
};

/// From Basic authorization, X-ClickHouse-User and -Key, or the URL. Throws AUTHENTICATION_FAILED if those disagree.
Credentials credentialsOf(const RequestHead& head);
}  // namespace stoa
