#include "engine/operators/first_rows.h"
#include <numeric>
#include "common/vectors/columns_at.h"
#include "common/vectors/vector_ops.h"
#include "engine/operators/grouping/key_counts.h"
#include "engine/operators/sorting/sort_sink.h"
#include "engine/operators/spilling/spilled_partition.h"
#include "engine/pipeline/block_source.h"
#include "engine/pipeline/concatenation.h"
#include "engine/pipeline/expansion.h"
#include "engine/pipeline/serial_run.h"
#include "engine/pipeline/wrapped_morsels.h"

namespace stoa {
namespace {
/// Each round reads all the spilled rows again.
constexpr UInt64 kGrowthPerRound = 4;
constexpr size_t kCounts = 0;
constexpr size_t kLaterRows = 1;

std::vector<size_t> firstNumbers(size_t count) {
  std::vector<size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Finds the rows to keep in one partition, of those numbered `first_row` and up. Their numbers are the last column.
class Sieve final : public Morsel {
 public:
  Sieve(const FirstRows& options, SpilledPartition rows, UInt64 first_row)
      : options_(options),
        rows_(std::move(rows)),
        first_row_(first_row),
        reader_(rows_.read(kLaterRows)),
        counts_(options.key_types, options.offset, options.limit) {
    PartitionedSpill::Reader saved = rows_.read(kCounts);
    for (Block block; saved.next(block);) counts_.restore(block);
  }

  bool next(Block& block) override {
    if (!reader_.next(block)) return false;
    const Selection kept = counts_.select(columnsAt(block, options_.keys), block.rows);
    const Vector numbers = flatten(block.columns.back());
    const auto is_old = [&](UInt32 row) { return numbers.data<UInt64>()[row] < first_row_; };
    block = detach(gather(block, {std::partition_point(kept.begin(), kept.end(), is_old), kept.end()}));
    return true;
  }

 private:
  const FirstRows& options_;
  const SpilledPartition rows_;
  const UInt64 first_row_;
  PartitionedSpill::Reader reader_;
  KeyCounts counts_;
};

/// Stands behind the gate. The blocks of a round come through it too, and are known by their extra column.
class KeepFirst final : public Transform {
 public:
  KeepFirst(FirstRows options, SpillSpace& space)
      : options_(std::move(options)),
        space_(space),
        counts_(std::make_unique<KeyCounts>(options_.key_types, options_.offset, options_.limit)) {}

  std::string name() const override { return options_.name; }

  Flow apply(Block& block) override {
    if (block.columns.size() > options_.columns) {
      block.columns.pop_back();
      return Flow::More;
    }
    const UInt64 first_row = std::exchange(rows_, rows_ + block.rows);
    if (counts_) {
      const Selection kept = counts_->select(columnsAt(block, options_.keys), block.rows);
      if (kept.size() < block.rows) block = gather(block, kept);
      settled_rows_ = rows_;
      if (space_.shouldSpill(counts_->bytes(), 2 * counts_->tableBytes())) spillCounts();
    } else {
      spillRows(std::exchange(block, {}), first_row);
    }
    if (const Waker wake = noteArrival()) wake();
    return Flow::More;
  }

  void expectBlock() STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    ++expected_blocks_;
  }

  /// Whether all the expected blocks have been applied. If not, `wake` is called when they have.
  bool hasCaughtUp(const Waker& wake) STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    if (expected_blocks_ > 0) wake_ = wake;
    return expected_blocks_ == 0;
  }

  bool isRoundDue() const { return is_round_due_; }

  /// Once it has caught up: the rows to keep of those spilled since the last round. Null if none was.
  std::unique_ptr<Morsel> takeRound() {
    is_round_due_ = false;
    if (settled_rows_ == rows_) return nullptr;
    writer_->flush();
    const UInt64 first_row = std::exchange(settled_rows_, rows_);
    std::vector<Pipeline> partitions;
    for (size_t partition = 0; partition < later_rows_->bits().partitions(); ++partition) {
      partitions.push_back({makeMorselSource("Sieve", [=, this] { return sift(partition, first_row); })});
    }
    const auto runs =
        std::make_shared<SortedRuns>(std::vector<SortedRuns::Key>{{options_.columns, {}}}, std::nullopt, space_);
    Pipeline sifting = concatenatePipelines("Partitions", std::move(partitions), 1);
    sifting.sink = makeSortSink(runs, nullptr);
    return runSerially({std::move(sifting), {.source = makeSortedSource(runs)}});
  }

