// What it takes to act as a user.
#pragma once
#include <vector>
#include "server/access/network.h"
#include "server/access/password_hash.h"

namespace stoa {
struct Login {
  /// Nothing for an open user, who is let in with an empty password only.
  std::optional<PasswordHash> password;
  /// Where requests may come from. Nothing is anywhere, and an empty list nowhere.
  std::optional<std::vector<Network>> networks;
  /// Whether a file holds the password in a form that is easy to recover.
  bool is_weakly_stored = false;
  /// Whether it is that of the user `default` who exists while no file defines any.
  bool is_implicit = false;
};
}  // namespace stoa
