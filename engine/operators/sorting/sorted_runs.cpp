#include "engine/operators/sorting/sorted_runs.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
constexpr size_t kRowsPerSample = 2048;
constexpr size_t kSamplesPerMorsel = 16;

class RangeMorsel final : public Morsel {
 public:
  RangeMorsel(const SortedRuns& runs, std::vector<Block> pieces, size_t wanted_rows)
      : runs_(runs), pieces_(std::move(pieces)), wanted_rows_(wanted_rows) {}

  bool next(Block& block) override {
    if (!pieces_.empty()) {
      sorted_ = concatenate(pieces_);
      if (pieces_.size() > 1) sorted_ = gather(sorted_, runs_.order(sorted_));
      pieces_.clear();
    }
    if (emitted_ == wanted_rows_) return false;
    block = slice(sorted_, emitted_, std::min(kMaxBlockRows, wanted_rows_ - emitted_));
    emitted_ += block.rows;
    return true;
  }

 private:
  const SortedRuns& runs_;
  std::vector<Block> pieces_;
  size_t wanted_rows_;
  Block sorted_;
  size_t emitted_ = 0;
};

class SortedSource final : public Source {
 public:
  explicit SortedSource(std::shared_ptr<SortedRuns> shared)
      : shared_(std::move(shared)), rows_left_(shared_->limit().value_or(UINT64_MAX)) {}

  std::string name() const override { return "MergeSorted"; }

  size_t start() override {
    runs_ = shared_->take();
    taken_.resize(runs_.size());
    std::vector<Position> samples;
    for (size_t run = 0; run < runs_.size(); ++run) {
      for (size_t row = kRowsPerSample; row < runs_[run].rows; row += kRowsPerSample) samples.push_back({run, row});
    }
    std::sort(samples.begin(), samples.end(), [this](Position a, Position b) { return before(a, b); });
    for (size_t i = kSamplesPerMorsel; i < samples.size(); i += kSamplesPerMorsel) splitters_.push_back(samples[i]);
    return splitters_.size() + 1;
  }

  Next nextMorsel(const Waker& /*wake*/) override {
    if (rows_left_ == 0 || next_ > splitters_.size()) return {};
    std::vector<Block> pieces;
    size_t rows = 0;
    for (size_t run = 0; run < runs_.size(); ++run) {
      const size_t end = next_ < splitters_.size() ? rowsBefore(run, splitters_[next_]) : runs_[run].rows;
      if (end > taken_[run]) rows += pieces.emplace_back(slice(runs_[run], taken_[run], end - taken_[run])).rows;
      taken_[run] = end;
    }
    ++next_;
    rows = std::min<UInt64>(rows, rows_left_);
    rows_left_ -= rows;
    return {std::make_unique<RangeMorsel>(*shared_, std::move(pieces), rows)};
  }

 private:
  struct Position {
    size_t run;
    size_t row;
  };

  /// Ties go by run and row, so that even equal keys are cut into even ranges.
  bool before(Position a, Position b) const {
    for (const SortedRuns::Key& key : shared_->keys()) {
      const int order =
          compareRows(runs_[a.run].columns[key.position], a.row, runs_[b.run].columns[key.position], b.row, key.order);
      if (order != 0) return order < 0;
    }
    return a.run != b.run ? a.run < b.run : a.row < b.row;
  }

  size_t rowsBefore(size_t run, Position splitter) const {
    size_t low = taken_[run];
    for (size_t high = runs_[run].rows; low < high;) {
      const size_t middle = low + (high - low) / 2;
      if (before({run, middle}, splitter)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  std::shared_ptr<SortedRuns> shared_;
  UInt64 rows_left_;
  std::vector<Block> runs_;
  std::vector<size_t> taken_;
  std::vector<Position> splitters_;
  size_t next_ = 0;
};
}  // namespace

Selection SortedRuns::order(const Block& block) const {
  std::vector<SortColumn> columns;
  columns.reserve(keys_.size());
  for (const Key& key : keys_) columns.push_back({block.columns[key.position], key.order});
  return sortRows(columns, block.rows, limit_.value_or(SIZE_MAX));
}

void SortedRuns::add(Block run) {
  const LockGuard lock(mutex_);
  runs_.push_back(std::move(run));
}

std::vector<Block> SortedRuns::take() {
  const LockGuard lock(mutex_);
  return std::move(runs_);
}

std::shared_ptr<Source> makeSortedSource(std::shared_ptr<SortedRuns> runs) {
  return std::make_shared<SortedSource>(std::move(runs));
}
}  // namespace stoa
