#include "engine/operators/sorting/sorted_runs.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
constexpr size_t kResidentPieceRows = 2048;
/// A morsel of the merge reads about two pieces of every run, and should take no more memory than one run did.
constexpr size_t kPiecesPerSpilledRun = 256;
constexpr size_t kMinPieceRows = 16;
}  // namespace

Block SortedRun::read(size_t begin, size_t end) const {
  if (!file) return slice(resident, begin * piece_rows, std::min(end * piece_rows, rows) - begin * piece_rows);
  std::vector<Block> pieces;
  for (size_t piece = begin; piece < end; ++piece) pieces.push_back(file->read(extents[piece]));
  return concatenate(pieces);
}

Block SortedRuns::sort(const Block& block) const {
  std::vector<SortColumn> columns;
  columns.reserve(keys_.size());
  for (const Key& key : keys_) columns.push_back({block.columns[key.position], key.order});
  const Selection rows = sortRows(columns, block.rows, limit_.value_or(SIZE_MAX));
  return rows.size() == block.rows && std::ranges::is_sorted(rows) ? block : gather(block, rows);
}

void SortedRuns::add(Block sorted, std::shared_ptr<SpillFile>& file) {
  const bool spills = space_.shouldSpill(added_bytes_ += byteSize(sorted));
  SortedRun run{sorted.rows, spills ? std::max(kMinPieceRows, sorted.rows / kPiecesPerSpilledRun) : kResidentPieceRows};
  Selection heads;
  for (size_t row = 0; row < run.rows; row += run.piece_rows) heads.append(static_cast<UInt32>(row));
  run.heads = {std::vector<Vector>(sorted.columns.size()), heads.size()};
  for (const Key& key : keys_) run.heads.columns[key.position] = detach(gather(sorted.columns[key.position], heads));
  if (spills) {
    if (!file) file = std::make_shared<SpillFile>(space_);
    run.file = file;
    for (const size_t row : heads)
      run.extents.push_back(file->write(slice(sorted, row, std::min(run.piece_rows, run.rows - row))));
  } else {
    for (const Vector& column : sorted.columns) run.pinned.resize(run.pinned.bytes() + pinnedBytes(column));
    run.resident = std::move(sorted);
  }
  const LockGuard lock(mutex_);
  runs_.push_back(std::move(run));
}

std::vector<SortedRun> SortedRuns::take() {
  const LockGuard lock(mutex_);
  return std::move(runs_);
}
}  // namespace stoa
