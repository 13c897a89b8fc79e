#include "engine/operators/sorting/run_spiller.h"
#include <algorithm>
#include "common/scheduler/worker_pool.h"
#include "common/vectors/vector_ops.h"
#include "engine/pipeline/serial_run.h"

namespace stoa {
namespace {
/// Smaller pieces let a merge take more runs at once, but the first keys of all pieces stay in memory.
constexpr size_t kPiecesPerFirstRun = 256;
/// The pieces of a merged run lie between these fractions of a buffer: as small as lets its keys fit in the second.
constexpr size_t kSmallPiecesPerBuffer = 64;
constexpr size_t kLargePiecesPerBuffer = 8;
constexpr size_t kMinPieceBytes = 4096;
/// A level is full when one piece of each run, together, takes this fraction of a buffer, or the keys a whole one.
constexpr size_t kFullLevelsPerBuffer = 4;
constexpr size_t kMinRunsPerMerge = 4;

/// Writes one run, which arrives in blocks.
class PieceWriter {
 public:
  PieceWriter(const SortedRuns& sort, std::shared_ptr<SpillFile> file, size_t row_bytes, size_t piece_bytes)
      : sort_(sort), file_(std::move(file)) {
    run_.piece_rows = std::clamp<size_t>(std::max(piece_bytes, kMinPieceBytes) / row_bytes, 1, kMaxBlockRows);
    run_.row_bytes = row_bytes;
    run_.file = file_;
  }

  size_t rows() const { return run_.rows; }

  void append(Block block) {
    run_.rows += block.rows;
    if (rest_.rows > 0) block = concatenate(std::array{rest_, block});
    const size_t whole = block.rows / run_.piece_rows * run_.piece_rows;
    write(slice(block, 0, whole));
    rest_ = detach(slice(block, whole, block.rows - whole));
  }

  SortedRun finish() && {
    write(rest_);
    run_.heads = {heads_[0].columns, run_.extents.size()};
    for (const SortedRuns::Key& key : sort_.keys()) {
      std::vector<Vector> values;
      values.reserve(heads_.size());
      for (const Block& some : heads_) values.push_back(some.columns[key.position]);
      run_.heads.columns[key.position] = concatenate(values);
    }
    run_.key_bytes = sizeof(SpillFile::Extent) + byteSize(run_.heads) / run_.heads.rows;
    return std::move(run_);
  }

 private:
  void write(const Block& block) {
    Selection heads;
    for (size_t row = 0; row < block.rows; row += run_.piece_rows) {
      checkCancelled();
      heads.append(static_cast<UInt32>(row));
      run_.extents.append(file_->write(slice(block, row, std::min(run_.piece_rows, block.rows - row))));
    }
    if (!heads.empty()) heads_.push_back(sort_.keysOf(block, heads));
  }

  const SortedRuns& sort_;
  const std::shared_ptr<SpillFile> file_;
  SortedRun run_;
  std::vector<Block> heads_;
  Block rest_;  ///< Less than a piece.
};
}  // namespace

void RunSpiller::add(const Block& sorted) {
  const size_t bytes = byteSize(sorted);
  PieceWriter writer(sort_, fileOf(0), 1 + bytes / sorted.rows, bytes / kPiecesPerFirstRun);
  writer.append(sorted);
  levels_[0].runs.push_back(std::move(writer).finish());
}

void RunSpiller::mergeFullLevels() {
  for (size_t level = 0; level < levels_.size(); ++level) {
    if (isFull(levels_[level])) merge(level);
  }
}

std::vector<SortedRun> RunSpiller::take() {
  std::vector<SortedRun> runs;
  for (Level& level : std::exchange(levels_, {})) std::ranges::move(level.runs, std::back_inserter(runs));
  return runs;
}

const std::shared_ptr<SpillFile>& RunSpiller::fileOf(size_t level) {
  if (level == levels_.size()) levels_.emplace_back();
  if (!levels_[level].file) levels_[level].file = std::make_shared<SpillFile>(sort_.space());
  return levels_[level].file;
}

bool RunSpiller::isFull(const Level& level) const {
  size_t piece_bytes = 0;
  size_t head_bytes = 0;
  for (const SortedRun& run : level.runs) {
    piece_bytes += run.spilledPieceBytes();
    head_bytes += run.heads.rows * run.key_bytes;
  }
  const size_t buffer_bytes = sort_.mergeBytes();
  return level.runs.size() >= kMinRunsPerMerge &&
         std::max(piece_bytes * kFullLevelsPerBuffer, head_bytes) >= buffer_bytes;
}

void RunSpiller::merge(size_t level) {
  const WorkerPool::StandIn stand_in;
  size_t rows = 0;
  size_t bytes = 0;
  size_t key_bytes = 0;
  for (const SortedRun& run : levels_[level].runs) {
    rows += run.rows;
    bytes += run.rows * run.row_bytes;
    key_bytes = std::max(key_bytes, run.key_bytes);
  }
  const size_t buffer_bytes = sort_.mergeBytes();
  const size_t large_bytes = buffer_bytes / kLargePiecesPerBuffer;
  const size_t piece_bytes =
      std::clamp(bytes / large_bytes * key_bytes, buffer_bytes / kSmallPiecesPerBuffer, large_bytes);
  const auto runs =
      std::make_shared<SortedRuns>(std::vector(sort_.keys().begin(), sort_.keys().end()), sort_.limit(), sort_.space());
  runs->add(std::exchange(levels_[level], {}).runs);
  PieceWriter writer(sort_, fileOf(level + 1), bytes / rows, piece_bytes);
  const std::unique_ptr<Morsel> merged = runSerially({{.source = makeSortedSource(runs)}});
  const size_t wanted = sort_.limit().value_or(rows);
  for (Block block; writer.rows() < wanted && merged->next(block);) {
    if (block.rows > 0) writer.append(slice(block, 0, std::min(block.rows, wanted - writer.rows())));
  }
  levels_[level + 1].runs.push_back(std::move(writer).finish());
}
}  // namespace stoa
