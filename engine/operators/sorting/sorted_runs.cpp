#include "engine/operators/sorting/sorted_runs.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
constexpr size_t kResidentPieceRows = 2048;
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

Block SortedRuns::keysOf(const Block& block, Rows rows) const {
  Block keys{std::vector<Vector>(block.columns.size()), rows.size()};
  for (const Key& key : keys_) keys.columns[key.position] = detach(gather(block.columns[key.position], rows));
  return keys;
}

void SortedRuns::add(Block sorted) {
  size_t pinned_bytes = 0;
  for (const Vector& column : sorted.columns) {
    pinned_bytes += std::max(pinnedBytes(column), size_t{column.stringOwner().page_kibibytes} << 10);
  }
  const size_t added_bytes = added_bytes_ += byteSize(sorted);
  if (space_.shouldSpill(added_bytes, pinned_bytes)) spills_ = true;
  SortedRun run{sorted.rows, kResidentPieceRows};
  Selection heads;
  for (size_t row = 0; row < run.rows; row += run.piece_rows) heads.append(static_cast<UInt32>(row));
  run.heads = keysOf(sorted, heads);
  if (!spills_) run.pinned.resize(pinned_bytes);
  run.resident = std::move(sorted);
  const LockGuard lock(mutex_);
  runs_.push_back(std::move(run));
}

void SortedRuns::add(std::vector<SortedRun> runs) {
  const LockGuard lock(mutex_);
  std::ranges::move(runs, std::back_inserter(runs_));
}

std::optional<Block> SortedRuns::takeToSpill() {
  if (!spills_) return std::nullopt;
  const LockGuard lock(mutex_);
  const auto run = std::ranges::find(runs_, nullptr, &SortedRun::file);
  if (run == runs_.end()) return std::nullopt;
  Block rows = std::move(run->resident);
  runs_.erase(run);
  return rows;
}

std::vector<SortedRun> SortedRuns::take() {
  const LockGuard lock(mutex_);
  return std::move(runs_);
}
}  // namespace stoa
