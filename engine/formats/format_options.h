// The settings that input and output formats obey. Each field names its setting.
#pragma once
#include <cstdint>
#include <string>
#include "common/text/text_options.h"

namespace stoa {
struct PrettyOptions {
  bool color = false;                   ///< output_format_pretty_color: 0, 1, or auto, which is off
  bool row_numbers = true;              ///< output_format_pretty_row_numbers
  bool pass_escapes = true;             ///< output_format_pretty_pass_escapes
  uint64_t max_rows = 1000;             ///< output_format_pretty_max_rows; Vertical obeys it too
  uint64_t max_value_width = 10000;     ///< output_format_pretty_max_value_width
  uint64_t max_column_pad_width = 250;  ///< output_format_pretty_max_column_pad_width
};

/// What a user says about how files are written. An empty text leaves it to be found out.
struct DialectHints {
  bool detect = false;            ///< input_format_detect_dialect
  std::string compression;        ///< input_format_compression
  std::string encoding;           ///< input_format_encoding
  std::string separator;          ///< input_format_separator
  std::string quote;              ///< input_format_quote
  std::string decimal_separator;  ///< input_format_decimal_separator
  std::string date_order;         ///< input_format_date_order
  std::string header;             ///< input_format_header
  std::string title_rows;         ///< input_format_title_rows
  std::string types;              ///< schema_inference_hints
  bool all_nullable = false;      ///< schema_inference_make_columns_nullable
};

struct InputOptions {
  DialectHints hints;
  uint64_t max_bad_rows = 0;        ///< input_format_allow_errors_num
  bool skip_unknown_fields = true;  ///< input_format_skip_unknown_fields
  bool csv_detect_header = true;    ///< input_format_csv_detect_header
  bool tsv_detect_header = true;    ///< input_format_tsv_detect_header
  bool null_as_default = true;      ///< input_format_null_as_default
  uint64_t piece_bytes = 4 << 20;   ///< min_chunk_bytes_for_parallel_parsing

  uint64_t max_decompression_ratio = 1000;          ///< max_decompression_ratio
  uint64_t bytes_at_any_ratio = uint64_t{4} << 30;  ///< max_decompressed_bytes_at_any_ratio
};

struct ColumnarOptions {
  std::string arrow_compression = "lz4_frame";  ///< output_format_arrow_compression_method
  bool arrow_string_as_string = true;           ///< output_format_arrow_string_as_string
  bool arrow_dictionaries = false;              ///< output_format_arrow_low_cardinality_as_dictionary
  std::string parquet_compression = "zstd";     ///< output_format_parquet_compression_method
  bool parquet_string_as_string = true;         ///< output_format_parquet_string_as_string
  uint64_t parquet_row_group_rows = 1000000;    ///< output_format_parquet_row_group_size
  bool parquet_filter_push_down = true;         ///< input_format_parquet_filter_push_down
};

struct FormatOptions {
  /// Not a setting but a parameter of an HTTP request. Chooses the layout of Native output.
  uint64_t client_protocol_version = 0;
  ColumnarOptions columnar;
  InputOptions input;
  TextOptions text;
  PrettyOptions pretty;
  bool tsv_crlf = false;            ///< output_format_tsv_crlf_end_of_line
  bool csv_crlf = false;            ///< output_format_csv_crlf_end_of_line
  bool json_validate_utf8 = false;  ///< output_format_json_validate_utf8; JSON and JSONCompact always do
  bool write_statistics = true;     ///< output_format_write_statistics
};
}  // namespace stoa
