// Row ids, by which a top-N fetches the remaining columns of its winners.
#pragma once
#include "engine/scan/stored_columns.h"
#include "metrics/mutex.h"

namespace stoa {
/// An id is a row group's number in this list, then a row of it. Valid within one query. Thread-safe.
class RowIds {
 public:
  static constexpr unsigned kRowBits = 16;
  static_assert(kMaxBlockRows == size_t{1} << kRowBits);

  struct Location {
    PartPtr part;
    size_t row_group;
  };

  Vector make(Location location, const RowSubset& rows) STOA_EXCLUDES(mutex_);
  Location locate(UInt64 id) const STOA_EXCLUDES(mutex_);

 private:
  mutable Mutex mutex_;
  std::vector<Location> locations_ STOA_GUARDED_BY(mutex_);
};

/// See TableReader::fetch().
std::shared_ptr<Transform> makeFetch(MergeTreeView view, std::vector<ScanColumn> columns,
                                     std::shared_ptr<const RowIds> ids);
}  // namespace stoa
