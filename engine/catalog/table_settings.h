// The SETTINGS of a MergeTree table.
#pragma once
#include "engine/catalog/table_definition.h"

namespace stoa {
struct TableSettings {
  UInt64 max_parts_in_total = 0;  ///< Inserts are refused while the table has this many parts; 0 is any number.
  UInt64 non_replicated_deduplication_window = 10000;  ///< How many insert tokens the table remembers.
  UInt64 parts_to_delay_insert = 1000;                 ///< In one partition.
  UInt64 parts_to_throw_insert = 3000;
  UInt64 merge_with_ttl_timeout = 14400;  ///< Seconds between two searches for expired rows.
  UInt64 allow_nullable_key = 0;
  UInt64 allow_floating_point_partition_key = 0;
  UInt64 allow_experimental_replacing_merge_with_cleanup = 0;
  UInt64 storage_budget_bytes = 0;     ///< Retention drops old days to stay within this; 0 is no limit.
  double target_disk_utilization = 0;  ///< The same as a fraction of the file system, shared with other tables.
};

/// Throws UNKNOWN_SETTING, or why a value is wrong.
TableSettings readTableSettings(const TableDefinition& definition);
}  // namespace stoa
