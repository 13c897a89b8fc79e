// The one way in which a query comes to read a table, and so the place for access rules.
#include "engine/binder/table_lookup.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/scan/merge_reader.h"
#include "engine/system/system_tables.h"
#include "engine/table_functions/table_functions.h"

namespace stoa {
std::shared_ptr<const TableReader> openTable(const TableReference& reference, const Context& context) {
  if (!reference.function.empty()) return openTableFunction(reference.function, reference.arguments, context);
  if (reference.name.database == kSystemDatabase) return openSystemTable(reference.name.table, context);
  return openTable(*context.catalog().table(reference.name.database, reference.name.table), context);
}

std::shared_ptr<const TableReader> openTable(const Table& table, const Context& context) {
  const TableDefinition& definition = table.definition();
  if (definition.engine != kMergeEngine) return table.read(context.bufferPool());
  return makeMergeReader(table.fullName(), definition.schema(),
                         TablePattern::of(definition).findTables(context.catalog(), &table), context);
}
}  // namespace stoa
