// A rewrite sorts the keys once, and then passes each column through that order.
#include "engine/merges/part_rewriter.h"

#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/expressions/evaluator.h"
#include "engine/merges/part_content.h"
#include "engine/pipeline/pipeline.h"
#include "engine/scan/merge_tree_reader.h"
#include "storage/part/bloom_filter.h"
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

Selection without(const Selection& rows, const Selection& removed, size_t all_rows) {
  Buffer<UInt8> gone(all_rows, 0);
  for (const UInt32 row : removed) gone[row] = 1;
  Selection kept;
  for (const UInt32 row : rows) {
    if (!gone[row]) kept.append(row);
  }
  return kept;
}

/// The rows that agree with an earlier one in every column. They are told apart by one column at a time.
Selection findDuplicates(size_t rows, size_t columns, const ColumnGetter& column) {
  Vector first_alike = Vector::flat(Selection(rows, 0));
  for (size_t number = 0; number < columns; ++number) {
    const Vector keys[] = {first_alike, column(number)};
    const KeyGroups groups(keys, sortByKeys(keys, rows));
    if (groups.size() == rows) return {};
    Selection firsts(rows);
    for (size_t group = 0; group < groups.size(); ++group) {
      for (const UInt32 row : groups[group]) firsts[row] = groups[group][0];
    }
    first_alike = Vector::flat(std::move(firsts));
  }
  Selection duplicates;
  for (UInt32 row = 0; row < rows; ++row) {
    if (first_alike.data<UInt32>()[row] != row) duplicates.append(row);
  }
  return duplicates;
}

/// An index is bound to the types that its columns had.
void dropOutdatedFilters(const MergeTreeLayout& layout, const RowChanges& changes, PartContent& content) {
  for (const SkipIndex& index : layout.skip_indexes) {
    for (const auto& [position, value] : changes.columns) {
      if (value->type == layout.schema[position].type || !readsColumn(index.elements, position)) continue;
      std::erase_if(content.summaries, [&](const PartContent::Summary& summary) { return summary.id == index.id; });
    }
  }
}
}  // namespace

/// The rows of some parts, one after another.
class PartRewriter::Input {
 public:
  Input(const PartRewriter& rewriter, std::span<const PartPtr> parts)
      : reader_(makeMergeTreeReader({{rewriter.table_, &rewriter.table_->layout()},
                                     PartsSnapshot().changed({}, {parts.begin(), parts.end()}),
                                     &rewriter.pool_})),
        rows_(*reader_->rowCount()) {}

  const TableReader& reader() const { return *reader_; }
  UInt64 rows() const { return rows_; }

  /// Leaves only the rows that the hashes of `keys` put in the share.
  void narrow(std::span<const ExpressionPtr> keys, RowShare share) {
    Buffer<UInt8> in_share;
    forEachBlock(keys, [&](const Block& block) {
      Buffer<UInt64> mixed(block.rows, 0);
      for (size_t key = 0; key < keys.size(); ++key) {
        const Buffer<UInt64> hashes = stableHashes(block.columns[key], key);
        for (size_t row = 0; row < block.rows; ++row) mixed[row] += hashes[row];
      }
      for (const UInt64 hash : mixed) in_share.append(hash % share.count == share.number);
    });
    rows_ = std::ranges::count(in_share, 1);
    in_share_ = Vector::flat(std::move(in_share));
  }

  /// A flat vector of all the rows for each expression.
  std::vector<Vector> compute(std::span<const ExpressionPtr> expressions) const {
    if (expressions.empty()) return {};
    std::vector<Block> blocks;
    size_t passed = 0;
    forEachBlock(expressions, [&](const Block& block) {
      blocks.push_back(in_share_ ? detach(gather(block, selectTrue(in_share_.slice(passed, block.rows)))) : block);
      passed += block.rows;
    });
    return concatenate(blocks).columns;
  }
  Vector compute(const ExpressionPtr& expression) const { return compute({&expression, 1})[0]; }

 private:
  void forEachBlock(std::span<const ExpressionPtr> expressions, const std::function<void(const Block&)>& visit) const {
    const std::vector<ColumnId> ids = columnsOfAll(expressions);
    const Evaluator evaluator(expressions, ids);
    scanBlocks(*reader_, {.columns = scanColumnsOf(ids), .output_count = ids.size()}, [&](Block& block) {
      visit(evaluator.evaluate(block));
      return Flow::More;
    });
  }

