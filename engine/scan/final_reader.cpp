// A morsel is a range of keys. It reads the keys of that range from every part, sorts and folds them, and then reads
// the other columns for the survivors alone. Filters run after that, and only those on the key prune.
#include "engine/scan/final_reader.h"

#include <algorithm>
#include <numeric>
#include "common/bisect.h"
#include "common/vectors/vector_ops.h"
#include "engine/catalog/suitable_parts.h"
#include "engine/merges/row_folding.h"
#include "engine/pipeline/pipeline.h"
#include "engine/pruning/operands.h"
#include "engine/scan/key_slices.h"
#include "engine/scan/scan_filters.h"
#include "engine/scan/stored_columns.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
/// Whether rows that agree in `key` agree in `expression`.
bool followsFrom(const Expression& expression, std::span<const ExpressionPtr> key) {
  if (std::ranges::any_of(key, [&](const ExpressionPtr& element) { return sameExpression(*element, expression); })) {
    return true;
  }
  return !expression.isColumn() && expression.deterministic &&
         std::ranges::all_of(expression.arguments, [&](const ExpressionPtr& part) { return followsFrom(*part, key); });
}

/// `request` with just the filters that keep or drop all the versions of a row alike.
ScanRequest requestForPruning(const ScanRequest& request, const MergeTreeLayout& layout, bool within_partitions) {
  std::vector<ExpressionPtr> key = layout.sorting_key;
  if (within_partitions) key.insert(key.end(), layout.partition_key.begin(), layout.partition_key.end());
  ScanRequest pruning{.columns = request.columns, .use_indexes = request.use_indexes};
  for (const ExpressionPtr& filter : request.filters) {
    if (followsFrom(*Operands(layout).overTableColumns(filter, request), key)) pruning.filters.push_back(filter);
  }
  return pruning;
}

/// What all the morsels share.
struct FinalScan {
  FinalScan(MergeTreeView table, ScanRequest asked) : view(std::move(table)), request(std::move(asked)) {}

  const MergeTreeView view;
  const ScanRequest request;
  const MergeTreeLayout& layout = *view.layout;
  const ScanFilters filters{request};
  const std::vector<ColumnId> key_inputs = columnsOfAll(layout.sorting_key);
  const Evaluator key{layout.sorting_key, key_inputs};
};

class FinalMorsel final : public Morsel {
 public:
  FinalMorsel(const FinalScan& scan, KeySlice slice) : scan_(scan), slice_(std::move(slice)) {}

  bool next(Block& block) override {
    if (!std::exchange(folded_, true)) fold();
    if (emitted_rows_ == block_.rows) {
      if (next_piece_ == pieces_.size()) return false;
      block_ = readSurvivors(pieces_[next_piece_++]);
      emitted_rows_ = 0;
    }
    block = slice(block_, emitted_rows_, std::min(scan_.request.max_block_rows, block_.rows - emitted_rows_));
    emitted_rows_ += block.rows;
    return true;
  }

 private:
  /// The slice's rows in one row group. They are numbered through all pieces, from `first`.
  struct Piece {
    const PartReader* part;
    size_t row_group;
    Selection rows;
    UInt32 first = 0;
  };

  Vector read(const Piece& piece, const ScanColumn& column, Rows rows) const {
    RowSubset subset{rows.front(), rows.back() + 1};
    if (subset.size() != rows.size()) subset.listed = rows;
    const Vector values = readColumn(*piece.part, scan_.layout, column, piece.row_group, subset);
    countEvent(ProfileEvent::SelectedBytes, widthOf(values.type()) * rows.size());
    return values;
  }

