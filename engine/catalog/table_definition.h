// What CREATE TABLE said about a table, checked and in the form that is stored.
#pragma once
#include <map>
#include "common/types/data_type.h"
#include "sql/ast.h"
#include "sql/column_kind.h"

namespace stoa {
constexpr std::string_view kMergeTreeEngine = "MergeTree";

struct ColumnDescription {
  /// What parts know the column by. It survives a rename, and no other column of the table ever has it.
  UInt32 id = 0;
  std::string name;
  DataType type;
  std::string default_expression;  ///< As SQL; empty if there is none.
  std::string comment;
  std::string codec;  ///< Kept for SHOW CREATE TABLE only: the part writer chooses encodings itself.
  /// The Unix time of the ALTER that added it, which is now() in the DEFAULT of older rows; 0 if it was always there.
  UInt32 added_at = 0;
  ColumnKind kind = ColumnKind::Ordinary;

  bool isStored() const { return kind == ColumnKind::Ordinary || kind == ColumnKind::Materialized; }
  /// As DESCRIBE shows it: empty for an ordinary column without a DEFAULT.
  std::string_view kindName() const;
};

/// The elements of a key, each as SQL.
using KeyText = std::vector<std::string>;

struct IndexDescription {
  UInt32 id = 0;  ///< From the same series as those of columns.
  std::string name;
  KeyText elements;
  std::string type;  ///< With its arguments, as SQL.
  UInt64 granularity = 1;
};

/// Every table's name in it has its database.
struct ViewDescription {
  std::string query;  ///< Empty if the table is no view.
  /// Of a materialized view: the table whose inserts feed it.
  ast::TableName source;
  /// The table after TO. A materialized view without one holds its rows itself, under an ordinary engine.
  ast::TableName target;

  bool isMaterialized() const { return !source.table.empty(); }
};

struct TableDefinition {
  UInt32 schema_version = 1;
  UInt32 next_column_id = 0;
  std::vector<ColumnDescription> columns;
  std::string engine;
  std::vector<std::string> engine_arguments;  ///< As SQL.
  KeyText partition_key;
  KeyText sorting_key;
  /// A prefix of the sorting key.
  KeyText primary_key;
  bool names_primary_key = false;  ///< Whether the statement had a PRIMARY KEY clause.
  /// Keys are computed in this zone for good, so that a change of the server's cannot misplace rows.
  std::string time_zone;
  /// Names with their values as SQL, in the order written.
  std::vector<std::pair<std::string, std::string>> settings;
  std::string comment;
  std::vector<IndexDescription> indexes;
  ViewDescription view;
  /// Whatever else a feature keeps with the table, under a name of its own. It follows the table through a rename.
  std::map<std::string, std::string, std::less<>> extras;

  /// With the columns that are not stored.
  Schema schema() const;
  std::optional<size_t> findColumn(std::string_view name) const;
  /// Throws `code`, with a suggestion.
  size_t requireColumn(std::string_view name, ErrorCode code) const;
};

/// "a, b", as system.tables shows a key.
std::string joinKey(const KeyText& key);

std::string encodeDefinition(const TableDefinition& definition);
/// `source` names the bytes in errors.
TableDefinition decodeDefinition(std::string_view bytes, std::string_view source);
}  // namespace stoa
