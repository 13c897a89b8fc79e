// Who runs a query, and what they may do.
#pragma once
#include <map>
#include <memory>
#include <optional>
#include <set>
#include "engine/access/setting_constraints.h"

namespace stoa {
/// Passwords and networks: only the server knows what is in it.
struct Login;

constexpr std::string_view kDefaultUser = "default";

/// What may be done in a database, as bits. Only All creates, changes and drops.
enum class Rights : UInt8 { None = 0, Select = 1, Insert = 2, All = 7 };
constexpr Rights operator|(Rights left, Rights right) { return Rights(UInt8(left) | UInt8(right)); }
constexpr Rights operator&(Rights left, Rights right) { return Rights(UInt8(left) & UInt8(right)); }

/// What a tenant is kept to.
struct Confinement {
  /// As namespaceText() spells them.
  std::set<std::string, std::less<>> namespaces;
  /// By database and name: tables without namespaces that may be read all the same.
  std::set<std::pair<std::string, std::string>> shared_tables;
};

/// Never changes once it is shared. A reload of the configuration makes new ones.
struct User {
  std::string name;
  std::shared_ptr<const Login> login;
  /// Empty for the server's.
  std::string default_database;
  /// What its queries start with; null for the server's defaults.
  std::shared_ptr<const Settings> settings;
  SettingConstraints constraints;

  /// May do everything, to the server and its files too, and sees everyone's queries. The rest is then not looked at.
  bool is_admin = false;
  Rights everywhere = Rights::None;
  /// On top of `everywhere`.
  std::map<std::string, Rights, std::less<>> databases;
  std::optional<Confinement> confinement;
  /// False inside a view that someone else wrote.
  bool sees_own_queries = true;

  Rights rightsIn(std::string_view database) const;
  bool may(Rights wanted, std::string_view database) const { return (rightsIn(database) & wanted) == wanted; }
  bool seesQueriesOf(std::string_view user) const { return is_admin || (sees_own_queries && user == name); }

  /// An administrator named `default`: the server itself, and whoever runs `stoa local`.
  static const std::shared_ptr<const User>& unrestricted();
};

using UserPtr = std::shared_ptr<const User>;

/// `reader`, with only those rights that `author` has too.
UserPtr commonRights(const User& reader, const User& author);
}  // namespace stoa