  std::shared_ptr<TableReader> reader_;
  UInt64 rows_;
  Vector in_share_;  ///< A byte for each row of the parts; none if all are wanted.
};

/// The rows of a new part, in order, and their values.
class PartRewriter::Output {
 public:
  Output(const MergeTreeLayout& layout, const Input& input, const RowChanges& changes, bool needs_sorting)
      : input_(input),
        folding_(changes.fold ? layout.folding.get() : nullptr),
        key_(input.compute(layout.sorting_key)) {
    for (size_t position = 0; position < layout.schema.size(); ++position) {
      const auto changed = changes.columns.find(position);
      values_.push_back(changed == changes.columns.end() ? columnOf(layout, position) : changed->second);
    }
    if (input.rows() <= kMaxRowsReadAtOnce && layout.stored_columns.size() == values_.size()) {
      all_ = input.compute(values_);
    }
    order_ = sortByKeys(std::span(key_).first(needs_sorting ? key_.size() : 0), input.rows());
    if (folding_) {
      groups_.emplace(key_, std::move(order_));
      order_ = folding_->survivors(*groups_, [this](size_t position) { return unfolded(position); }, *changes.fold);
    } else if (!changes.distinct_by.empty()) {
      remove(findDuplicates(input.rows(), changes.distinct_by.size(),
                            [&](size_t number) { return input.compute(changes.distinct_by[number]); }));
    }
    if (changes.removed) remove(selectTrue(input.compute(changes.removed)));
  }

  Rows order() const { return order_; }
  const std::vector<Vector>& key() const { return key_; }
  Vector column(size_t position) const {
    const Vector values = unfolded(position);
    return folding_ && folding_->combines(position) ? folding_->combine(position, values, *groups_) : values;
  }

 private:
  Vector unfolded(size_t position) const { return all_.empty() ? input_.compute(values_[position]) : all_[position]; }
  void remove(const Selection& rows) { order_ = without(order_, rows, input_.rows()); }

  const Input& input_;
  const RowFolding* folding_;
  const std::vector<Vector> key_;
  std::vector<ExpressionPtr> values_;
  std::vector<Vector> all_;
  std::optional<KeyGroups> groups_;
  Selection order_;
};

void PartRewriter::rewrite(std::span<const PartPtr> parts, const RowChanges& changes, std::vector<PartEntry>& written,
                           RowShare share) const {
  const MergeTreeLayout& layout = table_->layout();
  Input input(*this, parts);
  const size_t all_rows = input.rows();
  if (share.count > 1) input.narrow(layout.folding ? layout.sorting_key : changes.distinct_by, share);
  if (input.rows() == 0) return;
  const Output output(layout, input, changes, parts.size() > 1);
  if (output.order().empty()) return;

  const std::vector<ColumnId>& bounded = layout.partition_sources;
  std::vector<ColumnBounds> bounds(bounded.size());
  const auto last_use = [&](size_t position) {
    Vector column = output.column(position);
    if (const auto found = std::ranges::find(bounded, position); found != bounded.end()) {
      bounds[found - bounded.begin()] = boundsOf(column, output.order());
    }
    return column;
  };
  PartContent content = contentOf(layout, [&](size_t position) { return output.column(position); }, last_use);
  content.key = output.key();
  content.rows = output.order();
  content.bytes = memoryOf(parts) / all_rows * content.rows.size();
  if (changes.for_next_schema) {
    ++content.schema_version;
    dropOutdatedFilters(layout, changes, content);
  }
  PartFileWriter file(table_->stored()->folder);
  writePart(content, [&](std::string_view bytes) { file.write(bytes); });

  PartEntry& part = written.emplace_back(file.finish());
  part.rows = content.rows.size();
  part.first_sequence = parts[share.number]->first_sequence;
  for (const PartPtr& source : parts) part.last_sequence = std::max(part.last_sequence, source->last_sequence);
  part.partition = parts.front()->partition;
  part.source_bounds = std::move(bounds);
}

size_t PartRewriter::memoryOf(std::span<const PartPtr> parts) const {
  size_t bytes = 0;
  for (const PartPtr& part : parts) {
    const PartReader reader(part->file, pool_);
    for (const UInt32 id : table_->layout().column_ids) bytes += reader.columnBytes(id);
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
