#include "engine/statements/table_names.h"

#include "engine/catalog/catalog.h"
#include "engine/context/context.h"

namespace stoa {
std::string databaseOf(const ast::TableName& name, const Context& context) {
  return name.database.empty() ? context.currentDatabase() : name.database;
}

TablePtr tableToChange(const ast::TableName& name, const Context& context) {
  const std::string database = databaseOf(name, context);
  requireUserDatabase(database);
  return context.catalog().table(database, name.table);
}

MergeTreePtr tableToWrite(const ast::TableName& name, const Context& context) {
  return MergeTreeTable::from(tableToChange(name, context));
}
}  // namespace stoa
