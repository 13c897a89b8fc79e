#include "engine/context/setting_table.h"
#include <algorithm>
#include "common/error.h"
#include "common/suggest.h"
#include "common/text/escaping.h"

// The settings that live in FormatOptions, which gives their defaults.
// clang-format off
#define STOA_FORMAT_SETTINGS(M) \
  M(String, format_tsv_null_representation, text.tsv_null, "How TabSeparated spells NULL.") \
  M(String, format_csv_null_representation, text.csv_null, "How CSV spells NULL.") \
  M(Char, format_csv_delimiter, text.csv_delimiter, "What separates the fields of CSV.") \
  M(Bool, input_format_skip_unknown_fields, input.skip_unknown_fields, "Whether inserts skip columns the table lacks.") \
  M(Bool, input_format_csv_detect_header, input.csv_detect_header, "Whether CSV may start with column names.") \
  M(Bool, input_format_tsv_detect_header, input.tsv_detect_header, "Whether TabSeparated may start with them.") \
  M(Bool, input_format_null_as_default, input.null_as_default, "Whether a NULL that does not fit is the DEFAULT.") \
  M(UInt64, input_format_allow_errors_num, input.max_bad_rows, "How many bad rows of text may be skipped.") \
  M(Bool, input_format_detect_dialect, input.hints.detect, "Whether an INSERT finds out how its text is written.") \
  M(String, input_format_compression, input.hints.compression, "Such as gzip, br or none; empty detects it.") \
  M(String, input_format_encoding, input.hints.encoding, "Such as UTF-8 or Windows-1250; empty detects it.") \
  M(String, input_format_separator, input.hints.separator, "The character between fields; empty detects it.") \
  M(String, input_format_quote, input.hints.quote, "The character around fields, or none; empty detects it.") \
  M(String, input_format_decimal_separator, input.hints.decimal_separator, "A point or a comma; empty detects it.") \
  M(String, input_format_date_order, input.hints.date_order, "dmy or mdy, for 03/04/2024; empty detects it.") \
  M(String, input_format_header, input.hints.header, "yes or no: whether a row names the columns; empty detects it.") \
  M(String, input_format_title_rows, input.hints.title_rows, "The lines above the table; empty detects them.") \
  M(String, schema_inference_hints, input.hints.types, "Types that are not to be inferred: 'zip String, n UInt8'.") \
  M(AutoBool, schema_inference_make_columns_nullable, input.hints.all_nullable, "Also those that have no NULL.") \
  M(UInt64, min_chunk_bytes_for_parallel_parsing, input.piece_bytes, "How much text a worker parses at a time.") \
  M(UInt64, max_decompression_ratio, input.max_decompression_ratio, "How many times input may expand; 0 is any.") \
  M(UInt64, max_decompressed_bytes_at_any_ratio, input.bytes_at_any_ratio, "Up to this size, that is not checked.") \
  M(DateTimeInputFormat, date_time_input_format, text.date_time_input, "basic, best_effort or best_effort_us.") \
  M(DateTimeOutputFormat, date_time_output_format, text.date_time_output, "simple, iso or unix_timestamp.") \
  M(Bool, output_format_json_quote_64bit_integers, text.json_quote_64bit_integers, "Whether JSON has them as strings.") \
  M(Bool, output_format_json_quote_denormals, text.json_quote_denormals, "Whether JSON has \"nan\" and \"inf\" for null.") \
  M(Bool, output_format_json_quote_decimals, text.json_quote_decimals, "Whether JSON has Decimals as strings.") \
  M(Bool, output_format_decimal_trailing_zeros, text.decimal_trailing_zeros, "Whether 1.5 is 1.50 at a scale of 2.") \
  M(Bool, output_format_json_escape_forward_slashes, text.json_escape_forward_slashes, "Whether JSON has \\/ for /.") \
  M(Bool, output_format_json_validate_utf8, json_validate_utf8, "Whether JSONEachRow replaces bytes that are not UTF-8.") \
  M(Bool, output_format_tsv_crlf_end_of_line, tsv_crlf, "Whether TabSeparated ends rows with CR LF.") \
  M(Bool, output_format_csv_crlf_end_of_line, csv_crlf, "Whether CSV ends rows with CR LF.") \
  M(Bool, output_format_write_statistics, write_statistics, "Whether JSON reports time, rows and bytes.") \
  M(String, output_format_arrow_compression_method, columnar.arrow_compression, "lz4_frame, zstd or none.") \
  M(Bool, output_format_arrow_string_as_string, columnar.arrow_string_as_string, "Whether String is utf8, not binary.") \
  M(Bool, output_format_arrow_low_cardinality_as_dictionary, columnar.arrow_dictionaries, "Whether it stays coded.") \
  M(String, output_format_parquet_compression_method, columnar.parquet_compression, "zstd, snappy, lz4, gzip, brotli, none.") \
  M(Bool, output_format_parquet_string_as_string, columnar.parquet_string_as_string, "Whether String is marked as text.") \
  M(Positive, output_format_parquet_row_group_size, columnar.parquet_row_group_rows, "The most rows of a row group.") \
  M(Bool, input_format_parquet_filter_push_down, columnar.parquet_filter_push_down, "Whether statistics skip row groups.") \
  M(AutoBool, output_format_pretty_color, pretty.color, "Whether Pretty uses a terminal's bold and colours.") \
  M(Bool, output_format_pretty_pass_escapes, pretty.pass_escapes, "Whether escape sequences in values stay raw.") \
  M(Bool, output_format_pretty_row_numbers, pretty.row_numbers, "Whether Pretty numbers its rows.") \
  M(UInt64, output_format_pretty_max_rows, pretty.max_rows, "The most rows that Pretty and Vertical show.") \
  M(UInt64, output_format_pretty_max_value_width, pretty.max_value_width, "Pretty cuts values that are wider.") \
  M(UInt64, output_format_pretty_max_column_pad_width, pretty.max_column_pad_width, "Pretty pads no column wider.")
