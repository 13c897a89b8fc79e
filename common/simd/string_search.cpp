// Highway compiles the middle of this file once for each instruction set.
#include "common/simd/string_search.h"
#include <algorithm>
#include <array>
#include <bit>
#include "common/text/ascii.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd/string_search.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoa::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

bool matchesAt(const SubstringSearch& search, const char* start) {
  const std::string_view candidate(start, search.needle.size());
  return search.any_case ? equalsIgnoringCase(candidate, search.needle) : candidate == search.needle;
}

/// Tries the first `starts` positions of `text`, of which there are at least as many as `tag` has lanes.
template <class D>
HWY_INLINE size_t findWith(D tag, const SubstringSearch& search, const char* text, size_t starts) {
  const size_t lanes = hn::Lanes(tag);
  const auto case_bit = hn::Set(tag, search.any_case ? 0x20 : 0);
  const auto first = hn::Or(hn::Set(tag, search.needle[search.probes[0]]), case_bit);
  const auto second = hn::Or(hn::Set(tag, search.needle[search.probes[1]]), case_bit);
  const auto* firsts = reinterpret_cast<const UInt8*>(text) + search.probes[0];
  const auto* seconds = reinterpret_cast<const UInt8*>(text) + search.probes[1];
  for (size_t next = 0; next < starts; next += lanes) {
    const size_t at = std::min(next, starts - lanes);  // The last vector overlaps the one before it.
    const auto both = hn::And(hn::Eq(hn::Or(hn::LoadU(tag, firsts + at), case_bit), first),
                              hn::Eq(hn::Or(hn::LoadU(tag, seconds + at), case_bit), second));
    if (HWY_LIKELY(hn::AllFalse(tag, both))) continue;
    UInt64 candidates = 0;
    hn::StoreMaskBits(tag, both, reinterpret_cast<UInt8*>(&candidates));
    for (; candidates != 0; candidates &= candidates - 1) {
      const size_t start = at + std::countr_zero(candidates);
      if (matchesAt(search, text + start)) return start;
    }
  }
  return std::string_view::npos;
}

size_t findKernel(const SubstringSearch& search, const char* text, size_t starts) {
  const hn::CappedTag<UInt8, 64> wide;
  const hn::CappedTag<UInt8, 16> narrow;
  if (starts >= hn::Lanes(wide)) return findWith(wide, search, text, starts);
  if (starts >= hn::Lanes(narrow)) return findWith(narrow, search, text, starts);
  const char probe = static_cast<char>(search.needle[search.probes[0]] | 0x20);
  for (size_t start = 0; start < starts; ++start) {
    if ((text[start + search.probes[0]] | 0x20) == probe && matchesAt(search, text + start)) return start;
  }
  return std::string_view::npos;
}
}  // namespace
}  // namespace stoa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoa {
HWY_EXPORT(findKernel);

namespace {
/// A guess at how common each byte is in text and URLs. The first bytes of UTF-8 characters repeat most of all.
constexpr std::array<UInt8, 256> kCommonness = [] {
  std::array<UInt8, 256> commonness{};
  constexpr std::string_view kRarestFirst = "kvwybfg2=-_mp1%hud0cl.nsriato/e ";
  for (size_t rank = 0; rank < kRarestFirst.size(); ++rank) commonness[kRarestFirst[rank]] = rank + 1;
  std::fill(commonness.begin() + 0xC0, commonness.end(), UINT8_MAX);
  return commonness;
}();

/// The texts follow each other in memory, and their marks are 0.
void markRun(const SubstringSearch& search, std::span<const std::string_view> run, UInt8* marks) {
  const char* const run_end = run.back().data() + run.back().size();
  for (size_t row = 0; row < run.size(); ++row) {
    const char* from = run[row].data();
    const size_t found = search.find({from, run_end});
    if (found == std::string_view::npos) return;
    while (run[row].data() + run[row].size() <= from + found) ++row;
    marks[row] = from + found + search.needle.size() <= run[row].data() + run[row].size();
  }
}
}  // namespace

SubstringSearch::SubstringSearch(std::string_view needle, bool any_case) : needle(needle), any_case(any_case) {
  const auto commonness = [&](size_t at) { return kCommonness[static_cast<UInt8>(needle[at])]; };
  for (size_t at = 1; at < needle.size(); ++at) {
    if (commonness(at) < commonness(probes[0])) {
      probes[1] = probes[0];
      probes[0] = at;
    } else if (at == 1 || commonness(at) <= commonness(probes[1])) {
      probes[1] = at;
    }
  }
}

size_t SubstringSearch::find(std::string_view text) const {
  if (needle.empty()) return 0;
  if (text.size() < needle.size()) return std::string_view::npos;
  return HWY_DYNAMIC_DISPATCH(findKernel)(*this, text.data(), text.size() - needle.size() + 1);
}

void SubstringSearch::markContaining(std::span<const std::string_view> texts, UInt8* marks) const {
  std::fill_n(marks, texts.size(), needle.empty());
  if (needle.empty()) return;
  constexpr size_t kMaxRunTexts = 1024;  // So that the views are still in the cache when a match is looked up.
  for (size_t start = 0, end = 0; start < texts.size(); start = end) {
    const size_t limit = std::min(texts.size(), start + kMaxRunTexts);
    for (end = start + 1; end < limit && texts[end].data() == texts[end - 1].data() + texts[end - 1].size();) ++end;
    markRun(*this, texts.subspan(start, end - start), marks + start);
  }
}
}  // namespace stoa
#endif
