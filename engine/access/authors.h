// A view or Merge table reads no more than its author may. Otherwise a user could have an administrator's insert run
// a materialized view that copies what is hidden into a table of the user's.
#pragma once
#include "engine/access/user.h"
#include "engine/catalog/table.h"

namespace stoa {
/// Records who wrote a view or Merge table. An administrator leaves no mark.
void signDefinition(TableDefinition& definition, const User& author);

/// A context for reading what stands behind `table`; null if `context` itself will do. Throws ACCESS_DENIED if the
/// author no longer exists.
std::shared_ptr<Context> contextBehind(const Table& table, const Context& context);
/// Throws ACCESS_DENIED unless the author of a materialized view may still read its source and write its target.
void requireAuthorMayFeed(const Table& view, const Context& context);
/// A context for the query of a materialized view that an insert feeds. Throws as the two above do. Only one who could
/// drop the view passes on its changes of settings, since those can decide which rows the view sees.
std::shared_ptr<Context> contextForFeeding(const Table& view, const Context& context);
}  // namespace stoa
