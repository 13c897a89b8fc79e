// The Merge engine: a table that holds no rows, and reads those of the tables whose names match a pattern.
#pragma once
#include "engine/catalog/table.h"

namespace stoa {
namespace ast {
struct CreateTable;
}

constexpr std::string_view kMergeEngine = "Merge";

/// The tables of `database` in whose names the regular expression finds a match.
struct TablePattern {
  std::string database;
  std::string expression;

  /// From the constants `[database,] pattern`. Throws if they are anything else.
  static TablePattern fromArguments(std::span<const ExpressionPtr> arguments, const FunctionContext& context);
  /// Of a table with the Merge engine.
  static TablePattern of(const TableDefinition& definition);

  /// Those that the user sees, by name, and without `reader` itself, if that is given.
  std::vector<TablePtr> findTables(const Context& context, const Table* reader = nullptr) const;
};

class MergeTable final : public RowlessTable {
 public:
  using RowlessTable::RowlessTable;

  std::shared_ptr<TableReader> read(const Context& context, bool final) const override;
  std::vector<std::string> engineArguments() const override;
};

/// Finishes a definition, which has its columns, as one of a Merge table: that of `statement`, or else of its model.
void defineMerge(TableDefinition& definition, const ast::CreateTable& statement, const FunctionContext& context);
}  // namespace stoa