// clang-format on

namespace stoa {
namespace {
/// ClickHouse's settings that only tune speed. One that can change a result must never be listed here.
// clang-format off
constexpr std::string_view kWithoutEffect[] = {
    "lightweight_deletes_sync", "mutations_sync",
    "compile_aggregate_expressions", "compile_expressions",
    "enable_filesystem_cache", "group_by_two_level_threshold",
    "group_by_two_level_threshold_bytes", "input_format_parallel_parsing",
    "local_filesystem_read_method", "max_bytes_before_external_group_by", "max_bytes_before_external_sort",
    "max_bytes_ratio_before_external_group_by", "max_bytes_ratio_before_external_sort", "max_compress_block_size",
    "max_final_threads", "max_insert_block_size", "max_parsing_threads", "max_read_buffer_size",
    "min_compress_block_size", "min_insert_block_size_bytes", "min_insert_block_size_rows",
    "optimize_aggregation_in_order", "optimize_move_to_prewhere", "optimize_read_in_order",
    "optimize_trivial_count_query", "optimize_trivial_insert_select", "optimize_use_implicit_projections",
    "optimize_use_projections", "output_format_parallel_formatting", "preferred_block_size_bytes", "priority",
    "query_plan_optimize_lazy_materialization", "use_query_cache", "use_uncompressed_cache",
    "wait_for_async_insert",
    "join_algorithm", "max_bytes_in_join", "grace_hash_join_initial_buckets",
    "max_joined_block_size_rows", "query_plan_join_swap_table", "distributed_aggregation_memory_efficient",
    "aggregation_memory_efficient_merge_threads", "enable_optimize_predicate_expression", "load_balancing",
    "max_parallel_replicas", "enable_parallel_replicas", "allow_experimental_parallel_reading_from_replicas",
    "prefer_localhost_replica", "use_hedged_requests", "optimize_skip_unused_shards", "max_streams_to_max_threads_ratio",
    "merge_tree_min_rows_for_concurrent_read", "merge_tree_min_bytes_for_concurrent_read", "min_bytes_to_use_direct_io",
    "optimize_distinct_in_order", "optimize_move_to_prewhere_if_final", "optimize_functions_to_subcolumns",
    "query_cache_ttl", "read_in_order_two_level_merge_threshold", "min_count_to_compile_expression",
    "select_sequential_consistency", "timeout_before_checking_execution_speed", "max_untracked_memory",
    "distributed_product_mode", "optimize_trivial_approximate_count_query", "optimize_arithmetic_operations_in_aggregate_functions",
    "optimize_injective_functions_in_group_by", "optimize_group_by_function_keys", "optimize_rewrite_sum_if_to_count_if",
    "optimize_syntax_fuse_functions", "query_plan_filter_push_down", "allow_push_predicate_when_subquery_contains_with",
    "alter_sync", "replication_alter_partitions_sync", "database_atomic_wait_for_drop_and_detach_synchronously",
    "parallel_view_processing", "use_skip_indexes_if_final", "allow_suspicious_low_cardinality_types",
    "allow_experimental_window_functions", "allow_experimental_correlated_subqueries", "enable_materialized_cte"};
// clang-format on

/// ClickHouse's settings that change results, and of which Stoa has only the default, 1.
constexpr std::string_view kAlwaysOn[] = {"enable_analyzer", "allow_experimental_analyzer",
                                          "enable_global_with_statement", "force_grouping_standard_compatibility"};

void requireOn(Settings& /*settings*/, std::string_view text) {
  if (text == "1" || text == "true") return;
  throw Error(ErrorCode::NOT_IMPLEMENTED, "This setting is implemented only with the value 1, not {}",
              quoteExcerpt(text));
}

std::vector<SettingRow<Settings>> makeRows() {
#define STOA_OWN_ROW(type, name, initial, help) STOA_SETTING_ROW(Settings, type, name, name, help)
#define STOA_FORMAT_ROW(type, name, member, help) STOA_SETTING_ROW(Settings, type, name, format.member, help)
  std::vector<SettingRow<Settings>> rows{STOA_SETTINGS(STOA_OWN_ROW) STOA_FORMAT_SETTINGS(STOA_FORMAT_ROW)};
#undef STOA_OWN_ROW
#undef STOA_FORMAT_ROW
  for (const std::string_view name : kWithoutEffect) {
    rows.push_back({name, "String", "Accepted for ClickHouse's sake. Has no effect.",
                    [](Settings&, std::string_view) {}, [](const Settings&) { return std::string(); }});
  }
  for (const std::string_view name : kAlwaysOn) {
    rows.push_back({name, "Bool", "Accepted for ClickHouse's sake. Always 1.", requireOn,
                    [](const Settings&) { return std::string("1"); }});
  }
  std::sort(rows.begin(), rows.end(), [](const auto& left, const auto& right) { return left.name < right.name; });
  return rows;
}
}  // namespace

std::span<const SettingRow<Settings>> settingRows() {
  static const std::vector<SettingRow<Settings>> rows = makeRows();
  return rows;
}

const SettingRow<Settings>* findSetting(std::string_view name) {
  const auto rows = settingRows();
  const auto found = std::partition_point(rows.begin(), rows.end(), [&](const auto& row) { return row.name < name; });
  return found != rows.end() && found->name == name ? &*found : nullptr;
}

const SettingRow<Settings>& requireSetting(std::string_view name, std::span<const std::string> other_names) {
  if (const SettingRow<Settings>* row = findSetting(name)) return *row;
  std::vector<std::string> names(other_names.begin(), other_names.end());
  for (const auto& row : settingRows()) names.emplace_back(row.name);
  throw Error(ErrorCode::UNKNOWN_SETTING, "Unknown setting {}{}", quoteExcerpt(name), suggestNearest(name, names));
}

bool isReadOnly(const SettingRow<Settings>& row, const Settings& settings) {
  // ClickHouse's drivers send these two to every server, as the URL's wait_end_of_query and buffer_size.
  if (row.name == "http_wait_end_of_query" || row.name == "http_response_buffer_size") return false;
  return settings.readonly == 1 || (settings.readonly != 0 && row.name == "readonly");
}
}  // namespace stoa
