// Matches the names that data gives its columns with an insert's columns.
#include "engine/formats/input/column_matcher.h"
#include <algorithm>
#include "common/suggest.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"

namespace stoa {
namespace {
std::string lowerCase(std::string_view name) {
  std::string lower(name);
  for (char& letter : lower) letter = toLowerAscii(letter);
  return lower;
}
}  // namespace

ColumnMatcher::ColumnMatcher(const Schema& columns) : columns_(columns) {
  for (size_t column = 0; column < columns.size(); ++column) {
    by_name_.emplace(columns[column].name, column);
    const auto [entry, is_new] = by_lower_case_.emplace(lowerCase(columns[column].name), column);
    if (!is_new) entry->second.reset();
  }
}

std::optional<size_t> ColumnMatcher::findExactly(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> ColumnMatcher::find(std::string_view name) const {
  if (const auto column = findExactly(name)) return column;
  const auto found = by_lower_case_.find(lowerCase(name));
  return found == by_lower_case_.end() ? std::nullopt : found->second;
}

std::vector<std::optional<size_t>> ColumnMatcher::matchAll(std::span<const std::string> names,
                                                           bool skip_unknown) const {
  std::vector<bool> named_exactly(columns_.size());
  for (const std::string& name : names) {
    if (const auto column = findExactly(name)) named_exactly[*column] = true;
  }
  std::vector<bool> taken(columns_.size());
  std::vector<std::optional<size_t>> matches;
  for (const std::string& name : names) {
    std::optional<size_t> column = find(name);
    if (column && named_exactly[*column] && name != columns_[*column].name) column.reset();
    if (!column && !skip_unknown) throw unknownColumn(name);
    if (column && taken[*column]) throw Error(ErrorCode::INCORRECT_DATA, "column {} comes twice", quoteExcerpt(name));
    if (column) taken[*column] = true;
    matches.push_back(column);
  }
  if (std::find(taken.begin(), taken.end(), true) == taken.end()) {
    throw Error(ErrorCode::INCORRECT_DATA, "none of its columns is in the table; the first is {}",
                quoteExcerpt(names.empty() ? "" : names[0]));
  }
  return matches;
}

Error ColumnMatcher::unknownColumn(std::string_view name) const {
  std::vector<std::string> names;
  names.reserve(columns_.size());
  for (const NamedType& column : columns_) names.push_back(column.name);
  return {ErrorCode::INCORRECT_DATA,
          "the table has no column {}{}. To leave such columns out, set input_format_skip_unknown_fields=1",
          quoteExcerpt(name), suggestNearest(name, names)};
}
}  // namespace stoa
