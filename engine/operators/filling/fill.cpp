#include "engine/operators/filling/fill.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/expressions/evaluator.h"
#include "engine/pipeline/concatenation.h"
#include "engine/pipeline/expansion.h"
#include "engine/plan/pipeline_builder.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
/// However wide a gap is, it leaves in blocks of this size, so that a LIMIT can end it.
constexpr size_t kOutputRows = 4096;

/// Puts one column of a block together from given rows and from vectors of one row.
class ColumnMixer {
 public:
  explicit ColumnMixer(const Vector& given) : pieces_{given}, size_(given.size()) {}

  void addGiven(size_t row) { rows_.append(row); }
  /// A vector that is added again and again is kept once.
  void add(const Vector& value, bool is_new) {
    if (is_new || pieces_.size() == 1) {
      pieces_.push_back(value);
      ++size_;
    }
    rows_.append(size_ - 1);
  }
  Vector finish() const { return gather(concatenate(pieces_), rows_); }

 private:
  std::vector<Vector> pieces_;
  size_t size_;
  Selection rows_;
};

/// What filling remembers from block to block. Sees the rows in order.
class Filler {
 public:
  Filler(const Filling& filling, std::span<const ColumnId> input, std::vector<DataType> types)
      : grid_(filling.keys),
        types_(std::move(types)),
        keys_(positionsOf(filling.key_columns, input)),
        prefix_(positionsOf(filling.prefix, input)),
        changed_(types_.size()) {
    for (const DataType& type : types_) added_.columns.push_back(Vector::constant(type, type.defaultValue(), 1));
    previous_ = added_;
    std::vector<ExpressionPtr> expressions;
    for (const ProjectStep::Item& item : filling.interpolations) {
      interpolated_.push_back(positionOf(item.id, input));
      expressions.push_back(item.expression);
    }
    if (!expressions.empty()) interpolation_.emplace(expressions, input);
  }

  /// The next block. It takes rows off the front of `given`.
  Block fillBefore(Block& given) {
    const Block piece = slice(given, 0, std::min(given.rows, kOutputRows));
    begin(piece);
    size_t row = 0;
    while (row < piece.rows && rows_ < kOutputRows) {
      if (!addBefore(piece, row)) addGiven(piece, row++);
    }
    given = slice(given, row, given.rows - row);
    return finish();
  }

  /// The next block after the last given row. It is empty at the end.
  Block fillToEnd() {
    begin(slice(added_, 0, 0));
    while (rows_ < kOutputRows && grid_.next(grid_.end())) addPoint();
    return finish();
  }

 private:
  void begin(const Block& given) {
    rows_ = 0;
    for (const Vector& column : given.columns) mixers_.emplace_back(column);
  }

  Block finish() {
    Block block{.rows = rows_};
    for (const ColumnMixer& mixer : std::exchange(mixers_, {})) block.columns.push_back(mixer.finish());
    return block;
  }

  /// Returns false if no row is missing before this one.
  bool addBefore(const Block& given, size_t row) {
    const auto differs = [&](size_t i) { return compareRows(added_.columns[i], 0, given.columns[i], row) != 0; };
    if (!started_ || std::ranges::any_of(prefix_, differs)) {
      if (started_ && grid_.next(grid_.end())) return addPoint();
      started_ = true;
      grid_.restart();
      for (const size_t position : prefix_) change(position, detach(given.columns[position].slice(row, 1)));
    }
    target_.clear();
    for (const size_t key : keys_) target_.push_back(grid_.placeOf(target_.size(), given.columns[key].valueAt(row)));
    return grid_.next(target_) && addPoint();
  }

  void addGiven(const Block& given, size_t row) {
    grid_.pass(target_);
    for (ColumnMixer& mixer : mixers_) mixer.addGiven(row);
    if (interpolation_) previous_ = slice(given, row, 1);
    ++rows_;
  }

  bool addPoint() {
    for (size_t key = 0; key < keys_.size(); ++key) {
      const DataType& type = types_[keys_[key]];
      const Value& value = grid_.point()[key];
      change(keys_[key], Vector::constant(type, value.isNull() ? type.defaultValue() : value, 1));
    }
    if (interpolation_) {
      const Block values = interpolation_->evaluate(previous_);
      for (size_t i = 0; i < interpolated_.size(); ++i) change(interpolated_[i], detach(values.columns[i]));
      previous_ = added_;
    }
    for (size_t i = 0; i < mixers_.size(); ++i) mixers_[i].add(added_.columns[i], std::exchange(changed_[i], 0));
    ++rows_;
    return true;
  }

  void change(size_t position, Vector value) {
    added_.columns[position] = std::move(value);
    changed_[position] = 1;
  }

  FillGrid grid_;
  const std::vector<DataType> types_;
  const std::vector<size_t> keys_;
  const std::vector<size_t> prefix_;
  std::vector<size_t> interpolated_;
  std::optional<Evaluator> interpolation_;

  Block added_{.rows = 1};      ///< What an added row holds.
  std::vector<UInt8> changed_;  ///< Whether a column of it has changed since the last added row.
  Block previous_;              ///< The last row of either kind, if there is an interpolation.
  FillGrid::Target target_;
  bool started_ = false;

  std::vector<ColumnMixer> mixers_;
  size_t rows_ = 0;
};

class FilledRows final : public Morsel {
 public:
  /// Without `given`, the rows after the last.
  FilledRows(std::shared_ptr<Filler> filler, std::optional<Block> given)
      : filler_(std::move(filler)), given_(std::move(given)) {}

  bool next(Block& block) override {
    block = given_ ? filler_->fillBefore(*given_) : filler_->fillToEnd();
    return block.rows > 0;
  }

 private:
  const std::shared_ptr<Filler> filler_;
  std::optional<Block> given_;
};

class Fill final : public StepOperator {
 public:
  explicit Fill(Filling filling) : filling_(std::move(filling)) {}

  std::string describe(ColumnNames& names) const override {
    return "Fill: " + names.namesOf(filling_.key_columns) +
           (filling_.prefix.empty() ? "" : " for each " + names.namesOf(filling_.prefix));
  }

  std::vector<ColumnId> reads() const override {
    std::vector<ColumnId> ids = filling_.key_columns;
    ids.insert(ids.end(), filling_.prefix.begin(), filling_.prefix.end());
    for (const ProjectStep::Item& item : filling_.interpolations) {
      ids.push_back(item.id);
      std::ranges::copy(columnsOf(*item.expression), std::back_inserter(ids));
    }
    return ids;
  }

  bool needsOrder() const override { return true; }

  void build(PipelineBuilder& builder, const PlanNode& /*node*/, std::span<const ColumnId> input) const override {
    const auto filler = std::make_shared<Filler>(filling_, input, builder.typesOf(input));
    Pipeline& pipeline = builder.pipelines().back();
    pipeline.keepOrder();
    expandBlocks(pipeline, "FillGaps", [filler](Block block) { return std::make_unique<FilledRows>(filler, block); });
    appendMorsel(pipeline, "Fill", [filler] { return std::make_unique<FilledRows>(filler, std::nullopt); });
  }

 private:
  const Filling filling_;
};
}  // namespace

OperatorStep fillStep(Filling filling) { return {std::make_shared<Fill>(std::move(filling))}; }
}  // namespace stoa
