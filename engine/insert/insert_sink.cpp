#include "engine/insert/insert_sink.h"

#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
constexpr size_t kMaxRunBytes = size_t{256} << 20;
constexpr size_t kMinRunBytes = size_t{1} << 20;
/// Runs get this fraction of the budget. The rest is for the source, and for runs that overshoot or wait for a gap.
constexpr size_t kBudgetShare = 6;

size_t chooseRunBytes(const MemoryBudget* budget, size_t lanes) {
  return budget ? std::clamp(budget->effectiveLimit() / kBudgetShare / lanes, kMinRunBytes, kMaxRunBytes)
                : kMaxRunBytes;
}

void appendParts(std::vector<PartEntry>& parts, std::vector<PartEntry> later) {
  parts.insert(parts.end(), std::move_iterator(later.begin()), std::move_iterator(later.end()));
}
}  // namespace

class InsertSink::InsertLane final : public Sink::Lane {
 public:
  explicit InsertLane(InsertSink& sink) : sink_(sink) {}

  Flow consume(Block block) override {
    if (sink_.counts_rows_) {
      countEvent(ProfileEvent::InsertedRows, block.rows);
      countEvent(ProfileEvent::InsertedBytes, byteSize(block));
    }
    run_.append(sink_.writer_.makeRun(std::move(block)));
    if (run_.bytes >= sink_.fullRunBytes()) writeRun();
    return Flow::More;
  }

  void endMorsel(UInt64 sequence) override {
    if (parts_.empty() && run_.bytes < sink_.fullRunBytes() / 2) {
      sink_.addSmallMorsel(sequence, std::exchange(run_, {}));
    } else {
      writeRun();
      sink_.addWrittenMorsel(sequence, std::exchange(parts_, {}));
    }
  }

  /// Behind a gate there is one lane and no end of a morsel, so all of the rows count as one.
  void finish() override {
    if (run_.rows > 0 || !parts_.empty()) endMorsel(0);
  }

 private:
  void writeRun() { appendParts(parts_, sink_.writer_.write(std::exchange(run_, {}))); }

  InsertSink& sink_;
  // Of the current morsel.
  std::vector<PartEntry> parts_;
  Run run_;
};

InsertSink::InsertSink(std::shared_ptr<const MergeTreeTable> table, const InsertOptions& options)
    : table_(std::move(table)),
      writer_(table_, options.max_partitions_per_run, options.folds),
      budget_(MemoryBudget::current()),
      run_bytes_(chooseRunBytes(budget_.get(), options.lanes)),
      max_held_bytes_(options.max_held_bytes),
      counts_rows_(options.counts_rows) {}

std::unique_ptr<Sink::Lane> InsertSink::openLane() { return std::make_unique<InsertLane>(*this); }

size_t InsertSink::fullRunBytes() const {
  return budget_ && budget_->underPressure() ? std::max(run_bytes_ / 8, kMinRunBytes) : run_bytes_;
}

void InsertSink::addSmallMorsel(UInt64 morsel, Run run) {
  std::vector<RunJoiner::ReadyRun> ready;
  {
    LockGuard lock(mutex_);
    ready = joiner_.add(morsel, std::move(run), fullRunBytes());
  }
  writeRuns(std::move(ready));
}

void InsertSink::addWrittenMorsel(UInt64 morsel, std::vector<PartEntry> parts) {
  std::vector<RunJoiner::ReadyRun> ready;
  {
    LockGuard lock(mutex_);
    parts_by_morsel_[morsel] = std::move(parts);
    ready = joiner_.skip(morsel);
  }
  writeRuns(std::move(ready));
}

void InsertSink::finish() {
  std::vector<RunJoiner::ReadyRun> ready;
  {
    LockGuard lock(mutex_);
    ready = joiner_.finish();
    if (parts_by_morsel_.empty() && ready.size() == 1 && ready[0].run.bytes < max_held_bytes_) {
      held_ = std::move(ready[0].run);
      return;
    }
  }
  writeRuns(std::move(ready));
}

void InsertSink::writeRuns(std::vector<RunJoiner::ReadyRun> runs) {
  for (RunJoiner::ReadyRun& ready : runs) {
    std::vector<PartEntry> parts = writer_.write(std::move(ready.run));
    LockGuard lock(mutex_);
    parts_by_morsel_[ready.first_morsel] = std::move(parts);
  }
}

Run InsertSink::takeHeldRows() {
  LockGuard lock(mutex_);
  return std::exchange(held_, {});
}

bool InsertSink::hasParts() {
  LockGuard lock(mutex_);
  return std::ranges::any_of(parts_by_morsel_, [](const auto& morsel) { return !morsel.second.empty(); });
}

std::vector<PartEntry> InsertSink::takeParts() {
  std::vector<PartEntry> all = writer_.write(takeHeldRows());
  LockGuard lock(mutex_);
  for (auto& [morsel, parts] : parts_by_morsel_) appendParts(all, std::move(parts));
  return all;
}
}  // namespace stoa
