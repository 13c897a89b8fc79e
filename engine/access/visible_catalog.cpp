#include "engine/access/visible_catalog.h"
#include "common/suggest.h"
#include "common/text/escaping.h"
#include "engine/access/namespaces.h"
#include "engine/access/user_definition.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/table_engines.h"
#include "engine/context/context.h"
#include "engine/system/system_tables.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
[[noreturn]] void deny(const User& user, std::string_view reason) {
  throw Error(ErrorCode::ACCESS_DENIED, "Not enough privileges for user {}{}: {}", quoteExcerpt(user.name),
              user.sees_own_queries ? "" : " together with the author of a view or Merge table", reason);
}
}  // namespace

void requireRights(const User& user, Rights wanted, std::string_view database) {
  if (wanted == Rights::None ? seesDatabase(user, database) : user.may(wanted, database)) return;
  deny(user, fmt::format("this needs {} ON {}.*", wanted == Rights::None ? "a grant" : privilegesText(wanted),
                         quoteIdentifierIfNeeded(database)));
}

void requireOwner(const User& user, std::string_view database) {
  requireUserDatabase(database);
  requireRights(user, Rights::All, database);
  if (user.confinement) deny(user, "this acts on whole tables, and the user is confined to namespaces");
}

void requireAdmin(const User& user, std::string_view what) {
  if (!user.is_admin) deny(user, fmt::format("{} is only for administrators", what));
}

bool seesDatabase(const User& user, std::string_view database) {
  return user.rightsIn(database) != Rights::None || database == kSystemDatabase;
}

bool seesTable(const User& user, const Table& table) {
  if (user.is_admin) return true;
  if (table.database() == kSystemDatabase || !seesDatabase(user, table.database())) return false;
  // A damaged table may hold the user's rows, so a query must fail on it rather than pass it over.
  return seesAllRows(user, table) || table.isDamaged() || !engineOf(table.definition()).hasParts() ||
         namespaceColumn(table);
}

std::string visibleName(const User& user, const Table& table) {
  return seesTable(user, table) ? table.fullName() : "[hidden]";
}

std::vector<std::string> visibleDatabases(const Context& context) {
  std::vector<std::string> names = context.catalog().databaseNames();
  std::erase_if(names, [user = context.user()](const std::string& name) { return !seesDatabase(*user, name); });
  return names;
}

std::vector<TablePtr> visibleTables(const Context& context) {
  std::vector<TablePtr> tables = context.catalog().tables();
  std::erase_if(tables, [user = context.user()](const TablePtr& table) { return !seesTable(*user, *table); });
  return tables;
}

TablePtr findVisibleTable(const Context& context, std::string_view database, std::string_view name) {
  TablePtr table = context.catalog().findTable(database, name);
  return table && seesTable(*context.user(), *table) ? table : nullptr;
}

void requireVisibleDatabase(const Context& context, std::string_view database) {
  requireRights(*context.user(), Rights::None, database);
  if (context.catalog().hasDatabase(database)) return;
  throw Error(ErrorCode::UNKNOWN_DATABASE, "Database {} does not exist{}", quoteIdentifierIfNeeded(database),
              suggestNearest(database, visibleDatabases(context)));
}

TablePtr requireTable(const Context& context, std::string_view database, std::string_view name, Rights wanted) {
  const UserPtr user = context.user();
  if (user->is_admin) return context.catalog().table(database, name);
  requireRights(*user, wanted, database);
  if (TablePtr table = findVisibleTable(context, database, name)) return table;
  requireVisibleDatabase(context, database);
  std::vector<std::string> names;
  for (const TablePtr& table : visibleTables(context)) {
    if (table->database() == database) names.push_back(table->name());
  }
  throw Error(ErrorCode::UNKNOWN_TABLE, "Table {} does not exist{}{}",
              formatTableName({std::string(database), std::string(name)}),
              user->confinement ? ", or has no namespaces and is not shared with this user" : "",
              suggestNearest(name, names));
}
}  // namespace stoa
