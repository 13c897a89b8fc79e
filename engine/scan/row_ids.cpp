#include "engine/scan/row_ids.h"
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
namespace {
class Fetch final : public Transform {
 public:
  Fetch(MergeTreeView view, std::vector<ScanColumn> columns, std::shared_ptr<const RowIds> ids)
      : view_(std::move(view)), columns_(std::move(columns)), ids_(std::move(ids)) {}

  std::string name() const override { return "Fetch"; }

  Flow apply(Block& block) override {
    const SortColumn ids{flatten(block.columns.back())};
    const Selection order = sortRows({&ids, 1}, block.rows);
    const auto id_at = [&](size_t rank) { return ids.values.data<UInt64>()[order[rank]]; };
    std::vector<Block> pieces;
    Selection rank_of_row(block.rows);
    for (size_t rank = 0; rank < block.rows;) {
      const UInt64 first = id_at(rank);
      Selection rows;
      for (; rank < block.rows && id_at(rank) >> RowIds::kRowBits == first >> RowIds::kRowBits; ++rank) {
        rows.append(id_at(rank) % kMaxBlockRows);
        rank_of_row[order[rank]] = static_cast<UInt32>(rank);
      }
      pieces.push_back(read(ids_->locate(first), rows));
    }
    block.columns.pop_back();
    for (Vector& column : gather(concatenate(pieces), rank_of_row).columns) block.columns.push_back(std::move(column));
    return Flow::More;
  }

 private:
  Block read(const RowIds::Location& location, Rows rows) const {
    checkCancelled();
    const PartReader part(location.part->file, *view_.pool);
    Block block{.rows = rows.size()};
    for (const ScanColumn& column : columns_) {
      // Detached, so that a few rows do not pin their whole row groups.
      block.columns.push_back(detach(readColumn(part, *view_.layout, column, location.row_group, {.listed = rows})));
    }
    return block;
  }

  MergeTreeView view_;
  std::vector<ScanColumn> columns_;
  std::shared_ptr<const RowIds> ids_;
};
}  // namespace

Vector RowIds::make(Location location, const RowSubset& rows) {
  UInt64 first = 0;
  {
    const LockGuard lock(mutex_);
    first = locations_.size() << kRowBits;
    locations_.push_back(std::move(location));
  }
  Buffer<UInt64> ids(rows.size());
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = first + (rows.listed ? (*rows.listed)[i] : rows.begin + i);
  return Vector::flat(std::move(ids));
}

RowIds::Location RowIds::locate(UInt64 id) const {
  const LockGuard lock(mutex_);
  return locations_[id >> kRowBits];
}

std::shared_ptr<Transform> makeFetch(MergeTreeView view, std::vector<ScanColumn> columns,
                                     std::shared_ptr<const RowIds> ids) {
  return std::make_shared<Fetch>(std::move(view), std::move(columns), std::move(ids));
}
}  // namespace stoa
