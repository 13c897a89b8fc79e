// A header has words where the rows below have values. Rows count as titles only if a header follows them.
#include "engine/formats/inference/table_layout.h"
#include <algorithm>
#include <array>
#include <map>
#include <set>
#include "common/text/scalar_parsing.h"
#include "common/time/time_zone.h"

namespace stoa {
namespace {
using Kind = Evidence::Kind;
using SampleRows = std::span<const SampleRow>;

constexpr size_t kMaxTitleRows = 50;
constexpr size_t kNotFound = std::string::npos;

Kind kindOf(std::string_view text) { return Evidence().observe(text, TimeZone::utc()); }

/// Many rows outweigh a long one, and any number of fields outweighs lines of prose.
size_t commonWidth(SampleRows rows) {
  std::map<size_t, size_t> counts;
  for (const SampleRow& row : rows) ++counts[row.fields.size()];
  const auto weight = [](const auto& entry) {
    return entry.second * (entry.first > 1 ? entry.second * entry.first : 3);
  };
  return std::ranges::max_element(counts, {}, weight)->first;
}

size_t distinctFields(const SampleRow& row) {
  std::set<std::string_view> distinct(row.fields.begin(), row.fields.end());
  distinct.erase("");
  return distinct.size();
}

bool followsBlankLine(SampleRows rows, size_t index) { return rows[index].text.begin() != rows[index - 1].text.end(); }

/// As in `country,2020,2021,2022`.
bool endsWithYears(const SampleRow& row) {
  size_t years = 0;
  for (Int32 next = 0, year = 0; years < row.fields.size(); ++years, next = year) {
    const std::string& field = row.fields[row.fields.size() - 1 - years];
    if (!parseNumber(field, year) || year < 1800 || year > 2100 || (years > 0 && year != next - 1)) break;
  }
  return years >= 2 && kindOf(row.fields[0]) != Kind::Number;
}

/// For a table in which nothing contrasts with a header: names are short, and do not come again in their columns.
bool isLikeNames(SampleRows rows) {
  constexpr size_t kLongestName = 100;
  const std::vector<std::string>& fields = rows[0].fields;
  for (size_t index = 0; index < fields.size(); ++index) {
    const std::string& field = fields[index];
    if (field.empty()) continue;
    const Kind kind = kindOf(field);
    if ((kind != Kind::Text && kind != Kind::Nothing) || field.size() > kLongestName) return false;
    if (field.find("://") != kNotFound || field.find('@', 1) != kNotFound) return false;
    if (field.find_first_not_of("0123456789+-.:/ ") == kNotFound) return false;
    const auto repeats = [&](const SampleRow& row) {
      return row.fields != fields && index < row.fields.size() && row.fields[index] == field;
    };
    if (std::ranges::any_of(rows, repeats)) return false;
  }
  return true;
}
}  // namespace

size_t usedWidth(const SampleRow& row) {
  size_t width = row.fields.size();
  while (width > 0 && row.fields[width - 1].empty()) --width;
  return width;
}

TableLayout::TableLayout(SampleRows rows, bool may_have_titles) {
  profile(rows);
  if (may_have_titles) first_ = typedColumns() > 0 ? findTypedHeader(rows) : findTextHeader(rows);
  const SampleRows table = rows.subspan(first_);
  has_header_ = first_ > 0 || contrastsWithValues(table[0]) || isLikeNames(table);
  if (has_header_ && table.size() > 2) {
    const Filling second = fillingOf(table[1]);
    has_second_header_ =
        second.values == 0 && (second.words > 1 || (second.words == 1 && width() > 2 && distinctFields(table[1]) == 1));
    const auto is_null = [](const std::string& field) { return kindOf(field) == Kind::Nothing; };
    has_doubtful_first_row_ =
        second.values == 0 && width() > 1 && (second.words > 0 || std::ranges::all_of(table[1].fields, is_null));
  }
  const auto regular = std::ranges::count_if(table, [&](const SampleRow& row) { return fits(row); });
  regularity_ = static_cast<double>(regular) / static_cast<double>(table.size());
}

size_t TableLayout::typedColumns() const { return kinds_.size() - std::ranges::count(kinds_, Kind::Text); }

void TableLayout::profile(SampleRows rows) {
  constexpr size_t kMaxProfiledRows = 40;
  const size_t width = commonWidth(rows);
  std::vector<const SampleRow*> body;
  for (const SampleRow& row : rows.subspan(1)) {
    if (row.fields.size() == width && !row.is_broken && row.fields != rows[0].fields) body.push_back(&row);
  }
  // The first of them may be headers too.
  body.erase(body.begin(), body.end() - static_cast<ptrdiff_t>(std::min((2 * body.size() + 1) / 3, kMaxProfiledRows)));
  for (size_t column = 0; column < width; ++column) {
    std::array<size_t, static_cast<size_t>(Kind::Text) + 1> counts{};
    for (const SampleRow* row : body) ++counts[static_cast<size_t>(kindOf(row->fields[column]))];
    const size_t filled = body.size() - std::exchange(counts[static_cast<size_t>(Kind::Nothing)], 0);
    const auto* most = std::ranges::max_element(counts);
    kinds_.push_back(filled > 0 && 5 * *most >= 4 * filled ? static_cast<Kind>(most - counts.data()) : Kind::Text);
  }
  used_width_ = body.empty() ? width : 0;
  for (const SampleRow& row : rows) {
    if (row.fields.size() == width) used_width_ = std::max(used_width_, usedWidth(row));
  }
}

TableLayout::Filling TableLayout::fillingOf(const SampleRow& row) const {
  Filling filling;
  for (size_t column = 0; column < std::min(row.fields.size(), width()); ++column) {
    const Kind kind = kinds_[column] == Kind::Text ? Kind::Nothing : kindOf(row.fields[column]);
    if (kind != Kind::Nothing) ++(kind == kinds_[column] ? filling.values : filling.words);
  }
  return filling;
}

bool TableLayout::fits(const SampleRow& row) const {
  return !row.is_broken && row.fields.size() >= used_width_ && usedWidth(row) <= width();
}

bool TableLayout::contrastsWithValues(const SampleRow& row) const {
  const auto [words, values] = fillingOf(row);
  if (values == 0) return words > 0;
  const size_t filled = row.fields.size() - std::ranges::count(row.fields, "");
  return distinctFields(row) == filled && (values <= 3 * words || endsWithYears(row));
}

/// The fullest row of words above the values; or, if blank lines part such rows, the fullest of the last group.
size_t TableLayout::findTypedHeader(SampleRows rows) const {
  std::optional<size_t> best;
  bool is_new_group = false;
  for (size_t index = 0; index < std::min(rows.size(), kMaxTitleRows); ++index) {
    is_new_group |= index > 0 && followsBlankLine(rows, index);
    const SampleRow& row = rows[index];
    if (!fits(row)) continue;
    const size_t distinct = distinctFields(row);
    const bool has_values = fillingOf(row).values > 0;
    if (has_values && best) break;
    if (!contrastsWithValues(row)) {
      if (has_values && 2 * distinct > used_width_) break;
    } else if (!best || distinct > distinctFields(rows[*best]) ||
               (is_new_group && distinct == distinctFields(rows[*best]))) {
      best = index;
      is_new_group = row.text.starts_with("# ");  // A comment gives way to an equal row.
    }
  }
  return best.value_or(0);
}

/// With only text to go by, a title must be set off by a blank line, or be prose that leaves most columns empty.
size_t TableLayout::findTextHeader(SampleRows rows) const {
  for (size_t index = 0; index + 1 < std::min(rows.size(), kMaxTitleRows); ++index) {
    if (!fits(rows[index]) || 2 * distinctFields(rows[index]) <= used_width_) continue;
    if (index == 0 || !isLikeNames(rows.subspan(index))) return 0;
    const SampleRow& above = rows[index - 1];
    const bool is_prose = 2 * usedWidth(above) <= used_width_ && (used_width_ > 2 || above.text.find(' ') != kNotFound);
    return followsBlankLine(rows, index) || is_prose ? index : 0;
  }
  return 0;
}
}  // namespace stoa
