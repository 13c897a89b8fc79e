// What CREATE TABLE said about a table, checked and in the form that is stored.
#pragma once
#include <map>
#include "common/types/data_type.h"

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
};

/// The elements of a key, each as SQL.
using KeyText = std::vector<std::string>;

struct TableDefinition {
  UInt32 schema_version = 1;
  UInt32 next_column_id = 0;
  std::vector<ColumnDescription> columns;
  std::string engine;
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
  /// Whatever else a feature keeps with the table, under a name of its own. It follows the table through a rename.
  std::map<std::string, std::string, std::less<>> extras;

  Schema schema() const;
};

/// "a, b", as system.tables shows a key.
std::string joinKey(const KeyText& key);

std::string encodeDefinition(const TableDefinition& definition);
/// `source` names the bytes in errors.
TableDefinition decodeDefinition(std::string_view bytes, std::string_view source);
}  // namespace stoa
