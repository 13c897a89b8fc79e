#include "engine/operators/joins/hash_join.h"
#include <algorithm>
#include <atomic>
#include "common/vectors/vector_ops.h"
#include "engine/operators/joins/key_matcher.h"
#include "engine/pipeline/block_source.h"
#include "engine/pipeline/expansion.h"

namespace stoa {
namespace {
using Kind = JoinStep::Kind;
using Matches = JoinStep::Matches;
using Side = HashJoin::Column::Side;

/// Every kind and strictness of join, as what becomes of the pairs that match.
struct Rules {
  explicit Rules(const HashJoin& join) {
    const bool by_right = join.kind == Kind::Right;
    const bool picks_one = join.matches != Matches::All;
    once_per_left = picks_one && !by_right;
    once_per_right = picks_one && (by_right || (join.kind == Kind::Inner && join.matches == Matches::Any));
    emits_matches = join.matches != Matches::Anti;
    keeps_left = (join.kind == Kind::Left || join.kind == Kind::Full) && join.matches != Matches::Semi;
    keeps_right = (by_right || join.kind == Kind::Full) && join.matches != Matches::Semi;
    if (once_per_left && !join.condition) pairs_per_row = join.matches == Matches::Single ? 2 : 1;
  }

  bool once_per_left;
  bool once_per_right;
  bool emits_matches;
  bool keeps_left;  ///< Its rows without a match.
  bool keeps_right;
  UInt32 pairs_per_row = UINT32_MAX;  ///< That need be looked at.
};

/// What the lanes of one join share.
struct Probe {
  explicit Probe(HashJoin described) : join(std::move(described)), rules(join) {}

  /// Returns whether this is the row's first match.
  bool matchRight(UInt32 row) {
    const std::atomic_ref flag(right_matched[row]);
    return flag.load(std::memory_order_relaxed) == 0 && flag.exchange(1, std::memory_order_relaxed) == 0;
  }

  /// The table's row of defaults.
  UInt32 noRow() const { return static_cast<UInt32>(join.table->rows()); }

  Vector rightColumn(size_t position, Rows rows) const {
    const Vector& column = join.table->column(position);
    if (column.type() != PhysicalType::String || column.size() > rows.size()) return gather(column, rows);
    Selection codes;
    codes.append(rows);
    return Vector::dictionary(Vector::flat(std::move(codes)), column);
  }

  const HashJoin join;
  const Rules rules;
  Buffer<UInt8> right_matched;  ///< Empty unless the rules need it.
};

class ProbeMorsel final : public Morsel {
 public:
  ProbeMorsel(Probe& probe, Block left)
      : probe_(probe), join_(probe.join), left_(std::move(left)), matcher_(*join_.table, left_, join_.left) {
    if (!join_.asof) return;
    const Vector& own = left_.columns[join_.asof->left];
    const Vector& others = join_.table->column(join_.asof->right);
    matcher_.skipWhile([&, asof = *join_.asof](UInt32 left_row, UInt32 right_row) {
      return compareRows(others, right_row, own, left_row, asof.order) < (asof.or_equal ? 0 : 1);
    });
  }

  bool next(Block& block) override {
    if (matcher_.finishedRows() == left_.rows) return false;
    RowPairs pairs = matcher_.next(probe_.rules.pairs_per_row);
    if (join_.condition && pairs.size() > 0) keepPassing(pairs);
    if (join_.kind != Kind::Inner || join_.matches != Matches::All) pairs = applyRules(pairs);
    if (pairs.size() > 0) block = assemble(join_.outputs, pairs);
    return true;
  }

 private:
  void keepPassing(RowPairs& pairs) const {
    const Selection passing = join_.condition->select(assemble(join_.condition_columns, pairs));
    for (Selection* rows : {&pairs.left, &pairs.right}) {
      for (size_t i = 0; i < passing.size(); ++i) (*rows)[i] = (*rows)[passing[i]];
      rows->resize(passing.size());
    }
  }

