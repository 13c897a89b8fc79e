// Bounds the work of binding one statement.
#pragma once
#include <algorithm>
#include "sql/parser.h"

namespace stoa {
/// The parser bounds the text's own tree, but aliases and named subqueries are expanded wherever they are used, which
/// can make a short query arbitrarily deep and exponentially large.
class BindLimits {
 public:
  static constexpr size_t kMaxNodes = 1'000'000;
  static constexpr size_t kMaxSubqueryDepth = 100;

  /// One level of the expanded tree, for as long as it lives.
  class Level {
   public:
    explicit Level(BindLimits& limits) : limits_(limits) {
      limits.charge({.nodes = 1, .height = 1});
      ++limits.depth_;
    }
    ~Level() { --limits_.depth_; }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;

   private:
    BindLimits& limits_;
  };

  struct Cost {
    size_t nodes = 0;
    size_t height = 0;
  };

  /// Counts a subtree that stands at the present level. Throws TOO_BIG_AST or TOO_DEEP_AST.
  void charge(Cost cost) {
    nodes_ += cost.nodes;
    deepest_ = std::max(deepest_, depth_ + cost.height);
    if (nodes_ > kMaxNodes) {
      throw Error(ErrorCode::TOO_BIG_AST, "With its aliases expanded, the query has more than {} parts", kMaxNodes);
    }
    if (deepest_ > kMaxSyntaxDepth) {
      throw Error(ErrorCode::TOO_DEEP_AST, "With its aliases expanded, the query is more than {} levels deep",
                  kMaxSyntaxDepth);
    }
  }

  /// Counts a join to this many columns. Each makes the plan deeper, and walks of the plan recurse.
  void chargeJoin(size_t columns) {
    constexpr size_t kMaxJoins = 256;
    if (++joins_ > kMaxJoins) throw Error(ErrorCode::TOO_BIG_AST, "The query has more than {} joins", kMaxJoins);
    charge({.nodes = columns});
  }

  /// What `work` charged, so that it can be charged again when its result is reused.
  template <class Work>
  Cost measure(Work work) {
    const size_t nodes_before = nodes_;
    const size_t deepest_before = deepest_;
    deepest_ = depth_;
    work();
    const Cost cost{nodes_ - nodes_before, deepest_ - depth_};
    deepest_ = std::max(deepest_, deepest_before);
    return cost;
  }

 private:
  size_t nodes_ = 0;
  size_t joins_ = 0;
  size_t depth_ = 0;
  size_t deepest_ = 0;
};
}  // namespace stoa
