#include "engine/access/authors.h"
#include "engine/access/visible_catalog.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/table_engines.h"
#include "engine/context/configuration.h"
#include "engine/context/context.h"
#include "engine/context/setting_table.h"
#include "engine/views/view_query.h"

namespace stoa {
namespace {
constexpr const char* kAuthorExtra = "author";

bool isOwner(const User& user, std::string_view database) {
  return !user.confinement && user.may(Rights::All, database);
}

/// Null if the author's rights do not matter. They do not to `stoa local`, which has the files anyway.
UserPtr authorOf(const Table& table, const Context& context) {
  const auto& extras = table.definition().extras;
  const auto name = extras.find(kAuthorExtra);
  if (name == extras.end() || context.user() == User::unrestricted()) return nullptr;
  if (UserPtr author = context.configuration()->findUser(name->second)) return author;
  throw Error(ErrorCode::ACCESS_DENIED, "The author of {} is no longer a user. Drop it, or create it again",
              visibleName(*context.user(), table));
}

/// The target may be someone else's materialized view, which must not lend its way into a third database.
bool mayFill(const User& author, const Table& view, const Context& context) {
  const ast::TableName& target = view.definition().view.target;
  if (target.table.empty()) return author.may(Rights::Insert, view.database());
  const TablePtr next = context.catalog().findTable(target.database, target.table);
  return author.may(Rights::Insert, target.database) &&
         (!next || author.may(Rights::Insert, tableWithRows(next, context)->database()));
}
}  // namespace

void signDefinition(TableDefinition& definition, const User& author) {
  definition.extras.erase(kAuthorExtra);
  const bool reads_others = !definition.view.query.empty() || !engineOf(definition).hasParts();
  if (reads_others && !author.is_admin) definition.extras[kAuthorExtra] = author.name;
}

std::shared_ptr<Context> contextBehind(const Table& table, const Context& context) {
  const UserPtr author = authorOf(table, context);
  if (!author && context.settings()->readonly != 1) return nullptr;
  return context.behindView(author ? commonRights(*context.user(), *author) : context.user());
}

void requireAuthorMayFeed(const Table& view, const Context& context) {
  const UserPtr author = authorOf(view, context);
  if (!author) return;
  if (isOwner(*author, view.definition().view.source.database) && mayFill(*author, view, context)) return;
  throw Error(ErrorCode::ACCESS_DENIED, "The author of {} lacks the rights that it needs. Drop it, or create it again",
              visibleName(*context.user(), view));
}

std::shared_ptr<Context> contextForFeeding(const Table& view, const Context& context) {
  requireAuthorMayFeed(view, context);
  ast::SettingList to_default;
  if (!isOwner(*context.user(), view.database())) {
    for (const SettingChange& change : context.changedSettings()) {
      if (findSetting(change.name)) to_default.push_back({change.name, Value()});
    }
  }
  const std::shared_ptr<Context> behind = contextBehind(view, context);
  return (behind ? *behind : context).child(to_default);
}
}  // namespace stoa
