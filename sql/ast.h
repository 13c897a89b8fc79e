// The syntax tree of expressions and queries: what they say, before any name in it is looked up.
#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include "common/types/value.h"

namespace stoa::ast {
struct Expr;
struct Select;
struct Window;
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
  enum class Nulls : UInt8 { Unspecified, Respect, Ignore };

  Kind kind = Kind::Literal;
  bool is_bool = false;              ///< The Literal was written `true` or `false`.
  bool is_operator = false;          ///< The Call was written with signs or keywords, not by name.
  bool distinct = false;             ///< count(DISTINCT x)
  Nulls nulls = Nulls::Unspecified;  ///< any(x) RESPECT NULLS
  Extent extent;
  Value value;       ///< Of a Literal. Never a list.
  std::string name;  ///< An Identifier's last part, or a Call's function as written.
  /// What stands before the last dot of an Identifier or Asterisk.
  std::vector<std::string> qualifiers;
  std::vector<ExprPtr> arguments;  ///< Of a Call; or the pattern or names in COLUMNS(...), which is an Asterisk.
  /// The 0.5 of quantile(0.5)(x); or what follows an Asterisk: see sql/column_transformers.h.
  std::vector<ExprPtr> parameters;
  SelectPtr subquery;
  std::shared_ptr<const Window> window;  ///< What follows a Call's OVER.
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
  std::vector<std::string> column_names;  ///< Those in brackets after the alias.
  bool final = false;
};

/// What follows the first source in FROM. A comma is a Cross join.
struct Join {
  enum class Kind : UInt8 { Inner, Left, Right, Full, Cross, Array, LeftArray };
  enum class Strictness : UInt8 { Unspecified, All, Any, Semi, Anti, Asof };
  Kind kind = Kind::Inner;
  Strictness strictness = Strictness::Unspecified;
  bool comma = false;
  bool natural = false;  ///< USING the columns that both sides have.
  TableSource source;
  ExprPtr on;
  /// The columns after USING, or the arrays after ARRAY JOIN.
  std::vector<ExprPtr> columns;
};

struct OrderKey {
  /// WITH FILL. Each part may be null.
  struct Fill {
    ExprPtr from;
    ExprPtr to;
    ExprPtr step;
    ExprPtr staleness;
  };
  ExprPtr expression;
  bool descending = false;
  bool nulls_first = false;
  std::optional<Fill> fill;
};

struct Window {
  struct Bound {
    enum class Kind : UInt8 { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
    Kind kind = Kind::CurrentRow;
    ExprPtr offset;
  };
  struct Frame {
    enum class Unit : UInt8 { Rows, Range, Groups };
    Unit unit = Unit::Range;
    Bound begin;
    Bound end;
  };
  std::string base;  ///< The named window that this one is, or adds to.
  std::vector<ExprPtr> partition_by;
  std::vector<OrderKey> order_by;
  std::optional<Frame> frame;

  std::vector<ExprPtr> expressions() const;
};

/// UNION, INTERSECT or EXCEPT of two or more queries, from left to right.
struct SetOperation {
  enum class Kind : UInt8 { Union, Intersect, Except };
  enum class Duplicates : UInt8 { Unspecified, All, Distinct };
  Kind kind = Kind::Union;
  Duplicates duplicates = Duplicates::Unspecified;
  std::vector<SelectPtr> operands;
};

struct Select {
  struct NamedSubquery {
    std::string name;
    SelectPtr query;
    bool recursive = false;  ///< It stands in a WITH RECURSIVE.
  };
  struct NamedWindow {
    std::string name;
    Window window;
  };
  /// DISTINCT ON is one too.
  struct LimitBy {
    ExprPtr limit;
    ExprPtr offset;
    std::vector<ExprPtr> keys;  ///< None for LIMIT BY ALL.
  };
  struct Interpolation {
    std::string column;
    ExprPtr value;
  };
  enum class Grouping : UInt8 { Plain, Rollup, Cube, Sets };

  /// If set, this has no other clauses but WITH and SETTINGS.
  std::optional<SetOperation> set_operation;
  std::vector<NamedSubquery> with_subqueries;
  std::vector<ExprPtr> with_aliases;
  bool distinct = false;
  std::vector<ExprPtr> columns;
  std::optional<TableSource> from;
  std::vector<Join> joins;
  ExprPtr prewhere;
  ExprPtr where;
  /// With Grouping::Sets, each is one set: see keyElements().
  std::vector<ExprPtr> group_by;
  bool group_by_all = false;
  Grouping grouping = Grouping::Plain;
  bool with_totals = false;
  ExprPtr having;
  std::vector<NamedWindow> windows;
  ExprPtr qualify;
  /// ORDER BY ALL is one key without an expression.
  std::vector<OrderKey> order_by;
  /// An empty list stands for all columns.
  std::optional<std::vector<Interpolation>> interpolate;
  std::optional<LimitBy> limit_by;
  ExprPtr limit;
  ExprPtr offset;
  bool with_ties = false;
  /// Of a subquery only: those of a statement's outermost SELECT are in Statement::settings.
  SettingList settings;
  Extent extent;

  /// Those of all its clauses, but not of its subqueries.
  std::vector<ExprPtr> expressions() const;
};

/// A tuple's elements, or else the key itself. Nothing for null.
std::vector<ExprPtr> keyElements(const ExprPtr& key);
}  // namespace stoa::ast