  /// Adds the piece without the rows that lie outside the slice, and their keys to `keys`.
  void addPiece(Piece piece, std::vector<Block>& keys) {
    checkCancelled();
    Block inputs{.rows = piece.rows.size()};
    for (const ColumnId id : scan_.key_inputs) inputs.columns.push_back(read(piece, {id, id}, piece.rows));
    const Block key = scan_.key.evaluate(inputs);
    const auto rows_below = [&](const KeyValue& limit) {
      return firstFailing(0, key.rows, [&](size_t row) { return KeyValue{key.columns, row} < limit; });
    };
    const size_t begin = slice_.low ? rows_below(*slice_.low) : 0;
    const size_t end = slice_.high ? rows_below(*slice_.high) : key.rows;
    if (begin == end) return;
    std::copy(piece.rows.begin() + begin, piece.rows.begin() + end, piece.rows.begin());
    piece.rows.resize(end - begin);
    piece.first = std::exchange(rows_, rows_ + piece.rows.size());
    keys.push_back(slice(key, begin, end - begin));
    pieces_.push_back(std::move(piece));
  }

  /// Finds the pieces, from the oldest part to the newest, and returns their keys.
  std::vector<Block> readKeys() {
    std::vector<Block> keys;
    for (const SlicedPart& part : *slice_.parts) {
      const std::span<const SlicedPart::Granule> granules = slice_.granulesOf(part);
      for (auto granule = granules.begin(); granule != granules.end();) {
        Piece piece{&part.reader, granule->row_group};
        for (; granule != granules.end() && granule->row_group == piece.row_group; ++granule) {
          const auto [begin, end] = part.rowsOf(*granule);
          UInt32* added = piece.rows.extend(end - begin);
          std::iota(added, piece.rows.end(), begin);
        }
        addPiece(std::move(piece), keys);
      }
    }
    return keys;
  }

  void fold() {
    const std::vector<Block> key_blocks = readKeys();
    if (pieces_.empty()) return;
    countEvent(ProfileEvent::SelectedRows, rows_);
    const std::vector<Vector> keys = concatenate(key_blocks).columns;
    const bool is_sorted = pieces_.front().part == pieces_.back().part;
    const KeyGroups groups(keys, sortByKeys(std::span(keys).first(is_sorted ? 0 : keys.size()), rows_));
    const ColumnGetter whole_column = [this](size_t position) {
      std::vector<Vector> values;
      for (const Piece& piece : pieces_) values.push_back(read(piece, {.id = 0, .index = position}, piece.rows));
      return concatenate(values);
    };
    const RowFolding& folding = *scan_.layout.folding;
    survives_ = Buffer<UInt8>(rows_, 0);
    for (const UInt32 row : folding.survivors(groups, whole_column, RowFolding::Occasion::Final)) survives_[row] = 1;
    for (const ScanColumn& column : scan_.request.columns) {
      combined_.push_back(folding.combines(column.index)
                              ? folding.combine(column.index, whole_column(column.index), groups)
                              : Vector());
    }
  }

  Block readSurvivors(const Piece& piece) const {
    Selection places;
    for (UInt32 place = piece.first; place < piece.first + piece.rows.size(); ++place) {
      if (survives_[place]) places.append(place);
    }
    for (const ScanFilter* filter : scan_.filters.inBestOrder(0, [](size_t) { return 1; })) {
      if (places.empty()) break;
      Selection passing = filter->select(readAt(piece, places, filter->columns()));
      for (UInt32& row : passing) row = places[row];
      places = std::move(passing);
    }
    if (places.empty()) return {};
    std::vector<size_t> outputs(scan_.request.output_count);
    std::iota(outputs.begin(), outputs.end(), 0);
    Block block = readAt(piece, places, outputs);
    block.columns.resize(outputs.size());
    return block;
  }

  /// A block of the request's columns that has only those `wanted`.
  Block readAt(const Piece& piece, Rows places, std::span<const size_t> wanted) const {
    Selection rows(places.size());
    for (size_t at = 0; at < places.size(); ++at) rows[at] = piece.rows[places[at] - piece.first];
    Block block{std::vector<Vector>(combined_.size()), places.size()};
    for (const size_t column : wanted) {
      block.columns[column] =
          combined_[column] ? gather(combined_[column], places) : read(piece, scan_.request.columns[column], rows);
    }
    return block;
  }

