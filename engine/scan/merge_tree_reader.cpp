#include "engine/scan/merge_tree_reader.h"
#include "engine/catalog/suitable_parts.h"
#include "engine/pruning/scan_pruner.h"
#include "engine/scan/key_order.h"
#include "engine/scan/row_ids.h"
#include "engine/scan/scan_filters.h"
#include "engine/scan/scan_source.h"

namespace stoa {
namespace {
/// Beyond this, reading every footer while planning would take longer than a parallel scan.
constexpr size_t kMaxPartsForMetadata = 1024;

class MergeTreeReader final : public TableReader {
 public:
  explicit MergeTreeReader(MergeTreeView view) : view_(std::move(view)) {}

  std::string name() const override { return view_.layout->name; }
  const Schema& schema() const override { return view_.layout->schema; }
  bool supportsPushdown() const override { return true; }

  std::shared_ptr<Source> scan(const ScanRequest& request) const override {
    return makeScanSource(view_, request, row_ids_);
  }
  std::shared_ptr<Transform> fetch(const std::vector<ScanColumn>& columns) const override {
    return makeFetch(view_, columns, row_ids_);
  }

  std::optional<UInt64> rowCount() const override { return view_.parts.totals().rows; }

  std::optional<std::pair<Value, Value>> extremes(size_t index) const override {
    const DataType& type = schema()[index].type;
    if (type.isNested() || view_.parts.size() > kMaxPartsForMetadata) return std::nullopt;
    ColumnBounds all;
    view_.parts.forEach([&](const PartPtr& entry) {
      const PartReader part = openPart(*entry, view_);
      const std::optional<size_t> position = storedColumn(part, *view_.layout, index);
      const std::optional<ColumnBounds> bounds =
          position ? checked(part.partBounds(*position), type, part) : std::nullopt;
      all.include(bounds.value_or(ColumnBounds{.exact = false}));
    });
    if (!all.exact || all.has_nan) return std::nullopt;
    if (all.min.isNull()) return std::pair(type.defaultValue(), type.defaultValue());
    return std::pair(all.min, all.max);
  }

  std::shared_ptr<const KeyOrder> keyOrder(std::span<const size_t> indexes) const override {
    return KeyOrder::of(view_, indexes);
  }

  std::vector<std::string> explainIndexes(const ScanRequest& request) const override {
    std::vector<std::string> lines = explainPruning(view_, request);
    for (const ExpressionPtr& filter : request.filters) {
      if (mayTestRuns(*filter, request))
        lines.push_back("Tests stored runs and sparse values once: " + toString(*filter));
    }
    return lines;
  }

 private:
  MergeTreeView view_;
  std::shared_ptr<RowIds> row_ids_ = std::make_shared<RowIds>();
};
}  // namespace

std::shared_ptr<TableReader> makeMergeTreeReader(MergeTreeView view) {
  return std::make_shared<MergeTreeReader>(std::move(view));
}
}  // namespace stoa