 private:
  void spillCounts() {
    const KeyLayout layout(options_.key_types);
    const size_t count_column = options_.keys.size();
    saved_counts_ =
        std::make_shared<PartitionedSpill>(space_, layout, firstNumbers(count_column), std::span(&count_column, 1));
    PartitionedSpill::Writer writer(*saved_counts_);
    counts_->save([&](const Block& block) { writer.add(block); });
    writer.flush();
    counts_.reset();
    later_rows_ = std::make_shared<PartitionedSpill>(space_, layout, options_.keys, firstNumbers(options_.columns + 1));
    writer_ = std::make_unique<PartitionedSpill::Writer>(*later_rows_);
  }

  void spillRows(Block block, UInt64 first_row) {
    Buffer<UInt64> numbers(block.rows);
    std::iota(numbers.begin(), numbers.end(), first_row);
    block.columns.push_back(Vector::flat(std::move(numbers)));
    writer_->add(block);
    if (rows_ / kGrowthPerRound >= settled_rows_) is_round_due_ = true;
  }

  std::unique_ptr<Morsel> sift(size_t partition, UInt64 first_row) const {
    return workThrough(
        {{saved_counts_, later_rows_}, partition},
        [words = later_rows_->layout().keyWords() + 1](const SpilledPartition& rows) { return rows.tableBytes(words); },
        [this, first_row](SpilledPartition rows) {
          return std::make_unique<Sieve>(options_, std::move(rows), first_row);
        });
  }

  /// Returns whom to wake, if anyone.
  Waker noteArrival() STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    return --expected_blocks_ == 0 ? std::exchange(wake_, nullptr) : nullptr;
  }

  const FirstRows options_;
  SpillSpace& space_;
  UInt64 rows_ = 0;
  UInt64 settled_rows_ = 0;            ///< The first so many have been kept or dropped, or are in a round.
  std::unique_ptr<KeyCounts> counts_;  ///< Null once they are spilled.
  std::shared_ptr<PartitionedSpill> saved_counts_;
  std::shared_ptr<PartitionedSpill> later_rows_;
  std::unique_ptr<PartitionedSpill::Writer> writer_;
  std::atomic<bool> is_round_due_ = false;

  Mutex mutex_;
  size_t expected_blocks_ STOA_GUARDED_BY(mutex_) = 0;
  Waker wake_ STOA_GUARDED_BY(mutex_);
};

/// Hands out the input's morsels and, between them, the rounds.
class InputAndRounds final : public Source {
 public:
  InputAndRounds(std::shared_ptr<Source> input, std::shared_ptr<KeepFirst> keeper)
      : input_(std::move(input)), keeper_(std::move(keeper)) {}

  std::string name() const override { return input_->name(); }
  size_t start() override { return input_->start(); }

  Next nextMorsel(const Waker& wake) override {
    if (!input_ended_ && !keeper_->isRoundDue()) {
      Next next = input_->nextMorsel(wake);
      if (next.blocked) return next;
      const auto expect = [this](Block& /*block*/) { keeper_->expectBlock(); };
      if (next.morsel) return {running_.add(changeBlocks(std::move(next.morsel), expect), wake)};
      input_ended_ = true;
    }
    if (running_.any() || !keeper_->hasCaughtUp(wake)) return {.blocked = true};
    return {keeper_->takeRound()};
  }

 private:
  const std::shared_ptr<Source> input_;
  const std::shared_ptr<KeepFirst> keeper_;
  RunningMorsels running_;
  bool input_ended_ = false;
};
}  // namespace

void keepFirstRows(Pipeline& pipeline, FirstRows options, SpillSpace& space) {
  foldTransforms(pipeline);  // The rows of a round have been through them.
  const auto keeper = std::make_shared<KeepFirst>(std::move(options), space);
  pipeline.source = std::make_shared<InputAndRounds>(std::move(pipeline.source), keeper);
  pipeline.keepOrder();
  pipeline.transforms.push_back(keeper);
}
}  // namespace stoa
