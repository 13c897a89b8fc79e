// The settings that decide how single values are spelled.
#pragma once
#include <string>

namespace stoa {
class TimeZone;

struct TextOptions {
  /// For DateTime types that name none. Null stands for UTC.
  const TimeZone* time_zone = nullptr;
  std::string tsv_null = "\\N";             ///< format_tsv_null_representation
  std::string csv_null = "\\N";             ///< format_csv_null_representation
  char csv_delimiter = ',';                 ///< format_csv_delimiter
  bool json_quote_64bit_integers = false;   ///< output_format_json_quote_64bit_integers
  bool json_quote_denormals = false;        ///< output_format_json_quote_denormals
  bool json_escape_forward_slashes = true;  ///< output_format_json_escape_forward_slashes
  bool json_quote_decimals = false;         ///< output_format_json_quote_decimals
  bool decimal_trailing_zeros = false;      ///< output_format_decimal_trailing_zeros

  enum class DateTimeOutput : unsigned char { Simple, Iso, UnixTimestamp };
  DateTimeOutput date_time_output = DateTimeOutput::Simple;  ///< date_time_output_format

  enum class DateTimeInput : unsigned char { Basic, BestEffort, BestEffortUs };
  DateTimeInput date_time_input = DateTimeInput::Basic;  ///< date_time_input_format
};
}  // namespace stoa