  RowPairs applyRules(const RowPairs& matches) {
    const Rules& rules = probe_.rules;
    RowPairs result;
    const auto pass_unmatched = [&](UInt32 end) {
      for (UInt32 row = first_open_; rules.keeps_left && row < end; ++row) result.append(row, probe_.noRow());
      first_open_ = std::max(first_open_, end);
    };
    for (size_t i = 0; i < matches.size(); ++i) {
      const UInt32 left = matches.left[i];
      if (rules.once_per_left && left < first_open_) {
        if (join_.matches != Matches::Single) continue;
        throw Error(ErrorCode::INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery returned more than one row");
      }
      const bool is_first = probe_.right_matched.empty() || probe_.matchRight(matches.right[i]);
      if (rules.once_per_right && !is_first) continue;
      pass_unmatched(left);
      first_open_ = left + 1;
      if (rules.emits_matches) result.append(left, matches.right[i]);
    }
    pass_unmatched(matcher_.finishedRows());
    if (first_open_ > matcher_.finishedRows() && rules.once_per_left && join_.matches != Matches::Single)
      matcher_.skipRow();
    return result;
  }

  Block assemble(std::span<const HashJoin::Column> columns, const RowPairs& pairs) const {
    const bool each_left_once =
        pairs.size() == left_.rows && std::ranges::adjacent_find(pairs.left) == pairs.left.end();
    Block block{.rows = pairs.size()};
    for (const HashJoin::Column& column : columns) {
      if (column.side == Side::Left) {
        const Vector& values = left_.columns[column.position];
        block.columns.push_back(each_left_once ? values : gather(values, pairs.left));
      } else {
        block.columns.push_back(column.side == Side::Right ? probe_.rightColumn(column.position, pairs.right)
                                                           : marks(pairs));
      }
    }
    return block;
  }

  Vector marks(const RowPairs& pairs) const {
    Buffer<UInt8> found(pairs.size());
    std::ranges::transform(pairs.right, found.begin(), [none = probe_.noRow()](UInt32 row) { return row != none; });
    return Vector::flat(std::move(found));
  }

  Probe& probe_;
  const HashJoin& join_;
  const Block left_;
  KeyMatcher matcher_;
  UInt32 first_open_ = 0;  ///< The left rows before this one have had a match, or are known to have none.
};

/// Wraps the source of the joined rows: skips it if nothing can come of it, and adds the unmatched right rows.
class JoinSource final : public Source {
 public:
  JoinSource(std::shared_ptr<Source> joined, std::shared_ptr<Probe> probe)
      : joined_(std::move(joined)), probe_(std::move(probe)) {}

  std::string name() const override { return joined_->name(); }

  size_t start() override {
    const Rules& rules = probe_->rules;
    const size_t rows = probe_->noRow();
    left_ended_ = rows == 0 && !rules.keeps_left;
    if (left_ended_) return 1;
    if (rules.keeps_right || rules.once_per_right) probe_->right_matched = Buffer<UInt8>(rows, 0);
    return std::max(joined_->start(), rules.keeps_right ? 1 + rows / kMaxBlockRows : 1);
  }

  Next nextMorsel(const Waker& wake) override {
    if (!left_ended_) {
      Next next = joined_->nextMorsel(wake);
      if (next.morsel && probe_->rules.keeps_right)
        next.morsel = std::make_unique<Counted>(std::move(next.morsel), running_, wake);
      if (next.morsel || next.blocked) return next;
      left_ended_ = true;
    }
    if (!probe_->rules.keeps_right || next_right_ >= probe_->noRow()) return {};
    if (running_ > 0) return {.blocked = true};
    const size_t first = std::exchange(next_right_, next_right_ + kMaxBlockRows);
    return {makeMorsel([this, first] { return unmatchedRight(first); })};
  }

 private:
  /// Tells when the last morsel of the left side has ended.
  class Counted final : public Morsel {
   public:
    Counted(std::unique_ptr<Morsel> morsel, std::atomic<size_t>& running, Waker wake)
        : morsel_(std::move(morsel)), running_(running), wake_(std::move(wake)) {
      ++running_;
    }

    bool next(Block& block) override {
      if (morsel_->next(block)) return true;
      if (--running_ == 0) wake_();
      return false;
    }

   private:
    const std::unique_ptr<Morsel> morsel_;
    std::atomic<size_t>& running_;
    const Waker wake_;
  };

  Block unmatchedRight(size_t first) const {
    Selection rows;
    for (size_t row = first; row < std::min<size_t>(first + kMaxBlockRows, probe_->noRow()); ++row) {
      if (!probe_->right_matched[row]) rows.append(static_cast<UInt32>(row));
    }
    Block block{.rows = rows.size()};
    for (const HashJoin::Column& column : probe_->join.outputs) {
      block.columns.push_back(column.side == Side::Right
                                  ? probe_->rightColumn(column.position, rows)
                                  : Vector::constant(column.type, column.type.defaultValue(), rows.size()));
    }
    return block;
  }

  const std::shared_ptr<Source> joined_;
  const std::shared_ptr<Probe> probe_;
  bool left_ended_ = false;
  std::atomic<size_t> running_ = 0;
  size_t next_right_ = 0;
};
}  // namespace

void probeJoin(Pipeline& left, HashJoin join) {
  const auto probe = std::make_shared<Probe>(std::move(join));
  expandBlocks(left, "Join", [probe](Block block) { return std::make_unique<ProbeMorsel>(*probe, std::move(block)); });
  left.source = std::make_shared<JoinSource>(std::move(left.source), probe);
}
}  // namespace stoa
