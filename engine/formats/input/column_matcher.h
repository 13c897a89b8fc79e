// Matches the names that data gives its columns with an insert's columns.
#pragma once
#include <optional>
#include <unordered_map>
#include "common/types/data_type.h"

namespace stoa {
/// A name matches the column spelled the same, else the only one that differs from it in case alone.
class ColumnMatcher {
 public:
  /// `columns` must outlive the matcher.
  explicit ColumnMatcher(const Schema& columns);

  std::optional<size_t> findExactly(std::string_view name) const;
  std::optional<size_t> find(std::string_view name) const;
  /// The column of each name. Throws if two share one, if none has one, or, unless `skip_unknown`, if any has none.
  std::vector<std::optional<size_t>> matchAll(std::span<const std::string> names, bool skip_unknown) const;

  Error unknownColumn(std::string_view name) const;

 private:
  const Schema& columns_;
  std::unordered_map<std::string_view, size_t> by_name_;
  /// Nothing where several columns have the key.
  std::unordered_map<std::string, std::optional<size_t>> by_lower_case_;
};
}  // namespace stoa
