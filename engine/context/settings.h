// The settings of a query. Each is one row of the table below.
#pragma once
#include <string>
#include "common/types/physical_type.h"
#include "engine/formats/format_options.h"

// A row's type says how its value is read and checked: see setting_types.h. Those of formats are in setting_table.cpp.
// clang-format off
#define STOA_SETTINGS(M) \
  M(UInt64, readonly, 0, "1 refuses statements that write, and changes of settings; 2 refuses only the statements.") \
  M(Threads, max_threads, 0, "The workers that one query may use at once; 0 is all of them.") \
  M(Threads, max_insert_threads, 0, "The workers that one insert may use at once; 0 is max_threads.") \
  M(UInt64, max_memory_usage, 0, "The bytes that one query may hold; 0 leaves only the server's limit.") \
  M(Seconds, max_execution_time, 0, "Seconds after which a query fails, time in the queue included; 0 is never.") \
  M(Positive, max_block_size, 65536, "The most rows that a table is read in at a time.") \
  M(UInt64, max_query_size, 262144, "The bytes of a statement, without an insert's data; 0 is any number.") \
  M(UInt64, max_partitions_per_insert_block, 0, "The partitions that one insert may write to; 0 is any number.") \
  M(Bool, async_insert, false, "Whether small inserts into a table that arrive together are written as one part.") \
  M(UInt64, async_insert_max_data_size, 10 << 20, "The bytes of rows at which such a batch is written at once.") \
  M(UInt64, async_insert_busy_timeout_ms, 20, "How long such a batch stays open for more inserts.") \
  M(Bool, import_create_table, false, "Whether an insert of files creates its table, if that is missing.") \
  M(String, import_order_by, "", "The ORDER BY of such a table.") \
  M(String, import_partition_by, "", "The PARTITION BY of such a table.") \
  M(Bool, import_report, false, "Whether an insert of files answers with what it found and the rows it skipped.") \
  M(Bool, check_query_single_value_result, false, "Whether CHECK TABLE gives one verdict, and not one for each part.") \
  M(String, insert_deduplication_token, "", "An insert does nothing if its table has lately seen this text.") \
  M(UInt64, max_concurrent_queries_for_user, 0, "Queries that one user may have running or waiting; 0 is any number.") \
  M(UInt64, queue_max_wait_ms, 0, "How long a query may wait for a slot under max_concurrent_queries; 0 is forever.") \
  M(Zone, session_timezone, "", "The time zone of DateTime types that name none; empty is the server's.") \
  M(Bool, cast_keep_nullable, false, "Whether a CAST of a Nullable value is Nullable, whatever type it names.") \
  M(Bool, join_use_nulls, false, "Whether an outer join fills a missing side with NULLs, and not with defaults.") \
  M(String, join_default_strictness, "ALL", "What a JOIN is that says neither ALL nor ANY; empty refuses it.") \
  M(Bool, joined_subquery_requires_alias, true, "Whether a subquery or table function in a join must have an alias.") \
  M(Bool, enable_unaligned_array_join, false, "Whether ARRAY JOIN pads the shorter of its arrays with defaults.") \
  M(Bool, transform_null_in, false, "Whether IN takes NULL for a value like any other.") \
  M(Bool, enable_extended_results_for_datetime_functions, false, "Whether toStartOfX keeps Date32 and DateTime64.") \
  M(Bool, query_plan_enable_optimizations, true, "Whether plans are rewritten. Never changes an answer.") \
  M(SetMode, union_default_mode, "", "What a UNION without ALL or DISTINCT means: one of those, or empty for an error.") \
  M(SetMode, intersect_default_mode, "ALL", "The same for INTERSECT.") \
  M(SetMode, except_default_mode, "ALL", "The same for EXCEPT.") \
  M(Bool, group_by_use_nulls, false, "Whether keys that ROLLUP, CUBE or GROUPING SETS leave out are NULL.") \
  M(TotalsMode, totals_mode, "after_having_exclusive", "With before_having, WITH TOTALS counts what HAVING drops.") \
  M(Bool, enable_positional_arguments, true, "Whether a number in GROUP BY, ORDER BY or LIMIT BY names a column.") \
  M(Bool, prefer_column_name_to_alias, false, "Whether a name that is both a column and an alias means the column.") \
  M(Bool, use_with_fill_by_sorting_prefix, true, "Whether WITH FILL starts anew for each value of the keys before it.") \
  M(UInt64, max_recursive_cte_evaluation_depth, 1000, "The steps that a WITH RECURSIVE may take.") \
  M(UInt64, limit, 0, "The most rows of a SELECT's result, after its own LIMIT; 0 is any number.") \
  M(UInt64, offset, 0, "The rows to skip of a SELECT's result, after its own LIMIT.") \
  M(Bool, exact_rows_before_limit, false, "Whether a LIMIT reads on, so that JSON counts all the rows before it.") \
  M(Map, additional_table_filters, "{}", "Conditions on every read of these tables: {'table': 'x > 1'}.") \
  M(String, additional_result_filter, "", "A condition on the rows of a SELECT's result.") \
  M(UInt64, max_result_rows, 0, "The rows that a result may have; 0 is any number.") \
  M(UInt64, max_result_bytes, 0, "The bytes that a result may have, as columns in memory; 0 is any number.") \
  M(OverflowMode, result_overflow_mode, "throw", "What a larger result does: throw, or break after the block.") \
  M(UInt64, max_rows_to_read, 0, "The rows that a query may read from tables; 0 is any number.") \
  M(Bool, use_primary_key, true, "Whether indexes and min/max skip parts and granules. Never changes an answer.") \
  M(Bool, use_skip_indexes, true, "Whether skip indexes skip granules. Never changes an answer.") \
  M(Bool, final, false, "Whether every table whose engine has a FINAL is read with it.") \
  M(Bool, do_not_merge_across_partitions_select_final, false, "Whether FINAL folds rows only within a partition.") \
  M(Bool, optimize_on_insert, true, "Whether an insert folds its rows of equal keys, as a merge would.") \
  M(Bool, insert_null_as_default, true, "Whether INSERT SELECT puts the DEFAULT for a NULL that does not fit.") \
  M(Bool, insert_allow_materialized_columns, false, "Whether an insert may name MATERIALIZED columns.") \
  M(Bool, asterisk_include_materialized_columns, false, "Whether * stands for MATERIALIZED columns too.") \
  M(Bool, asterisk_include_alias_columns, false, "Whether * stands for ALIAS columns too.") \
  M(Bool, use_query_condition_cache, true, "Whether granules that a filter emptied before are skipped.") \
  M(UInt64, query_profiler_real_time_period_ns, 100000000, "Real time between samples of a stack; 0 is never.") \
  M(UInt64, query_profiler_cpu_time_period_ns, 100000000, "CPU time between samples of a stack; 0 is never.") \
  M(Bool, allow_introspection_functions, false, "Whether addressToSymbol, demangle and flameGraph may be called.") \
  M(Bool, aggregate_functions_null_for_empty, false, "Whether aggregates give NULL for no rows, as with OrNull.") \
  M(String, count_distinct_implementation, "uniqExact", "The aggregate function that count(DISTINCT x) stands for.") \
  M(Bool, empty_result_for_aggregation_by_empty_set, false, "Whether aggregating no rows without keys gives no row.") \
  M(Bool, kill_throw_if_noop, true, "Whether a KILL QUERY that finds nothing to kill fails.") \
  M(Bool, log_queries, true, "Whether the query is recorded in system.query_log.") \
  M(UInt64, log_queries_min_query_duration_ms, 0, "Faster queries stay out of system.query_log, unless they fail.") \
  M(String, log_comment, "", "Any text, for the column of this name in system.query_log.") \
  M(UInt64, http_response_buffer_size, 1048576, "The bytes of an answer held back, so that an error can get a status.") \
  M(Bool, http_wait_end_of_query, false, "Whether all of an answer is held back; wait_end_of_query in a URL sets it.") \
  M(Bool, enable_http_compression, true, "Whether an answer is compressed as the request's Accept-Encoding allows.") \
  M(UInt64, http_zlib_compression_level, 1, "The level of that compression, for any encoding; 1 is the fastest.") \
  M(BlockMethod, network_compression_method, "LZ4", "How compress=1 packs an answer: LZ4, LZ4HC, ZSTD or NONE.") \
  M(UInt64, network_zstd_compression_level, 1, "The level of ZSTD there.") \
  M(Bool, send_progress_in_http_headers, false, "Whether X-ClickHouse-Progress headers precede a slow answer.") \
  M(UInt64, http_headers_progress_interval_ms, 100, "The time between two of them.") \
  M(Positive, http_max_multipart_form_data_size, 64 << 20, "The bytes of a query's form, once decompressed.") \
  M(Bool, cancel_http_readonly_queries_on_client_close, true, "Whether a reading query stops when its client leaves.")
// clang-format on

namespace stoa {
/// How a value of each type of setting is stored.
namespace setting_storage {
using Bool = bool;
using UInt64 = stoa::UInt64;
using Positive = stoa::UInt64;
using Threads = stoa::UInt64;
using Seconds = double;
using Ratio = double;
using String = std::string;
using Zone = std::string;
using SetMode = std::string;
using TotalsMode = std::string;
using OverflowMode = std::string;
using BlockMethod = std::string;
using Map = std::string;
}  // namespace setting_storage

#define STOA_SETTING_FIELD(type, name, initial, help) setting_storage::type name = initial;

struct Settings {
  STOA_SETTINGS(STOA_SETTING_FIELD)
  /// Without the time zone: see Context::formatOptions().
  FormatOptions format;
};

/// A new value as the user wrote it.
struct SettingChange {
  std::string name;
  std::string value;
};
}  // namespace stoa
