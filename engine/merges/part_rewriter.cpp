// A rewrite sorts the keys once, and then passes each column through that order.
#include "engine/merges/part_rewriter.h"

#include <algorithm>
#include <set>
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/expressions/evaluator.h"
#include "engine/pipeline/pipeline.h"
#include "engine/scan/merge_tree_reader.h"
#include "storage/part/part_writer.h"
#include "storage/store/commit.h"
#include "storage/store/stored_part.h"

namespace stoa {
namespace {
/// Below this, opening the parts again for each column would cost more than the rows do.
constexpr UInt64 kMaxRowsReadAtOnce = kGranuleRows;

/// Passes blocks to `consume` on this thread, in order, until it has had enough.
void scanBlocks(const TableReader& reader, const ScanRequest& request, const std::function<Flow(Block&)>& consume) {
  const std::shared_ptr<Source> source = reader.scan(request);
  source->start();
  while (const std::unique_ptr<Morsel> morsel = source->nextMorsel({}).morsel) {
    for (Block block; morsel->next(block); block = {}) {
      checkCancelled();
      if (block.rows > 0 && consume(block) == Flow::Enough) return;
    }
  }
}

std::vector<ScanColumn> scanColumnsOf(std::span<const ColumnId> ids) {
  std::vector<ScanColumn> columns;
  columns.reserve(ids.size());
  for (const ColumnId id : ids) columns.push_back({id, id});
  return columns;
}

Selection without(const Selection& rows, const Selection& removed) {
  Buffer<UInt8> gone(rows.size(), 0);
  for (const UInt32 row : removed) gone[row] = 1;
  Selection kept;
  for (const UInt32 row : rows) {
    if (!gone[row]) kept.append(row);
  }
  return kept;
}
}  // namespace

/// The rows of some parts, one after another.
class PartRewriter::Input {
 public:
  Input(const PartRewriter& rewriter, std::span<const PartPtr> parts)
      : reader_(makeMergeTreeReader({{rewriter.table_, &rewriter.table_->layout()},
                                     PartsSnapshot().changed({}, {parts.begin(), parts.end()}),
                                     &rewriter.pool_})) {}

  const TableReader& reader() const { return *reader_; }

  /// A flat vector of all the rows for each expression.
  std::vector<Vector> compute(std::span<const ExpressionPtr> expressions) const {
    if (expressions.empty()) return {};
    std::set<ColumnId> needed;
    for (const ExpressionPtr& expression : expressions) {
      for (const ColumnId id : columnsOf(*expression)) needed.insert(id);
    }
    const std::vector<ColumnId> ids(needed.begin(), needed.end());
    const Evaluator evaluator(expressions, ids);
    std::vector<Block> blocks;
    scanBlocks(*reader_, {.columns = scanColumnsOf(ids), .output_count = ids.size()}, [&](Block& block) {
      blocks.push_back(evaluator.evaluate(block));
      return Flow::More;
    });
    return concatenate(blocks).columns;
  }
  Vector compute(const ExpressionPtr& expression) const { return compute({&expression, 1})[0]; }

 private:
  std::shared_ptr<TableReader> reader_;
};

void PartRewriter::rewrite(std::span<const PartPtr> parts, const RowChanges& changes,
                           std::vector<PartEntry>& written) const {
  const MergeTreeLayout& layout = table_->layout();
  const Input input(*this, parts);
  const UInt64 rows = *input.reader().rowCount();
  PartContent content{.schema_version = layout.schema_version + (changes.for_next_schema ? 1 : 0),
                      .column_ids = layout.column_ids,
                      .key = input.compute(layout.sorting_key)};
  std::vector<SortColumn> keys;
  for (const Vector& key : content.key) keys.push_back({key});
  Selection order = sortRows(parts.size() > 1 ? std::span(keys) : std::span<SortColumn>(), rows);
  if (changes.removed) order = without(order, selectTrue(input.compute(changes.removed)));
  if (order.empty()) return;

  std::vector<ExpressionPtr> values;
  for (size_t position = 0; position < layout.schema.size(); ++position) {
    const auto changed = changes.columns.find(position);
    values.push_back(changed == changes.columns.end() ? columnOf(layout, position) : changed->second);
  }
  const std::vector<Vector> all = rows <= kMaxRowsReadAtOnce ? input.compute(values) : std::vector<Vector>();
  std::vector<ColumnBounds> bounds;
  content.rows = order;
  content.bytes = memoryOf(parts) / rows * order.size();
  content.column = [&](size_t position) {
    Vector column = all.empty() ? input.compute(values[position]) : all[position];
    if (std::binary_search(layout.partition_sources.begin(), layout.partition_sources.end(), position)) {
      bounds.push_back(isNested(column.type()) ? ColumnBounds() : computeBounds(gather(column, order)));
    }
    return column;
  };
  PartFileWriter file(table_->stored()->folder);
  writePart(content, [&](std::string_view bytes) { file.write(bytes); });

  PartEntry& part = written.emplace_back(file.finish());
  part.rows = order.size();
  part.first_sequence = parts.front()->first_sequence;
  for (const PartPtr& source : parts) part.last_sequence = std::max(part.last_sequence, source->last_sequence);
  part.partition = parts.front()->partition;
  part.source_bounds = std::move(bounds);
}

size_t PartRewriter::memoryOf(std::span<const PartPtr> parts) const {
  size_t bytes = 0;
  for (const PartPtr& part : parts) {
    const PartReader reader(part->file, pool_);
    for (const UInt32 id : table_->layout().column_ids) {
      const std::optional<size_t> column = reader.findColumn(id);
      for (size_t group = 0; column && group < reader.rowGroups().size(); ++group)
        bytes += reader.chunkBytes(*column, group);
    }
  }
  return bytes;
}

bool PartRewriter::matchesAny(const PartPtr& part, const ExpressionPtr& condition) const {
  if (condition->isConstant()) return !condition->value.isNull() && condition->value != Value(0);
  bool found = false;
  const ScanRequest request{.columns = scanColumnsOf(columnsOf(*condition)), .filters = splitConjuncts(condition)};
  scanBlocks(Input(*this, {&part, 1}).reader(), request, [&](Block& /*block*/) {
    found = true;
    return Flow::Enough;
  });
  return found;
}

ExpressionPtr columnOf(const MergeTreeLayout& layout, size_t position) {
  return makeColumn(position, layout.schema[position].name, layout.schema[position].type);
}
}  // namespace stoa
