#include "engine/operators/joins/join_probe.h"
#include <algorithm>
#include <atomic>
#include "common/vectors/vector_ops.h"
#include "engine/operators/joins/key_matcher.h"

namespace stoa {
namespace {
using Kind = JoinStep::Kind;
using Matches = JoinStep::Matches;
using Side = HashJoin::Column::Side;
}  // namespace

JoinRules::JoinRules(const HashJoin& join) {
  const bool by_right = join.kind == Kind::Right;
  const bool picks_one = join.matches != Matches::All;
  once_per_left = picks_one && !by_right;
  once_per_right = picks_one && (by_right || (join.kind == Kind::Inner && join.matches == Matches::Any));
  emits_matches = join.matches != Matches::Anti;
  keeps_left = (join.kind == Kind::Left || join.kind == Kind::Full) && join.matches != Matches::Semi;
  keeps_right = (by_right || join.kind == Kind::Full) && join.matches != Matches::Semi;
  if (once_per_left && !join.condition) pairs_per_row = join.matches == Matches::Single ? 2 : 1;
}

class JoinProbe::ProbeMorsel final : public Morsel {
 public:
  ProbeMorsel(JoinProbe& probe, Block left, JoinPass pass)
      : probe_(probe),
        join_(probe.join_),
        left_(std::move(left)),
        pass_(pass),
        matcher_(probe.table_, left_, join_.left) {
    if (!join_.asof) return;
    const Vector& own = left_.columns[join_.asof->left];
    const Vector& others = probe.table_.column(join_.asof->right);
    matcher_.skipWhile([&, asof = *join_.asof](UInt32 left_row, UInt32 right_row) {
      return compareRows(others, right_row, own, left_row, asof.order) < (asof.or_equal ? 0 : 1);
    });
  }

  bool next(Block& block) override {
    if (matcher_.finishedRows() == left_.rows) return false;
    RowPairs pairs = matcher_.next(probe_.rules_.pairs_per_row);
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
    const JoinRules& rules = probe_.rules_;
    RowPairs result;
    UInt8* const matched = pass_.left_matched;
    const auto pass_unmatched = [&, keeps_left = rules.keeps_left && pass_.is_last](UInt32 end) {
      for (UInt32 row = first_open_; keeps_left && row < end; ++row) {
        if (!matched || !matched[row]) result.append(row, probe_.noRow());
      }
      first_open_ = std::max(first_open_, end);
    };
    for (size_t i = 0; i < matches.size(); ++i) {
      const UInt32 left = matches.left[i];
      if (rules.once_per_left && (left < first_open_ || (matched && matched[left]))) {
        if (join_.matches != Matches::Single) continue;
        throw Error(ErrorCode::INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery returned more than one row");
      }
      const bool is_first = probe_.right_matched_.empty() || probe_.matchRight(matches.right[i]);
      // A row that gets only one try has had it, even if another row came first.
      if (matched && (is_first || !rules.once_per_right || !join_.condition)) matched[left] = 1;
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

  JoinProbe& probe_;
  const HashJoin& join_;
  const Block left_;
  const JoinPass pass_;
  KeyMatcher matcher_;
  UInt32 first_open_ = 0;  ///< The left rows before this one have had a match, or are known to have none.
};

JoinProbe::JoinProbe(const HashJoin& join, const JoinTable& table) : join_(join), table_(table), rules_(join) {
  if (rules_.keeps_right || rules_.once_per_right) right_matched_ = Buffer<UInt8>(table.rows(), 0);
}

std::unique_ptr<Morsel> JoinProbe::joinBlock(Block left, JoinPass pass) {
  return std::make_unique<ProbeMorsel>(*this, std::move(left), pass);
}

size_t JoinProbe::unmatchedBlocks() const {
  return rules_.keeps_right ? (table_.rows() + kMaxBlockRows - 1) / kMaxBlockRows : 0;
}

Block JoinProbe::unmatchedBlock(size_t number) const {
  Selection rows;
  for (size_t row = number * kMaxBlockRows; row < std::min((number + 1) * kMaxBlockRows, table_.rows()); ++row) {
    if (!right_matched_[row]) rows.append(static_cast<UInt32>(row));
  }
  Block block{.rows = rows.size()};
  for (const HashJoin::Column& column : join_.outputs) {
    block.columns.push_back(column.side == Side::Right
                                ? rightColumn(column.position, rows)
                                : Vector::constant(column.type, column.type.defaultValue(), rows.size()));
  }
  return block;
}

bool JoinProbe::matchRight(UInt32 row) {
  const std::atomic_ref flag(right_matched_[row]);
  return flag.load(std::memory_order_relaxed) == 0 && flag.exchange(1, std::memory_order_relaxed) == 0;
}

Vector JoinProbe::rightColumn(size_t position, Rows rows) const {
  const Vector& column = table_.column(position);
  if (column.type() != PhysicalType::String || column.size() > rows.size()) return gather(column, rows);
  Selection codes;
  codes.append(rows);
  return Vector::dictionary(Vector::flat(std::move(codes)), column);
}
}  // namespace stoa
