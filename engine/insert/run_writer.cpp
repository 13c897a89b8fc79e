#include "engine/insert/run_writer.h"

#include <algorithm>
#include <numeric>
#include "common/scheduler/task_group.h"
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/catalog/merge_tree_table.h"
#include "engine/catalog/table_engines.h"
#include "engine/merges/part_content.h"
#include "metrics/profile_events.h"
#include "storage/store/commit.h"
#include "storage/store/stored_part.h"

namespace stoa {
namespace {
/// What sorting and the one column that is in one piece add to each row.
constexpr size_t kWorkingBytesPerRow = 48;
/// What a vector takes besides its rows.
constexpr size_t kBytesPerVector = 256;
/// A smaller block may be the remains of a filter, and keep all of its source's strings alive.
constexpr size_t kMinSharedBlockRows = 4096;

Evaluator makeKeyEvaluator(const MergeTreeLayout& layout) {
  std::vector<ExpressionPtr> keys = layout.partition_key;
  keys.insert(keys.end(), layout.sorting_key.begin(), layout.sorting_key.end());
  std::vector<ColumnId> input(layout.schema.size());
  std::iota(input.begin(), input.end(), 0);
  return {keys, input};
}

/// Puts each column of a run in one piece when it is first asked for, and lets go of its blocks' vectors.
class RunColumns {
 public:
  explicit RunColumns(std::vector<Block> blocks) : blocks_(std::move(blocks)), whole_(blocks_[0].columns.size()) {}

  const Vector& get(size_t position) {
    if (!whole_[position]) {
      std::vector<Vector> pieces;
      pieces.reserve(blocks_.size());
      for (Block& block : blocks_) pieces.push_back(std::move(block.columns[position]));
      whole_[position] = concatenate(pieces);
    }
    return whole_[position];
  }
  /// For the column's last use.
  Vector take(size_t position) {
    get(position);
    return std::move(whole_[position]);
  }

  /// Folds the `sorted` rows, and returns those that are left.
  Selection fold(const RowFolding& folding, std::span<const Vector> keys, Selection sorted) {
    const KeyGroups groups(keys, std::move(sorted));
    Selection kept =
        folding.survivors(groups, [this](size_t position) { return get(position); }, RowFolding::Occasion::Merge);
    for (size_t position = 0; position < whole_.size(); ++position) {
      if (folding.combines(position)) whole_[position] = folding.combine(position, get(position), groups);
    }
    return kept;
  }

 private:
  std::vector<Block> blocks_;
  std::vector<Vector> whole_;
};

std::vector<Rows> splitByPartition(Rows sorted, std::span<const Vector> partition_key) {
  std::vector<Rows> partitions;
  while (!sorted.empty()) {
    const auto end = std::partition_point(sorted.begin(), sorted.end(), [&](UInt32 row) {
      return std::all_of(partition_key.begin(), partition_key.end(),
                         [&](const Vector& key) { return compareRows(key, row, key, sorted.front()) == 0; });
    });
    partitions.emplace_back(sorted.begin(), end);
    sorted = sorted.subspan(partitions.back().size());
  }
  return partitions;
}
}  // namespace

RunWriter::RunWriter(std::shared_ptr<const MergeTreeTable> table, size_t max_partitions, bool folds)
    : table_(std::move(table)),
      max_partitions_(max_partitions),
      folding_(folds ? table_->layout().folding.get() : nullptr),
      keys_(makeKeyEvaluator(table_->layout())) {}

Run RunWriter::makeRun(Block block) const {
  if (table_->engine().parts == TableEngine::Parts::Discarded) return {};
  if (const auto& folding = table_->layout().folding) folding->checkRows(block);
  // With several partitions, all of the columns are flat at once.
  const bool flattened = !table_->layout().partition_key.empty();
  Run run{.rows = block.rows, .bytes = block.rows * kWorkingBytesPerRow};
  for (Vector& column : block.columns) {
    if (block.rows < kMinSharedBlockRows || column.stringOwner().pooled) column = detach(column);
    const size_t flat_bytes = flattened ? block.rows * widthOf(column.type()) : 0;
    run.bytes += kBytesPerVector + std::max(byteSize(column), flat_bytes);
  }
  run.blocks.push_back(std::move(block));
  return run;
}

std::vector<Vector> RunWriter::evaluateKeys(const Run& run) const {
  std::vector<Block> keys;
  keys.reserve(run.blocks.size());
  for (const Block& block : run.blocks) keys.push_back(keys_.evaluate(block));
  return concatenate(keys).columns;
}

std::vector<PartEntry> RunWriter::write(Run run) const {
  if (run.rows == 0) return {};
  const MergeTreeLayout& layout = table_->layout();
  const std::vector<Vector> keys = evaluateKeys(run);
  const std::span<const Vector> partition_key = std::span(keys).first(layout.partition_key.size());
  RunColumns columns(std::move(run.blocks));
  Selection sorted = sortByKeys(keys, run.rows);
  if (folding_) sorted = columns.fold(*folding_, keys, std::move(sorted));
  const std::vector<Rows> partitions = splitByPartition(sorted, partition_key);
  if (max_partitions_ != 0 && partitions.size() > max_partitions_) {
    throw Error(ErrorCode::TOO_MANY_PARTS,
                "An insert into {} touches {} partitions at once (limit {}). Use a coarser partition key, or raise "
                "max_partitions_per_insert_block",
                layout.name, partitions.size(), max_partitions_);
  }

  std::vector<PartEntry> parts;
  const auto last_use = [&](size_t position) {
    checkCancelled();
    return parts.size() + 1 == partitions.size() ? columns.take(position) : columns.get(position);
  };
  PartContent content = contentOf(layout, [&](size_t position) { return columns.get(position); }, last_use);
  content.key.assign(keys.begin() + std::ssize(partition_key), keys.end());
  for (const Rows rows : partitions) {
    std::vector<ColumnBounds> bounds;
    bounds.reserve(layout.partition_sources.size());
    for (const ColumnId source : layout.partition_sources) bounds.push_back(boundsOf(columns.get(source), rows));
    content.rows = rows;
    content.bytes = run.bytes / run.rows * rows.size();
    PartFileWriter file(table_->stored()->folder);
    writePart(content, [&](std::string_view bytes) { file.write(bytes); });

    PartEntry& part = parts.emplace_back(file.finish());
    part.rows = rows.size();
    part.source_bounds = std::move(bounds);
    part.partition.reserve(partition_key.size());
    for (const Vector& key : partition_key) part.partition.push_back(key.valueAt(rows.front()));
  }
  countEvent(ProfileEvent::MergeTreeDataWriterBlocks, parts.size());
  return parts;
}
}  // namespace stoa
