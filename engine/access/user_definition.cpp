#include "engine/access/user_definition.h"
#include <algorithm>
#include "common/suggest.h"
#include "common/text/escaping.h"
#include "engine/context/configuration.h"
#include "engine/context/setting_table.h"
#include "sql/formatter.h"
#include "sql/parser.h"
#include "sql/token_cursor.h"

namespace stoa {
namespace {
constexpr std::pair<std::string_view, Rights> kPrivileges[] = {
    {"ALL", Rights::All}, {"SELECT", Rights::Select}, {"INSERT", Rights::Insert}};

/// A user while its elements are read.
struct Draft {
  User user;
  std::vector<SettingChange> profiles;
  std::optional<std::string> readonly;
  std::optional<bool> is_admin;
  bool lists_databases = false;
  bool lists_namespaces = false;

  Confinement& confinement() { return user.confinement ? *user.confinement : user.confinement.emplace(); }
  /// Everywhere, without a database.
  void grant(Rights rights, const std::optional<std::string>& database) {
    Rights& held = database ? user.databases[*database] : user.everywhere;
    held = held | rights;
    lists_databases = true;
  }
};

Rights takePrivilege(TokenCursor& in) {
  for (const auto& [word, rights] : kPrivileges) {
    if (in.accept(word)) return rights;
  }
  in.fail("SELECT, INSERT or ALL");
}

void readGrant(Draft& draft, const std::string& text) {
  TokenCursor in(text, {});
  in.expect("GRANT");
  Rights rights = takePrivilege(in);
  while (in.accept(",")) rights = rights | takePrivilege(in);
  in.expect("ON");
  std::optional<std::string> database;
  if (!in.accept("*")) database = in.expectName("a database name or *");
  in.expect(".");
  if (!in.accept("*")) in.fail("*, since rights are given for whole databases");
  in.expectEnd();
  draft.grant(rights, database);
}

void readSharedTable(Draft& draft, const std::string& text) {
  ast::TableName name = parseTableName(text);
  if (name.database.empty())
    throw Error(ErrorCode::BAD_ARGUMENTS, "A shared table is named with its database, unlike {}", quoteExcerpt(text));
  draft.confinement().shared_tables.emplace(std::move(name.database), std::move(name.table));
}

void readNamespace(Draft& draft, const std::string& text) {
  if (text.empty()) throw Error(ErrorCode::BAD_ARGUMENTS, "A <namespace> is empty");
  draft.confinement().namespaces.insert(text);
  draft.lists_namespaces = true;
}

void readQuota(Draft& /*draft*/, const std::string& text) {
  if (text != "default") throw Error(ErrorCode::NOT_IMPLEMENTED, "Quotas are not implemented: use a profile's limits");
}

void readAdmin(Draft& draft, const std::string& text) { draft.is_admin = setting_types::parseBool("admin", text); }

struct Element {
  std::string_view path;
  void (*read)(Draft& draft, const std::string& text);
  /// It holds other elements, and is met here only if it has none. That allows nothing, rather than everything.
  bool is_list = false;
};

constexpr Element kElements[] = {
    {"profile", [](Draft& draft, const std::string& text) { draft.profiles.push_back({"profile", text}); }},
    {"default_database", [](Draft& draft, const std::string& text) { draft.user.default_database = text; }},
    {"readonly", [](Draft& draft, const std::string& text) { draft.readonly = text; }},
    {"quota", readQuota},
    {"named_collection_control", [](Draft&, const std::string&) {}},  // ClickHouse's own file has it.
    {"admin", readAdmin},
    {"access_management", readAdmin},
    {"allow_databases", [](Draft& draft, const std::string&) { draft.grant(Rights::None, {}); }, true},
    {"allow_databases.database", [](Draft& draft, const std::string& text) { draft.grant(Rights::All, text); }},
    {"grants", [](Draft& draft, const std::string&) { draft.grant(Rights::None, {}); }, true},
    {"grants.query", readGrant},
    {"namespaces",
     [](Draft& draft, const std::string&) {
       draft.confinement();
       draft.lists_namespaces = true;
     },
     true},
    {"namespaces.namespace", readNamespace},
    {"shared_tables", [](Draft&, const std::string&) {}, true},
    {"shared_tables.table", readSharedTable},
};

void read(Draft& draft, const SettingChange& given) {
  std::vector<std::string> paths;
  for (const Element& element : kElements) {
    paths.emplace_back(element.path);
    if (element.path != given.name) continue;
    if (element.is_list && !given.value.empty())
      throw Error(ErrorCode::BAD_ARGUMENTS, "<{}> holds elements, not text", element.path);
    return element.read(draft, given.value);
  }
  throw Error(ErrorCode::UNKNOWN_ELEMENT_IN_CONFIG, "Unknown element {}{}", quoteExcerpt(given.name),
              suggestNearest(given.name, paths));
}

void settleRights(Draft& draft) {
  User& user = draft.user;
  if (user.confinement && !draft.lists_namespaces)
    throw Error(ErrorCode::BAD_ARGUMENTS, "<shared_tables> is only for a user that has <namespaces>");
  if (!draft.lists_databases) user.everywhere = Rights::All;
  const bool is_restricted = user.everywhere != Rights::All || user.confinement;
  user.is_admin = draft.is_admin.value_or(user.name == kDefaultUser && !is_restricted);
  if (user.is_admin && is_restricted)
    throw Error(ErrorCode::BAD_ARGUMENTS, "An administrator cannot be kept to some databases or namespaces");
}

/// What the server gives everyone binds all but administrators. A profile chosen for the user binds it in any case.
void settleSettings(Draft& draft, const Configuration& configuration) {
  SettingConstraints& constraints = draft.user.constraints;
  Settings settings = configuration.defaults;
  std::erase_if(draft.profiles, [](const SettingChange& profile) { return profile.value == kDefaultProfile; });
  std::vector<SettingChange> named = configuration.expandProfiles(draft.profiles);
  if (draft.readonly) named.push_back({"readonly", *draft.readonly});
  for (const auto& [name, value] : named) requireSetting(name).set(settings, value);

  draft.profiles.insert(draft.profiles.begin(), {std::string(kProfileSetting), std::string(kDefaultProfile)});
  for (const SettingChange& entry : configuration.constraintsOf(draft.profiles)) constraints.add(entry);
  if (!draft.user.is_admin) named = configuration.expandProfiles(draft.profiles);
  const Settings initial;
  for (const SettingRow<Settings>& row : settingRows()) {
    const bool is_named = std::ranges::count(named, row.name, &SettingChange::name) > 0;
    if (is_named || (!draft.user.is_admin && row.get(settings) != row.get(initial)))
      constraints.holdLimit(row, settings);
  }
  constraints.settle(settings);
  draft.user.settings = std::make_shared<const Settings>(std::move(settings));
}
}  // namespace

User defineUser(std::string name, std::span<const SettingChange> elements, const Configuration& configuration) {
  Draft draft{.user = {.name = std::move(name)}};
  try {
    for (const SettingChange& element : elements) read(draft, element);
    settleRights(draft);
    settleSettings(draft, configuration);
  } catch (const Error& error) {
    throw Error(error.code(), "User {}: {}", quoteExcerpt(draft.user.name), error.message());
  }
  return std::move(draft.user);
}

std::string privilegesText(Rights rights) {
  std::string words;
  for (const auto& [word, privilege] : kPrivileges) {
    if ((rights & privilege) != privilege) continue;
    words.append(words.empty() ? "" : ", ").append(word);
    if (privilege == Rights::All) break;
  }
  return words;
}

std::vector<std::string> grantStatements(const User& user) {
  std::vector<std::string> statements;
  const auto add = [&](Rights rights, const std::string& database) {
    if (rights == Rights::None) return;
    statements.push_back(
        fmt::format("GRANT {} ON {}.* TO {}", privilegesText(rights), database, quoteIdentifierIfNeeded(user.name)));
  };
  add(user.is_admin ? Rights::All : user.everywhere, "*");
  for (const auto& [database, rights] : user.databases) add(rights, quoteIdentifierIfNeeded(database));
  return statements;
}
}  // namespace stoa
