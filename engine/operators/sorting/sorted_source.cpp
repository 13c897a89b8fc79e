// Merges sorted runs in parallel. The first rows of some pieces split all rows into ranges, which are sorted apart.
#include <algorithm>
#include "common/bisect.h"
#include "common/vectors/vector_ops.h"
#include "engine/operators/sorting/sorted_runs.h"

namespace stoa {
namespace {
constexpr size_t kMinPiecesPerMorsel = 16;
/// A morsel holds some three pieces of every spilled run, in two copies. All lanes should take a third of the room.
constexpr size_t kRoomPerPieceByte = 18;

class SortedSource final : public Source {
 public:
  explicit SortedSource(std::shared_ptr<SortedRuns> shared) : shared_(std::move(shared)) {}

  std::string name() const override { return "MergeSorted"; }

  size_t start() override {
    runs_ = shared_->take();
    std::vector<Head> heads;
    for (size_t run = 0; run < runs_.size(); ++run) {
      for (size_t piece = 1; piece < runs_[run].heads.rows; ++piece) heads.push_back({run, piece});
    }
    std::ranges::sort(heads, [this](Head a, Head b) { return isBefore(placeOf(a), b); });
    const auto spilled = std::ranges::count_if(runs_, [](const SortedRun& run) { return run.file != nullptr; });
    const size_t step = std::max<size_t>(kMinPiecesPerMorsel, spilled);
    for (size_t i = step; i < heads.size(); i += step) splitters_.push_back(heads[i]);
    size_t lane_bytes = 1;
    for (const SortedRun& run : runs_) lane_bytes += run.spilledPieceBytes() * kRoomPerPieceByte;
    return std::min(splitters_.size(), shared_->space().roomBytes() / lane_bytes) + 1;
  }

  Next nextMorsel(const Waker& /*wake*/) override {
    if (runs_.empty() || next_ > splitters_.size()) return {};
    return {std::make_unique<RangeMorsel>(*this, next_++)};
  }

 private:
  struct Head {
    size_t run;
    size_t piece;
  };
  /// A row of some block, and where it stands in its run.
  struct Place {
    const Block& block;
    size_t row;
    size_t run;
    size_t row_in_run;
  };

  class RangeMorsel final : public Morsel {
   public:
    RangeMorsel(const SortedSource& source, size_t range) : source_(source), range_(range) {}

    bool next(Block& block) override {
      if (!sorted_) sorted_ = source_.sortRange(range_);
      if (emitted_ == sorted_->rows) return false;
      block = slice(*sorted_, emitted_, std::min(kMaxBlockRows, sorted_->rows - emitted_));
      emitted_ += block.rows;
      return true;
    }

   private:
    const SortedSource& source_;
    const size_t range_;
    std::optional<Block> sorted_;
    size_t emitted_ = 0;
  };

  Place placeOf(Head head) const {
    return {runs_[head.run].heads, head.piece, head.run, head.piece * runs_[head.run].piece_rows};
  }

  /// Ties go by run and row, so that even equal keys are cut into even ranges.
  bool isBefore(const Place& a, Head head) const {
    const Place b = placeOf(head);
    for (const auto& [position, order] : shared_->keys()) {
      if (const int sign = compareRows(a.block.columns[position], a.row, b.block.columns[position], b.row, order))
        return sign < 0;
    }
    return a.run != b.run ? a.run < b.run : a.row_in_run < b.row_in_run;
  }

  /// The run's rows from the splitter before the range up to the one after it.
  Block cut(size_t run, size_t range) const {
    const SortedRun& rows = runs_[run];
    const auto heads_before = [&](Head splitter) {
      return firstFailing(0, rows.heads.rows, [&](size_t piece) { return isBefore(placeOf({run, piece}), splitter); });
    };
    const bool is_last = range == splitters_.size();
    const size_t begin = range == 0 ? 0 : std::max<size_t>(1, heads_before(splitters_[range - 1])) - 1;
    const size_t end = is_last ? rows.heads.rows : heads_before(splitters_[range]);
    if (begin == end) return {};
    const Block block = rows.read(begin, end);
    const auto rows_before = [&](Head splitter) {
      return firstFailing(0, block.rows, [&](size_t row) {
        return isBefore({block, row, run, begin * rows.piece_rows + row}, splitter);
      });
    };
    const size_t first = range == 0 ? 0 : rows_before(splitters_[range - 1]);
    return slice(block, first, (is_last ? block.rows : rows_before(splitters_[range])) - first);
  }

  Block sortRange(size_t range) const {
    std::vector<Block> cuts;
    for (size_t run = 0; run < runs_.size(); ++run) {
      checkCancelled();
      if (Block rows = cut(run, range); rows.rows > 0) cuts.push_back(std::move(rows));
    }
    if (cuts.size() <= 1) return cuts.empty() ? Block() : cuts[0];
    const Block all = concatenate(std::exchange(cuts, {}));
    return shared_->sort(all);
  }

  const std::shared_ptr<SortedRuns> shared_;
  std::vector<SortedRun> runs_;
  std::vector<Head> splitters_;
  size_t next_ = 0;
};
}  // namespace

std::shared_ptr<Source> makeSortedSource(std::shared_ptr<SortedRuns> runs) {
  return std::make_shared<SortedSource>(std::move(runs));
}
}  // namespace stoa
