// The syntax tree of statements.
#pragma once
#include <variant>
#include "sql/ast.h"
#include "sql/column_kind.h"

namespace stoa::ast {
struct ColumnDefinition {
  std::string name;
  /// For parseDataType, with Nullable(...) around it if NULL followed. Empty if the default gives the type.
  std::string type;
  ExprPtr default_value;
  std::string comment;
  /// What stands inside CODEC(...), as text.
  std::string codec;
  ColumnKind kind = ColumnKind::Ordinary;
};

/// INDEX name expression TYPE type(arguments) GRANULARITY granularity
struct IndexDefinition {
  std::string name;
  ExprPtr expression;
  std::string type;
  std::vector<ExprPtr> arguments;
  UInt64 granularity = 1;
};

struct RetentionRule {
  enum class Unit : UInt8 { Day, Month, Year };
  UInt64 count = 0;
  Unit unit = Unit::Day;
  Value name_space;  ///< A string or an integer; NULL for the whole table.
  bool is_protected = false;
};

/// Of a view too, whose query is `as_select`.
struct CreateTable {
  enum class Kind : UInt8 { Table, View, MaterializedView };
  Kind kind = Kind::Table;
  TableName name;
  bool or_replace = false;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
  std::vector<IndexDefinition> indexes;
  std::string engine;  ///< Empty if none is named.
  std::vector<ExprPtr> engine_arguments;
  // A key of several elements, or of none, is a call of `tuple`: see keyElements().
  ExprPtr partition_by;
  ExprPtr primary_key;  ///< Whether written among the columns or after them.
  ExprPtr order_by;
  ExprPtr ttl;
  /// `RETENTION 3 DAY FOR NAMESPACE 'x'`, any number of times, so that SHOW CREATE TABLE can be run again.
  std::vector<RetentionRule> retention;
  SettingList table_settings;
  std::string comment;
  std::optional<TableName> as_table;
  SelectPtr as_select;
  /// Whether the rows of `as_select` are inserted: a table's unless it says EMPTY, a view's if it says POPULATE.
  bool populate = true;
  std::optional<TableName> to_table;  ///< Of a materialized view.
};

struct CreateDatabase {
  std::string name;
  bool if_not_exists = false;
  std::string engine;  ///< Empty if none is named.
};

struct DropDatabase {
  std::string name;
  bool if_exists = false;
};

struct DropTable {
  TableName name;
  bool if_exists = false;
  bool only_view = false;  ///< DROP VIEW
};

struct Truncate {
  TableName name;
  bool if_exists = false;
};

/// Takes its rows from `select`, or else from data in `format`, which is "Values" after VALUES.
struct Insert {
  TableName table;
  std::vector<std::string> columns;  ///< Empty for all.
  std::string format;
  SelectPtr select;
};

/// FIRST, AFTER a column, or neither.
struct ColumnPlace {
  bool first = false;
  std::string after;
};

struct AddColumn {
  bool if_not_exists = false;
  ColumnDefinition column;
  ColumnPlace place;
};

struct DropColumn {
  bool if_exists = false;
  std::string name;
};

struct RenameColumn {
  bool if_exists = false;
  std::string from;
  std::string to;
};

/// RESET SETTING gives NULL values.
struct ModifySettings {
  SettingList settings;
};

struct AddIndex {
  bool if_not_exists = false;
  IndexDefinition index;
  ColumnPlace place;
};

struct DropIndex {
  bool if_exists = false;
  std::string name;
};

/// COMMENT COLUMN, or without a column MODIFY COMMENT.
struct SetComment {
  bool if_exists = false;
  std::string column;
  std::string comment;
};

/// Of a materialized view.
struct ModifyQuery {
  SelectPtr select;
};

/// The ALTER commands that rewrite no rows, and may be combined. Each other command is a statement of its own, below.
struct AlterTable {
  using Change =
      std::variant<AddColumn, DropColumn, RenameColumn, ModifySettings, AddIndex, DropIndex, SetComment, ModifyQuery>;
  TableName table;
  std::vector<Change> changes;
};

struct ModifyColumn {
  TableName table;
  bool if_exists = false;
  ColumnDefinition column;
  ColumnPlace place;
  std::string remove;  ///< The word after REMOVE, in upper case.
};

/// MATERIALIZE COLUMN or MATERIALIZE INDEX.
struct Materialize {
  TableName table;
  bool is_index = false;
  bool if_exists = false;
  std::string name;
  ExprPtr partition;  ///< Null for all.
};

struct ModifyTtl {
  TableName table;
  ExprPtr ttl;  ///< Null for REMOVE TTL.
};

/// UPDATE, or without assignments DELETE, in either spelling.
struct Mutation {
  struct Assignment {
    std::string column;
    ExprPtr value;
  };
  TableName table;
  std::vector<Assignment> assignments;
  ExprPtr where;
};

struct DropPartition {
  TableName table;
  ExprPtr partition;  ///< See keyElements().
};

struct AlterPart {
  enum class Action : UInt8 { Detach, Attach };
  TableName table;
  Action action = Action::Detach;
  std::string part;
};

struct SetRetention {
  TableName table;
  RetentionRule rule;
};

struct DropRetention {
  TableName table;
  Value name_space;  ///< NULL for the whole table's rule.
};

struct DropNamespace {
  TableName table;
  Value name_space;
};

struct ExplainRetention {
  TableName table;
};

struct RenameTables {
  struct Move {
    TableName from;
    TableName to;
  };
  std::vector<Move> moves;
};

struct ExchangeTables {
  TableName first;
  TableName second;
};

struct Optimize {
  TableName table;
  ExprPtr partition;  ///< Null for all.
  bool final = false;
  bool cleanup = false;
  bool deduplicate = false;
  std::vector<ExprPtr> deduplicate_by;  ///< Names and asterisks; empty for all columns.
};

struct CheckTable {
  TableName table;
};

/// BACKUP TABLE|DATABASE name [AS new_name] TO File('path'), or RESTORE ... FROM File('path').
struct Backup {
  bool restores = false;
  TableName name;  ///< A database if `table` is empty.
  std::optional<TableName> new_name;
  std::string path;
};

struct Show {
  enum class Subject : UInt8 {
    Databases,
    Tables,
    Processlist,
    Columns,
    Indexes,
    Engines,
    Functions,
    Settings,
    ChangedSettings,
    Grants,
    Users
  };
  Subject subject = Subject::Databases;
  std::string database;  ///< SHOW TABLES FROM database
  /// WHERE, or [NOT] [I]LIKE as a condition on the column `name`.
  ExprPtr where;
  ExprPtr limit;
  std::string table;  ///< SHOW COLUMNS FROM table
  bool full = false;
};

/// Of a database if `name.table` is empty.
struct ShowCreateTable {
  TableName name;
};

struct Describe {
  TableSource source;
};

/// Asks for a database if `name.table` is empty.
struct Exists {
  TableName name;
};

struct Explain {
  enum class Kind : UInt8 { Ast, Syntax, Plan, Pipeline, Analyze };
  Kind kind = Kind::Plan;
  SettingList options;  ///< indexes = 1
  SelectPtr select;
};

struct Set {
  SettingList settings;
};

struct Use {
  std::string database;
};

struct KillQuery {
  enum class Mode : UInt8 { Async, Sync, Test };
  ExprPtr where;  ///< Over the columns of system.processes.
  Mode mode = Mode::Async;
};

struct System {
  /// Its keywords in upper case, one space apart: "FLUSH LOGS", "RELOAD CONFIG", "DROP QUERY CONDITION CACHE".
  std::string command;
  /// The names after FLUSH LOGS, or the table after STOP MERGES.
  std::vector<TableName> targets;
};

/// A ClickHouse statement that Stoa lacks, or one that writes and has a clause that Stoa lacks. It is refused when it
/// is run and not when it is parsed, so that a read-only request can first be told that it may not write.
struct Unsupported {
  std::string feature;  ///< Such as "GRANT" or "CREATE VIEW".
  bool writes = false;
};

struct Statement {
  std::variant<Select, Explain, CreateTable, CreateDatabase, DropDatabase, DropTable, Truncate, Insert, Show,
               ShowCreateTable, Describe, Exists, Set, Use, KillQuery, System, AlterTable, ModifyColumn, Materialize,
               ModifyTtl, Mutation, DropPartition, AlterPart, SetRetention, DropRetention, DropNamespace,
               ExplainRetention, RenameTables, ExchangeTables, Optimize, CheckTable, Backup, Unsupported>
      body;
  /// For the whole query, wherever they stood: after the outermost SELECT, after FORMAT, or before an INSERT's data.
  SettingList settings;
  std::string output_format;  ///< Empty if none is named.

  /// Whether it changes data, tables or the server, and so is refused to a read-only request. SET and USE do not.
  bool writes() const;
};
}  // namespace stoa::ast
