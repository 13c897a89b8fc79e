// The end of an insert's pipeline: turns blocks into parts, in bounded memory, for one commit to publish.
#pragma once
#include "engine/insert/run_joiner.h"
#include "engine/insert/run_writer.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
struct InsertOptions {
  size_t lanes = 1;
  size_t max_partitions_per_run = 0;  ///< 0 is any number.
  /// An insert whose rows all take less than this is not written, but left for takeHeldRows().
  size_t max_held_bytes = 0;
  bool folds = true;        ///< optimize_on_insert
  bool counts_rows = true;  ///< As InsertedRows and InsertedBytes.
};

/// Each lane buffers its morsel. One that fills a good part of a run is written by its own lane. Smaller ones are
/// joined in order, and the lane that completes a run writes it. So a bulk load leaves few parts, written in parallel.
/// Whatever is not taken out by takeParts() is deleted with the sink.
class InsertSink final : public Sink {
 public:
  /// Blocks must have the table's columns. The size of runs follows from the current memory budget.
  InsertSink(std::shared_ptr<const MergeTreeTable> table, const InsertOptions& options);

  std::string name() const override { return "Insert"; }
  std::unique_ptr<Lane> openLane() override;
  void finish() override STOA_EXCLUDES(mutex_);

  // After finish().
  const std::shared_ptr<const MergeTreeTable>& table() const { return table_; }
  bool hasParts() STOA_EXCLUDES(mutex_);
  /// All parts, in the order of their rows. Rows that are still held are written now.
  std::vector<PartEntry> takeParts() STOA_EXCLUDES(mutex_);
  Run takeHeldRows() STOA_EXCLUDES(mutex_);

 private:
  class InsertLane;

  size_t fullRunBytes() const;
  void addSmallMorsel(UInt64 morsel, Run run) STOA_EXCLUDES(mutex_);
  void addWrittenMorsel(UInt64 morsel, std::vector<PartEntry> parts) STOA_EXCLUDES(mutex_);
  void writeRuns(std::vector<RunJoiner::ReadyRun> runs) STOA_EXCLUDES(mutex_);

  const std::shared_ptr<const MergeTreeTable> table_;
  const RunWriter writer_;
  const std::shared_ptr<MemoryBudget> budget_;
  const size_t run_bytes_;
  const size_t max_held_bytes_;
  const bool counts_rows_;
  Mutex mutex_;
  Run held_ STOA_GUARDED_BY(mutex_);
  RunJoiner joiner_ STOA_GUARDED_BY(mutex_);
  std::map<UInt64, std::vector<PartEntry>> parts_by_morsel_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
