// The system tables that list functions, with their help lines.
#include "engine/aggregates/aggregate_registry.h"
#include "engine/functions/function_registry.h"
#include "engine/system/system_tables.h"
#include "engine/table_functions/table_functions.h"

namespace stoa {
namespace {
void listFunctions(const Context& /*context*/, const AddRow& add) {
  const auto add_name = [&](std::string_view name, bool is_aggregate, bool any_case, std::string_view canonical,
                            std::string_view help, std::string_view category) {
    const Value none("");  // Clients ask for these parts of a manual, and the help line is all there is.
    add({Value(name), Value(is_aggregate), Value(any_case), Value(name == canonical ? "" : canonical), Value("System"),
         Value(help), none, none, none, none, Value(category)});
  };
  for (const FunctionEntry& entry : FunctionRegistry::instance().entries()) {
    for (const FunctionEntry::Name& name : entry.names)
      add_name(name.text, false, name.any_case, entry.name(), entry.help, entry.category);
  }
  for (const auto& [name, spelling] : AggregateRegistry::instance().spellings()) {
    add_name(name, true, spelling.case_insensitive, spelling.distinct ? name : spelling.definition->name, spelling.help,
             "Aggregates");
  }
}

void listTableFunctions(const Context& /*context*/, const AddRow& add) {
  for (const TableFunction& function : tableFunctions()) add({Value(function.name), Value(function.help)});
}
}  // namespace

void registerFunctionTables(SystemTableRegistry& registry) {
  registry.add(
      "functions", "Every scalar and aggregate function, under each of its names.",
      "name String, is_aggregate UInt8, case_insensitive UInt8, alias_to String, origin String, description String, "
      "syntax String, arguments String, returned_value String, examples String, categories String",
      listFunctions);
  registry.add("table_functions", "The functions that can stand in FROM.", "name String, description String",
               listTableFunctions);
}
}  // namespace stoa
