// Finds damage in a part by reading all of it.
#include "storage/part/part_check.h"
#include "common/scheduler/task_group.h"
#include "storage/buffer_pool.h"

namespace stoa {
void checkPart(const std::shared_ptr<const PartFile>& file, UInt64 rows, UInt32 column_id_end) {
  BufferPool no_cache(0, MemoryBudget::current());
  const PartReader reader(file, no_cache);
  const std::span<const RowGroup> groups = reader.rowGroups();
  if (const UInt64 found = groups.back().first_row + groups.back().rows; found != rows) {
    throw Error(ErrorCode::CORRUPTED_DATA, "{} is damaged: it has {} rows, not {}", file->describe(), found, rows);
  }
  for (UInt32 id = 0; id < column_id_end; ++id) {
    const std::optional<size_t> column = reader.findColumn(id);
    for (size_t group = 0; column && group < groups.size(); ++group) {
      checkCancelled();
      reader.read(*column, group, {0, groups[group].rows});
    }
  }
}
}  // namespace stoa
