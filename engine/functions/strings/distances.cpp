// How alike two strings are.
#include <bitset>
#include <cmath>
#include <numeric>
#include "common/scheduler/task_group.h"
#include "common/text/ascii.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/text_binders.h"

namespace stoa {
namespace {
using Text = std::string_view;
/// Bytes or characters, each as one number.
using Symbols = std::u32string;

Symbols symbolsOf(Units units, Text text) {
  constexpr size_t kMaxBytes = 65536;  // The work is quadratic.
  if (text.size() > kMaxBytes) {
    throw Error(ErrorCode::TOO_LARGE_STRING_SIZE, "Only strings of up to {} bytes can be compared for likeness, not {}",
                kMaxBytes, text.size());
  }
  Symbols symbols;
  for (const char byte : text) {
    if (!units.utf8 || symbols.empty() || !isContinuationByte(byte)) symbols += U'\0';
    symbols.back() = symbols.back() << 8 | static_cast<UInt8>(byte);
  }
  return symbols;
}

template <class Result>
Signature comparing(Units units, Result (*measure)(const Symbols&, const Symbols&)) {
  return vectorize([=](Text left, Text right) { return measure(symbolsOf(units, left), symbolsOf(units, right)); });
}

Float64 ratio(size_t part, size_t whole) {
  return whole == 0 ? 0 : static_cast<Float64>(part) / static_cast<Float64>(whole);
}

UInt64 countEdits(const Symbols& left, const Symbols& right, bool with_swaps) {
  std::vector<UInt32> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<UInt32> previous = row;
  std::vector<UInt32> before_previous = row;
  for (size_t i = 0; i < left.size(); ++i) {
    if (i % 64 == 0) checkCancelled();
    before_previous.swap(previous);
    previous.swap(row);
    row[0] = i + 1;
    for (size_t j = 0; j < right.size(); ++j) {
      row[j + 1] = std::min(std::min(row[j], previous[j + 1]) + 1, previous[j] + (left[i] != right[j]));
      if (with_swaps && i > 0 && j > 0 && left[i] == right[j - 1] && left[i - 1] == right[j])
        row[j + 1] = std::min(row[j + 1], before_previous[j - 1] + 1);
    }
  }
  return row.back();
}

UInt64 levenshtein(const Symbols& left, const Symbols& right) { return countEdits(left, right, false); }
UInt64 damerauLevenshtein(const Symbols& left, const Symbols& right) { return countEdits(left, right, true); }
Float64 levenshteinRatio(const Symbols& left, const Symbols& right) {
  return 1 - ratio(levenshtein(left, right), std::max(left.size(), right.size()));
}

UInt64 hamming(Text left, Text right) noexcept {
  UInt64 distance = std::max(left.size(), right.size());
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) distance -= left[i] == right[i];
  return distance;
}

/// Of two sorted ranges.
size_t countShared(const auto& left, const auto& right) {
  std::remove_cvref_t<decltype(left)> shared;
  std::ranges::set_intersection(left, right, std::back_inserter(shared));
  return shared.size();
}

Float64 jaccard(const Symbols& left, const Symbols& right) {
  Symbols sets[] = {left, right};
  for (Symbols& set : sets) {
    std::ranges::sort(set);
    set.erase(std::unique(set.begin(), set.end()), set.end());
  }
  const size_t shared = countShared(sets[0], sets[1]);
  return ratio(shared, sets[0].size() + sets[1].size() - shared);
}

Float64 jaro(const Symbols& left, const Symbols& right) {
  const size_t reach = std::max<size_t>(std::max(left.size(), right.size()) / 2, 1) - 1;
  std::vector<bool> taken(right.size());
  Symbols matched;
  for (size_t i = 0; i < left.size(); ++i) {
    if (i % 64 == 0) checkCancelled();
    for (size_t j = i - std::min(i, reach); j < std::min(i + reach + 1, right.size()); ++j) {
      if (taken[j] || left[i] != right[j]) continue;
      taken[j] = true;
      matched += left[i];
      break;
    }
  }
  size_t out_of_order = 0;
  for (size_t i = 0, j = 0; j < right.size(); ++j) out_of_order += taken[j] && matched[i++] != right[j];
  const size_t count = matched.size();
  return 1.0 / 3 *
         (ratio(count, left.size()) + ratio(count, right.size()) + ratio(2 * count - out_of_order, 2 * count));
}

Float64 jaroWinkler(const Symbols& left, const Symbols& right) {
  const Float64 score = jaro(left, right);
  const auto prefix = std::min<ptrdiff_t>(std::ranges::mismatch(left, right).in1 - left.begin(), 4);
  return score > 0.7 ? score + static_cast<Float64>(prefix) * 0.1 * (1 - score) : score;
}

/// Sorted. They are 4 bytes or 3 characters long.
std::vector<Text> ngramsOf(Units units, Text text) {
  const size_t length = units.utf8 ? 3 : 4;
  std::vector<Text> ngrams;
  for (size_t left = symbolsOf(units, text).size(); left >= length; --left, text = units.withoutPrefix(text, 1))
    ngrams.push_back(units.prefix(text, length));
  std::ranges::sort(ngrams);
  return ngrams;
}

std::function<FunctionBinder(Units)> comparingNgrams(bool symmetric) {
  return [symmetric](Units units) -> FunctionBinder {
    return vectorize([=](Text text, Text needle) -> Float32 {
      constexpr size_t kMaxBytes = 32768;  // As in ClickHouse, longer strings are like no others.
      if (std::max(text.size(), needle.size()) > kMaxBytes) return symmetric ? 1 : 0;
      const std::vector<Text> given = ngramsOf(units, text);
      const std::vector<Text> wanted = ngramsOf(units, needle);
      const size_t shared = countShared(given, wanted);
      const size_t both = given.size() + wanted.size();
      return symmetric ? static_cast<Float32>(ratio(both - 2 * shared, both))
                       : 1 - static_cast<Float32>(ratio(wanted.size() - shared, wanted.size()));
    });
  };
}

void soundex(Text text, std::string& out) {
  constexpr Text kSoundOfLetter = "01230120022455012623010202";
  constexpr size_t kLength = 4;
  char previous = 0;
  for (const char byte : text) {
    if (!isAsciiLetter(byte)) continue;
    const char sound = kSoundOfLetter[toUpperAscii(byte) - 'A'];
    if (out.empty()) {
      out += toUpperAscii(byte);
    } else if (sound != '0' && sound != previous && out.size() < kLength) {
      out += sound;
    }
    previous = sound;
  }
  out.resize(kLength, '0');
}

UInt16 countDistinctBytes(Text text) noexcept {
  std::bitset<256> seen;
  for (const char byte : text) seen[static_cast<UInt8>(byte)] = true;
  return seen.count();
}

Float64 entropyOfBytes(Text text) noexcept {
  size_t counts[256] = {};
  for (const char byte : text) ++counts[static_cast<UInt8>(byte)];
  Float64 entropy = 0;
  for (const size_t count : counts) {
    if (count > 0) entropy -= ratio(count, text.size()) * std::log2(ratio(count, text.size()));
  }
  return entropy;
}
}  // namespace

