// What a table remembers about a part without opening its file.
#pragma once
#include "storage/part/part_reader.h"

namespace stoa {
/// Small, because a table may have hundreds of thousands. Immutable once it is in a snapshot.
struct PartEntry {
  UInt64 id = 0;
  UInt64 rows = 0;
  UInt64 bytes = 0;  ///< Of its file.
  /// The sequence numbers of the commits whose rows it holds.
  UInt64 first_sequence = 0;
  UInt64 last_sequence = 0;
  /// One value for each expression of the partition key.
  Value::List partition;
  /// One for each column that the partition key reads, in an order that the table's definition fixes.
  std::vector<ColumnBounds> source_bounds;
  /// Keeps the file from being deleted while any snapshot lists the part.
  std::shared_ptr<const PartFile> file;
};

using PartPtr = std::shared_ptr<const PartEntry>;

/// The order of a snapshot: by partition, then by first sequence number, then by id.
bool comesBefore(const PartEntry& left, const PartEntry& right);
}  // namespace stoa
