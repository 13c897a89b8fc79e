// Makes a user of its entry in the configuration.
#pragma once
#include <span>
#include "engine/access/user.h"

namespace stoa {
struct Configuration;

/// `elements` are the innermost ones under the user's own, by their dotted paths. Throws for one that it does not know.
User defineUser(std::string name, std::span<const SettingChange> elements, const Configuration& configuration);

/// Such as `SELECT, INSERT`.
std::string privilegesText(Rights rights);
/// The user's rights in databases, as GRANT statements.
std::vector<std::string> grantStatements(const User& user);
}  // namespace stoa