void registerDistances(FunctionRegistry& registry) {
  registry
      .add("editDistance", "The fewest bytes to insert, remove or replace to make one string the other.",
           comparing(kBytes, levenshtein))
      .alias("levenshteinDistance");
  registry.add("editDistanceUTF8", "editDistance, counting code points.", comparing(kCodePoints, levenshtein))
      .alias("levenshteinDistanceUTF8")
      .alias("levenshtein_distance")
      .anyCase();
  registry.add("editDistanceRatio", "1 less editDistance over the longer length.", comparing(kBytes, levenshteinRatio))
      .alias("levenshteinRatio");
  registry
      .add("editDistanceRatioUTF8", "editDistanceRatio, counting code points.",
           comparing(kCodePoints, levenshteinRatio))
      .alias("levenshteinRatioUTF8");
  registry.add("damerauLevenshteinDistance", "editDistance, in which swapping two neighbours is one edit.",
               comparing(kBytes, damerauLevenshtein));
  registry.add("byteHammingDistance", "The positions at which two strings differ.", vectorize<hamming>())
      .alias("mismatches");
  registry.add("stringJaccardIndex", "The share of two strings' distinct bytes that both hold.",
               comparing(kBytes, jaccard));
  registry.add("stringJaccardIndexUTF8", "stringJaccardIndex, counting code points.", comparing(kCodePoints, jaccard));
  registry.add("jaroSimilarity", "Jaro's similarity of two strings, from 0 to 1.", comparing(kBytes, jaro));
  registry.add("jaroWinklerSimilarity", "jaroSimilarity, raised for a shared prefix.", comparing(kBytes, jaroWinkler));
  addFourForms(registry, "ngramDistance", "The share of two strings' 4-grams that only one of them holds.",
               comparingNgrams(true));
  addFourForms(registry, "ngramSearch", "The share of the second string's 4-grams that the first holds.",
               comparingNgrams(false));
  registry.add("soundex", "A code that English names share if they sound alike.", vectorizeInfallible<soundex>())
      .anyCase();
  registry.add("stringBytesUniq", "The distinct bytes of a string.", vectorize<countDistinctBytes>());
  registry.add("stringBytesEntropy", "The entropy of a string's bytes, in bits.", vectorize<entropyOfBytes>());
}
}  // namespace stoa
