// Keeps passwords that were typed into SQL out of logs and messages.
#pragma once
#include <string>
#include <string_view>

namespace stoa {
constexpr std::string_view kHiddenSecret = "[HIDDEN]";

/// Of a setting, a parameter or a column.
bool namesSecret(std::string_view name);
/// `sql`, cut where a secret may begin: after IDENTIFIED BY, at a password's value, or at the arguments of a function
/// that logs in somewhere or takes a key. It need not parse.
std::string withoutSecrets(std::string_view sql);
/// A message about `sql`, cut where it quotes one of those secrets.
std::string withoutSecretsOf(std::string_view sql, const std::string& message);
}  // namespace stoa
