// Each form scrambles whole words into its state, then the bytes left over, and ends with an avalanche.
#include "common/hashes/murmur_hash.h"
#include <algorithm>
#include <bit>
#include "common/hashes/words.h"

namespace stoa {
namespace {
template <class Word>
Word folded(Word word, int shift) {
  return word ^ (word >> shift);
}
}  // namespace

UInt32 murmur2Narrow(std::string_view bytes, UInt32 seed) {
  constexpr UInt32 kFactor = 0x5BD1E995;
  UInt32 hash = seed ^ bytes.size();
  for (; bytes.size() >= 4; bytes.remove_prefix(4))
    hash = hash * kFactor ^ folded(wordAt<UInt32>(bytes.data()) * kFactor, 24) * kFactor;
  if (!bytes.empty()) hash = (hash ^ partialWord(bytes)) * kFactor;
  return folded(folded(hash, 13) * kFactor, 15);
}

UInt64 murmur2Wide(std::string_view bytes, UInt64 seed) {
  constexpr UInt64 kFactor = 0xC6A4A7935BD1E995;
  UInt64 hash = seed ^ bytes.size() * kFactor;
  for (; bytes.size() >= 8; bytes.remove_prefix(8))
    hash = (hash ^ folded(wordAt(bytes.data()) * kFactor, 47) * kFactor) * kFactor;
  if (!bytes.empty()) hash = (hash ^ partialWord(bytes)) * kFactor;
  return folded(folded(hash, 47) * kFactor, 47);
}

UInt32 murmur3Narrow(std::string_view bytes) {
  const auto scramble = [](UInt32 word) { return std::rotl(word * 0xCC9E2D51U, 15) * 0x1B873593U; };
  const UInt32 size = bytes.size();
  UInt32 hash = 0;
  for (; bytes.size() >= 4; bytes.remove_prefix(4))
    hash = std::rotl(hash ^ scramble(wordAt<UInt32>(bytes.data())), 13) * 5 + 0xE6546B64;
  hash ^= scramble(partialWord(bytes)) ^ size;
  return folded(folded(folded(hash, 16) * 0x85EBCA6BU, 13) * 0xC2B2AE35U, 16);
}

UInt128 murmur3Wide(std::string_view bytes) {
  constexpr UInt64 kFactors[] = {0x87C37B91114253D5, 0x4CF5AD432745937F};
  const auto scramble_low = [&](UInt64 word) { return std::rotl(word * kFactors[0], 31) * kFactors[1]; };
  const auto scramble_high = [&](UInt64 word) { return std::rotl(word * kFactors[1], 33) * kFactors[0]; };
  const UInt64 size = bytes.size();
  UInt64 low = 0;
  UInt64 high = 0;
  for (; bytes.size() >= 16; bytes.remove_prefix(16)) {
    low = (std::rotl(low ^ scramble_low(wordAt(bytes.data())), 27) + high) * 5 + 0x52DCE729;
    high = (std::rotl(high ^ scramble_high(wordAt(bytes.data() + 8)), 31) + low) * 5 + 0x38495AB5;
  }
  low ^= scramble_low(partialWord(bytes.substr(0, 8))) ^ size;
  high ^= scramble_high(partialWord(bytes.substr(std::min<size_t>(8, bytes.size())))) ^ size;
  const UInt64 first = murmurAvalanche(low + high);
  const UInt64 second = murmurAvalanche(low + 2 * high);
  return joinWords(first + second, first + 2 * second);
}

UInt64 murmurAvalanche(UInt64 word) {
  return folded(folded(folded(word, 33) * 0xFF51AFD7ED558CCD, 33) * 0xC4CEB9FE1A85EC53, 33);
}
}  // namespace stoa
