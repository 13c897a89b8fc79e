// The syntax tree: what a statement says, before any name in it is looked up.
#pragma once
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>
#include "common/types/value.h"

namespace stoa::ast {
struct Expr;
struct Select;
/// Null where an optional clause is absent.
using ExprPtr = std::shared_ptr<const Expr>;
using SelectPtr = std::shared_ptr<const Select>;

/// How large a tree is, counting a shared subtree each time it occurs.
struct Extent {
  size_t height = 1;
  size_t bytes = 1;  ///< Roughly, of its text.

  void addChild(const Extent& child);
};

/// Operators and special forms are calls: `a + 1` is plus(a, 1), `(a, b)` is tuple(a, b), `x::T` is CAST(x, 'T') and
/// `x -> f(x)` is lambda(tuple(x), f(x)). The parser bounds a tree's height, so it is safe to recurse over.
struct Expr {
  enum class Kind : UInt8 { Literal, Identifier, Call, Asterisk, Subquery };

  Kind kind = Kind::Literal;
  bool is_bool = false;      ///< The Literal was written `true` or `false`.
  bool is_operator = false;  ///< The Call was written with signs or keywords, not by name.
  bool distinct = false;     ///< count(DISTINCT x)
  Extent extent;
  Value value;       ///< Of a Literal. Never a list.
  std::string name;  ///< An Identifier's last part, or a Call's function as written.
  /// What stands before the last dot of an Identifier or Asterisk.
  std::vector<std::string> qualifiers;
  std::vector<ExprPtr> arguments;   ///< Of a Call; or the Identifiers after an Asterisk's EXCEPT.
  std::vector<ExprPtr> parameters;  ///< The 0.5 of quantile(0.5)(x).
  SelectPtr subquery;
  std::string alias;

  bool isLiteral() const { return kind == Kind::Literal; }
  bool isBareName() const { return kind == Kind::Identifier && qualifiers.empty(); }
  bool isCall(std::string_view function) const { return kind == Kind::Call && name == function; }
};

/// Sets the node's extent.
ExprPtr makeExpr(Expr node);
ExprPtr makeLiteral(Value value);
ExprPtr makeIdentifier(std::string name);
ExprPtr makeCall(std::string function, std::vector<ExprPtr> arguments);

struct TableName {
  std::string database;  ///< Empty for the current one.
  std::string table;
};

struct Setting {
  std::string name;
  /// A number or a string; `true` is 1, a bare word is a string, and DEFAULT is NULL.
  Value value;
};
using SettingList = std::vector<Setting>;

/// What stands in FROM: a table function if `function` is set, a subquery if `subquery` is, else the table `name`.
struct TableSource {
  TableName name;
  ExprPtr function;
  SelectPtr subquery;
  std::string alias;
};

struct Select {
  struct NamedSubquery {
    std::string name;
    SelectPtr query;
  };
  struct OrderKey {
    ExprPtr expression;
    bool descending = false;
    bool nulls_first = false;
  };

  std::vector<NamedSubquery> with_subqueries;
  std::vector<ExprPtr> with_aliases;
  bool distinct = false;
  std::vector<ExprPtr> columns;
  std::optional<TableSource> from;
  ExprPtr prewhere;
  ExprPtr where;
  std::vector<ExprPtr> group_by;
  bool group_by_all = false;
  ExprPtr having;
  /// ORDER BY ALL is one key without an expression.
  std::vector<OrderKey> order_by;
  ExprPtr limit;
  ExprPtr offset;
  /// Of a subquery only: those of a statement's outermost SELECT are in Statement::settings.
  SettingList settings;
  Extent extent;

  /// Those of all its clauses, but not of its subqueries.
  std::vector<ExprPtr> expressions() const;
};

struct ColumnDefinition {
  std::string name;
  /// For parseDataType, with Nullable(...) around it if NULL followed. Empty if the default gives the type.
  std::string type;
  ExprPtr default_value;
  std::string comment;
  /// What stands inside CODEC(...), as text.
  std::string codec;
};

struct RetentionRule {
  enum class Unit : UInt8 { Day, Month, Year };
  UInt64 count = 0;
  Unit unit = Unit::Day;
  Value name_space;  ///< A string or an integer; NULL for the whole table.
  bool is_protected = false;
};

struct CreateTable {
  TableName name;
  bool or_replace = false;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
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
};

/// A tuple's elements, or else the key itself. Nothing for null.
std::vector<ExprPtr> keyElements(const ExprPtr& key);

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

/// The ALTER commands that rewrite no rows, and may be combined. Each other command is a statement of its own, below.
struct AlterTable {
  using Change = std::variant<AddColumn, DropColumn, RenameColumn, ModifySettings>;
  TableName table;
  std::vector<Change> changes;
};

struct ModifyColumn {
  TableName table;
  bool if_exists = false;
  ColumnDefinition column;
  ColumnPlace place;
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
  enum class Subject : UInt8 { Databases, Tables, Processlist };
  Subject subject = Subject::Databases;
  std::string database;  ///< SHOW TABLES FROM database
  /// WHERE, or [NOT] [I]LIKE as a condition on the column `name`.
  ExprPtr where;
  ExprPtr limit;
};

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
  enum class Kind : UInt8 { Ast, Syntax, Plan, Pipeline };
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
               ShowCreateTable, Describe, Exists, Set, Use, KillQuery, System, AlterTable, ModifyColumn, ModifyTtl,
               Mutation, DropPartition, AlterPart, SetRetention, DropRetention, DropNamespace, ExplainRetention,
               RenameTables, ExchangeTables, Optimize, CheckTable, Backup, Unsupported>
      body;
  /// For the whole query, wherever they stood: after the outermost SELECT, after FORMAT, or before an INSERT's data.
  SettingList settings;
  std::string output_format;  ///< Empty if none is named.

  /// Whether it changes data, tables or the server, and so is refused to a read-only request. SET and USE do not.
  bool writes() const;
};
}  // namespace stoa::ast
