#include "engine/catalog/table_settings.h"

#include <charconv>
#include "common/suggest.h"
#include "sql/parser.h"

namespace stoa {
namespace {
enum class Kind : UInt8 { Number, Positive, Flag, Fraction, Any };

struct TableSetting {
  std::string_view name;
  Kind kind;
  /// Null for those that only tune ClickHouse's storage: they are accepted, and have no effect.
  UInt64 TableSettings::* field = nullptr;
  double TableSettings::* fraction_field = nullptr;
};

constexpr TableSetting kTableSettings[] = {
    {"max_parts_in_total", Kind::Number, &TableSettings::max_parts_in_total},
    {"non_replicated_deduplication_window", Kind::Number, &TableSettings::non_replicated_deduplication_window},
    {"parts_to_delay_insert", Kind::Number, &TableSettings::parts_to_delay_insert},
    {"parts_to_throw_insert", Kind::Number, &TableSettings::parts_to_throw_insert},
    {"merge_with_ttl_timeout", Kind::Positive, &TableSettings::merge_with_ttl_timeout},
    {"allow_nullable_key", Kind::Flag, &TableSettings::allow_nullable_key},
    {"allow_floating_point_partition_key", Kind::Flag, &TableSettings::allow_floating_point_partition_key},
    {"allow_experimental_replacing_merge_with_cleanup", Kind::Flag,
     &TableSettings::allow_experimental_replacing_merge_with_cleanup},
    {"storage_budget_bytes", Kind::Number, &TableSettings::storage_budget_bytes},
    {"target_disk_utilization", Kind::Fraction, nullptr, &TableSettings::target_disk_utilization},
    {"allow_suspicious_indices", Kind::Flag},
    {"auto_statistics_types", Kind::Any},
    {"default_compression_codec", Kind::Any},
    {"fsync_after_insert", Kind::Flag},
    {"fsync_part_directory", Kind::Flag},
    {"index_granularity", Kind::Positive},
    {"index_granularity_bytes", Kind::Number},
    {"max_compress_block_size", Kind::Number},
    {"min_bytes_for_wide_part", Kind::Number},
    {"min_compress_block_size", Kind::Number},
    {"min_rows_for_wide_part", Kind::Number},
    {"enable_mixed_granularity_parts", Kind::Flag},
    {"max_bytes_to_merge_at_max_space_in_pool", Kind::Number},
    {"max_suspicious_broken_parts", Kind::Number},
    {"ttl_only_drop_parts", Kind::Flag},
    {"old_parts_lifetime", Kind::Number},
    {"ratio_of_defaults_for_sparse_serialization", Kind::Any},
};

const TableSetting& findSetting(std::string_view name) {
  std::vector<std::string> names;
  for (const TableSetting& setting : kTableSettings) {
    if (setting.name == name) return setting;
    names.emplace_back(setting.name);
  }
  throw Error(ErrorCode::UNKNOWN_SETTING, "Unknown setting '{}' for a MergeTree table{}", name,
              suggestNearest(name, names));
}

UInt64 readNumber(const TableSetting& setting, const std::string& text) {
  const Value value = parseExpression(text)->value;
  if (value.kind() == Value::Kind::Unsigned) return value.as<UInt64>();
  ErrorCode code = ErrorCode::CANNOT_CONVERT_TYPE;
  if (value.kind() == Value::Kind::String) {
    const std::string& digits = value.string();
    if (setting.kind == Kind::Flag && (digits == "true" || digits == "false")) return digits == "true" ? 1 : 0;
    UInt64 number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error == std::errc() && end == digits.data() + digits.size()) return number;
    code = ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED;
  }
  throw Error(code, "The table setting {} takes a whole number that is not negative, not {}", setting.name, text);
}

double readFraction(const TableSetting& setting, const std::string& text) {
  const Value value = parseExpression(text)->value;
  if (value.isNumber() && value >= Value(0) && value <= Value(1)) return value.as<double>();
  throw Error(ErrorCode::BAD_ARGUMENTS, "The table setting {} takes a number from 0 to 1, not {}", setting.name, text);
}
}  // namespace

TableSettings readTableSettings(const TableDefinition& definition) {
  TableSettings settings;
  for (const auto& [name, text] : definition.settings) {
    const TableSetting& setting = findSetting(name);
    if (setting.kind == Kind::Fraction) settings.*setting.fraction_field = readFraction(setting, text);
    if (setting.kind == Kind::Any || setting.kind == Kind::Fraction) continue;
    const UInt64 number = readNumber(setting, text);
    if (setting.kind == Kind::Positive && number == 0) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "The table setting {} must be greater than 0", name);
    }
    if (setting.field) settings.*setting.field = number;
  }
  return settings;
}
}  // namespace stoa