  const FinalScan& scan_;
  const KeySlice slice_;
  bool folded_ = false;
  std::vector<Piece> pieces_;
  UInt32 rows_ = 0;
  Buffer<UInt8> survives_;
  std::vector<Vector> combined_;  ///< For each of the request's columns that the folding combines.
  size_t next_piece_ = 0;
  Block block_;
  size_t emitted_rows_ = 0;
};

class FinalSource final : public Source {
 public:
  FinalSource(MergeTreeView view, ScanRequest request, bool within_partitions)
      : scan_(std::move(view), std::move(request)), within_partitions_(within_partitions) {}

  std::string name() const override { return "Scan " + scan_.layout.name + " FINAL"; }

  size_t start() override {
    ScanPruner pruner(scan_.view, requestForPruning(scan_.request, scan_.layout, within_partitions_));
    std::vector<SlicedPart> parts;
    PartPtr previous;
    while (const std::optional<ScanPruner::Part> next = pruner.nextPart()) {
      checkCancelled();
      if (within_partitions_ && previous && previous->partition != next->entry->partition)
        cut(std::exchange(parts, {}));
      previous = next->entry;
      if (SlicedPart part = open(pruner, *next); !part.granules.empty()) parts.push_back(std::move(part));
    }
    cut(std::move(parts));
    return std::max<size_t>(slices_.size(), 1);
  }

  Next nextMorsel(const Waker& /*wake*/) override {
    if (next_ == slices_.size()) return {};
    return {std::make_unique<FinalMorsel>(scan_, std::move(slices_[next_++]))};
  }

 private:
  SlicedPart open(const ScanPruner& pruner, const ScanPruner::Part& candidate) const {
    SlicedPart part{openPart(*candidate.entry, scan_.view)};
    const std::optional<ProvenFilters> proven = pruner.checkPart(part.reader, candidate.proven);
    for (UInt32 group = 0; proven && group < part.reader.rowGroups().size(); ++group) {
      for (const ScanPruner::Granule& granule : pruner.checkRowGroup(part.reader, group, *proven)) {
        part.granules.push_back({granule.number, group});
      }
    }
    return part;
  }

  void cut(std::vector<SlicedPart> parts) {
    if (!parts.empty()) std::ranges::move(cutByKey(std::move(parts)), std::back_inserter(slices_));
  }

  const FinalScan scan_;
  const bool within_partitions_;
  std::vector<KeySlice> slices_;
  size_t next_ = 0;
};

class FinalReader final : public TableReader {
 public:
  FinalReader(MergeTreeView view, bool within_partitions)
      : view_(std::move(view)), within_partitions_(within_partitions) {}

  std::string name() const override { return view_.layout->name + " FINAL"; }
  const Schema& schema() const override { return view_.layout->schema; }
  bool supportsPushdown() const override { return true; }
  bool supportsFetch() const override { return false; }

  std::shared_ptr<Source> scan(const ScanRequest& request) const override {
    return std::make_shared<FinalSource>(view_, request, within_partitions_);
  }
  std::vector<std::string> explainIndexes(const ScanRequest& request) const override {
    return explainPruning(view_, requestForPruning(request, *view_.layout, within_partitions_));
  }

 private:
  const MergeTreeView view_;
  const bool within_partitions_;
};
}  // namespace

std::shared_ptr<TableReader> makeFinalReader(MergeTreeView view, bool within_partitions) {
  const MergeTreeLayout& layout = *view.layout;
  // Then no key is in two partitions anyway.
  within_partitions |= std::ranges::all_of(
      layout.partition_key, [&](const ExpressionPtr& element) { return followsFrom(*element, layout.sorting_key); });
  return std::make_shared<FinalReader>(std::move(view), within_partitions);
}
}  // namespace stoa
