#include "engine/access/setting_constraints.h"
#include "common/error.h"
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "engine/context/setting_table.h"

namespace stoa {
namespace {
using Row = SettingRow<Settings>;

bool isLimit(const Row& row) { return row.name.starts_with("max_") || row.name.starts_with("http_max_"); }
bool isUnlimited(const Row& row, std::string_view value) { return (value == "0" || value == "-0") && isLimit(row); }
bool isLimitWithoutEffect(const Row& row) { return isLimit(row) && row.type == "String"; }

/// Of a value as its row prints it.
Float64 magnitude(const Row& row, std::string_view value) {
  if (isUnlimited(row, value)) return std::numeric_limits<Float64>::infinity();
  Float64 number = 0;
  if (parseNumber(value, number)) return number;
  throw Error(ErrorCode::BAD_ARGUMENTS, "Setting {} is no number, so it can have no min or max", row.name);
}

std::string readBound(const Row& row, std::string_view text) {
  Settings settings;
  row.set(settings, text);
  std::string value = row.get(settings);
  magnitude(row, value);
  return value;
}

void requireWithin(const Row& row, const SettingConstraints::Bounds& bounds, std::string_view value) {
  if (bounds.min && magnitude(row, value) < magnitude(row, *bounds.min)) {
    throw Error(ErrorCode::SETTING_CONSTRAINT_VIOLATION, "Setting {} shouldn't be less than {}", row.name, *bounds.min);
  }
  if (bounds.max && magnitude(row, value) > magnitude(row, *bounds.max)) {
    throw Error(ErrorCode::SETTING_CONSTRAINT_VIOLATION, "Setting {} shouldn't be greater than {}{}", row.name,
                *bounds.max, isUnlimited(row, value) ? ", and 0 is no limit" : "");
  }
}
}  // namespace

bool isConstraint(const SettingChange& entry) {
  return std::string_view(entry.name).substr(0, entry.name.find('.')) == kConstraintsKey;
}

void SettingConstraints::add(const SettingChange& entry) {
  if (entry.name == kConstraintsKey && entry.value.empty()) return;
  const std::string_view path = std::string_view(entry.name).substr(entry.name.find('.') + 1);
  const size_t dot = path.find('.');
  const std::string_view kind = dot == std::string_view::npos ? "" : path.substr(dot + 1);
  const bool fixes = kind == "readonly" || kind == "const";
  if (!fixes && kind != "min" && kind != "max") {
    throw Error(ErrorCode::BAD_ARGUMENTS, "A constraint is a setting's <min>, <max> or <readonly/>, not {}",
                quoteExcerpt(entry.name));
  }
  const Row& row = requireSetting(path.substr(0, dot));
  if (isLimitWithoutEffect(row)) return;
  Bounds& bounds = bounds_[std::string(row.name)];
  if (fixes) {
    bounds.is_fixed = entry.value.empty() || setting_types::parseBool(entry.name, entry.value);
  } else if (kind == "max") {
    bounds.max = readBound(row, entry.value);
  } else if (std::string min = readBound(row, entry.value); !isUnlimited(row, min)) {
    bounds.min = std::move(min);
  }
}

void SettingConstraints::holdLimit(const Row& row, const Settings& settings) {
  if (!isLimit(row) || isLimitWithoutEffect(row) || isUnlimited(row, row.get(settings))) return;
  Bounds& bounds = bounds_[std::string(row.name)];
  if (!bounds.max) bounds.max = row.get(settings);
}

void SettingConstraints::settle(Settings& settings) {
  // `break` would be a way round: it passes on the whole of the block that reaches the limit.
  if (find("max_result_bytes")) bounds_["result_overflow_mode"].is_fixed = true;
  // A statement and a form are held before there is a query to charge for them.
  if (const Bounds* memory = find("max_memory_usage"); memory && memory->max) {
    for (const char* name : {"max_query_size", "http_max_multipart_form_data_size"})
      holdLimit(requireSetting(name), settings);
  }
  for (const auto& [name, bounds] : bounds_) {
    const Row& row = requireSetting(name);
    if (bounds.max && isUnlimited(row, row.get(settings))) row.set(settings, *bounds.max);
    requireWithin(row, bounds, row.get(settings));
  }
}

void SettingConstraints::check(const Row& row, const Settings& before, const Settings& after) const {
  const Bounds* bounds = find(row.name);
  if (!bounds) return;
  if (bounds->is_fixed && row.get(before) != row.get(after)) {
    throw Error(ErrorCode::SETTING_CONSTRAINT_VIOLATION, "Setting {} should not be changed", row.name);
  }
  requireWithin(row, *bounds, row.get(after));
}

const SettingConstraints::Bounds* SettingConstraints::find(std::string_view name) const {
  const auto found = bounds_.find(name);
  return found == bounds_.end() ? nullptr : &found->second;
}
}  // namespace stoa
