// Binds the FROM clause of one SELECT: its first source, and each join in turn.
#pragma once
#include <memory>
#include "engine/binder/source_binder.h"

namespace stoa {
/// A JOIN or an ARRAY JOIN, once it is bound.
class BoundJoin {
 public:
  virtual ~BoundJoin() = default;
  virtual SourceColumns& columns() = 0;
  /// Puts its steps on the node of what precedes it. No column may be bound after this.
  virtual void finish(PlanNode& left) = 0;
};

class FromBinder {
 public:
  FromBinder(const ast::Select& select, FromScope scope);
  FromBinder(const FromBinder&) = delete;
  FromBinder& operator=(const FromBinder&) = delete;

  SourceColumns& columns() { return joins_.empty() ? first_.columns() : joins_.back()->columns(); }
  /// The steps that yield the columns that were used. Call it last.
  PlanNode finish();

 private:
  const FromScope scope_;
  SourceBinder first_;
  std::vector<std::unique_ptr<BoundJoin>> joins_;
};

/// Whether it stands after USING or ARRAY JOIN, where an alias names a column and not the expression.
bool namesJoinedColumn(const ast::Select& select, const ast::ExprPtr& expression);

// Each in a file of its own. `left` and `scope` must outlive the result.
/// In a query's `only_join`, a name that both sides have means the left's column.
std::unique_ptr<BoundJoin> bindJoin(const ast::Join& join, SourceColumns& left, const FromScope& scope, bool only_join);
std::unique_ptr<BoundJoin> bindArrayJoin(const ast::Join& join, SourceColumns& left, const FromScope& scope);
}  // namespace stoa
