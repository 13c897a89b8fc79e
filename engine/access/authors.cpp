#include "engine/access/authors.h"
#include "engine/access/visible_catalog.h"
#include "engine/catalog/table_engines.h"
#include "engine/context/configuration.h"
#include "engine/context/context.h"

namespace stoa {
namespace {
constexpr const char* kAuthorExtra = "author";

/// Null if the author's rights do not matter. They do not to `stoa local`, which has the files anyway.
UserPtr authorOf(const Table& table, const Context& context) {
  const auto& extras = table.definition().extras;
  const auto name = extras.find(kAuthorExtra);
  if (name == extras.end() || context.user() == User::unrestricted()) return nullptr;
  if (UserPtr author = context.configuration()->findUser(name->second)) return author;
  throw Error(ErrorCode::ACCESS_DENIED, "The author of {} is no longer a user. Drop it, or create it again",
              visibleName(*context.user(), table));
}
}  // namespace

void signDefinition(TableDefinition& definition, const User& author) {
  definition.extras.erase(kAuthorExtra);
  const bool reads_others = !definition.view.query.empty() || !engineOf(definition).hasParts();
  if (reads_others && !author.is_admin) definition.extras[kAuthorExtra] = author.name;
}

std::shared_ptr<Context> contextBehind(const Table& table, const Context& context) {
  const UserPtr author = authorOf(table, context);
  return author ? context.withRightsOf(commonRights(*context.user(), *author)) : nullptr;
}

void requireAuthorMayFeed(const Table& view, const Context& context) {
  const UserPtr author = authorOf(view, context);
  if (!author) return;
  const ViewDescription& description = view.definition().view;
  const std::string& target = description.target.table.empty() ? view.database() : description.target.database;
  if (!author->confinement && author->may(Rights::All, description.source.database) &&
      author->may(Rights::Insert, target)) {
    return;
  }
  throw Error(ErrorCode::ACCESS_DENIED,
              "The author of {} has lost the rights that it needs. Drop it, or create it again",
              visibleName(*context.user(), view));
}
}  // namespace stoa
