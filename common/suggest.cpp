#include "common/suggest.h"
#include <algorithm>
#include <numeric>
#include <vector>
#include "common/text/ascii.h"

namespace stoa {
namespace {
constexpr size_t kLongestName = 256;

/// Edits between two names, where case is free and swapping neighbours is one edit.
size_t editDistance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) { return toLowerAscii(a[i - 1]) == toLowerAscii(b[j - 1]); };
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}
}  // namespace

std::string suggestNearest(std::string_view name, std::span<const std::string> candidates) {
  if (name.size() > kLongestName) return {};
  const std::string* nearest = nullptr;
  size_t fewest = (name.size() + 2) / 3 + 1;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > kLongestName) continue;
    if (const size_t edits = editDistance(name, candidate); edits < fewest) {
      fewest = edits;
      nearest = &candidate;
    }
  }
  return nearest ? ". Maybe you meant '" + *nearest + "'" : "";
}
}  // namespace stoa
