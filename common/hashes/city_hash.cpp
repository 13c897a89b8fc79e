// Each hash has a formula for each class of short lengths, and stirs longer input into seven words, 64 bytes at a time.
#include "common/hashes/city_hash.h"
#include <bit>
#include <utility>
#include "common/hashes/words.h"

namespace stoa {
namespace {
using Bytes = std::string_view;
using std::rotr;

constexpr UInt64 kPrime0 = 0xC3A5C85C97CB3127;
constexpr UInt64 kPrime1 = 0xB492B66FBE98F273;
constexpr UInt64 kPrime2 = 0x9AE16A3B2F90404F;
constexpr UInt64 kPrime3 = 0xC949D7C7509E6557;
constexpr UInt64 kMixer = 0x9DDFEA08EB382D69;
constexpr size_t kChunk = 64;

UInt64 front(Bytes bytes, size_t offset) { return wordAt(bytes.data() + offset); }
UInt64 back(Bytes bytes, size_t offset) { return wordAt(bytes.data() + bytes.size() - offset); }
UInt64 fold(UInt64 word) { return word ^ (word >> 47); }

UInt64 mix(UInt64 first, UInt64 second, UInt64 factor = kMixer) {
  return fold((second ^ fold((first ^ second) * factor)) * factor) * factor;
}

struct Pair {
  UInt64 low = 0;
  UInt64 high = 0;
};

/// A quick, weak hash of 32 bytes and two seeds.
Pair absorb(const char* bytes, UInt64 seed, UInt64 other_seed) {
  const UInt64 start = seed + wordAt(bytes);
  const UInt64 sum = start + wordAt(bytes + 8) + wordAt(bytes + 16);
  const UInt64 last = wordAt(bytes + 24);
  return {sum + last, rotr(other_seed + start + last, 21) + rotr(sum, 44) + start};
}

struct State {
  void stirCity(const char* chunk) {
    x = (rotr(x + y + v.low + wordAt(chunk + 16), 37) * kPrime1) ^ w.high;
    y = (rotr(y + v.high + wordAt(chunk + 48), 42) * kPrime1) ^ v.low;
    z = rotr(z ^ w.low, 33);
    absorbChunk(chunk, kPrime1, y);
  }
  void stirFarm(const char* chunk, UInt64 factor, UInt64 weight) {
    x = (rotr(x + y + v.low + wordAt(chunk + 8), 37) * factor) ^ (w.high * weight);
    y = rotr(y + v.high + wordAt(chunk + 48), 42) * factor + v.low * weight + wordAt(chunk + 40);
    z = rotr(z + w.low, 33) * factor;
    absorbChunk(chunk, factor, y + wordAt(chunk + 16));
  }
  void absorbChunk(const char* chunk, UInt64 factor, UInt64 seed) {
    v = absorb(chunk, v.high * factor, x + w.low);
    w = absorb(chunk + 32, z + w.high, seed);
    std::swap(x, z);
  }

  UInt64 x, y, z;
  Pair v, w;
};

UInt64 hashUpTo3(Bytes bytes, UInt64 prime) {
  if (bytes.empty()) return kPrime2;
  const auto byte = [&](size_t at) -> UInt64 { return static_cast<UInt8>(bytes[at]); };
  const size_t size = bytes.size();
  return fold((byte(0) + (byte(size / 2) << 8)) * kPrime2 ^ (size + (byte(size - 1) << 2)) * prime) * kPrime2;
}

Pair wordsOf4To8(Bytes bytes) {
  return {bytes.size() + (UInt64{wordAt<UInt32>(bytes.data())} << 3), wordAt<UInt32>(bytes.data() + bytes.size() - 4)};
}

UInt64 cityUpTo16(Bytes bytes) {
  if (bytes.size() < 4) return hashUpTo3(bytes, kPrime3);
  if (bytes.size() <= 8) return mix(wordsOf4To8(bytes).low, wordsOf4To8(bytes).high);
  const UInt64 last = back(bytes, 8);
  return mix(front(bytes, 0), rotr(last + bytes.size(), static_cast<int>(bytes.size()))) ^ last;
}

UInt64 cityUpTo32(Bytes bytes) {
  const UInt64 first = front(bytes, 0) * kPrime1;
  const UInt64 second = front(bytes, 8);
  const UInt64 last = back(bytes, 8) * kPrime2;
  return mix(rotr(first - second, 43) + rotr(last, 30) + back(bytes, 16) * kPrime0,
             first + rotr(second ^ kPrime3, 20) - last + bytes.size());
}

UInt64 cityUpTo64(Bytes bytes) {
  const auto half = [](const char* words, UInt64 seed) -> Pair {
    const UInt64 one = seed + wordAt(words);
    const UInt64 two = one + wordAt(words + 8);
    const UInt64 three = two + wordAt(words + 16);
    const UInt64 last = wordAt(words + 24);
    return {three + last, rotr(one + last, 52) + rotr(three, 31) + rotr(one, 37) + rotr(two, 7)};
  };
  const Pair head = half(bytes.data(), (bytes.size() + back(bytes, 16)) * kPrime0);
  const Pair tail = half(bytes.data() + bytes.size() - 32, front(bytes, 16));
  const UInt64 both = fold((head.low + tail.high) * kPrime2 + (tail.low + head.high) * kPrime0);
  return fold(both * kPrime0 + head.high) * kPrime2;
}

UInt128 city128Short(Bytes bytes, Pair seed) {
  Pair other;
  if (bytes.size() <= 16) {
    seed.low = fold(seed.low * kPrime1) * kPrime1;
    other.low = seed.high * kPrime1 + cityUpTo16(bytes);
    other.high = fold(seed.low + (bytes.size() >= 8 ? front(bytes, 0) : other.low));
  } else {
    other.low = mix(back(bytes, 8) + kPrime1, seed.low);
    other.high = mix(seed.high + bytes.size(), other.low + back(bytes, 16));
    seed.low += other.high;
    const auto stir = [](Pair& pair, UInt64 word) {
      pair.low = (pair.low ^ fold(word * kPrime1) * kPrime1) * kPrime1;
      pair.high ^= pair.low;
    };
    for (size_t at = 0; at + 16 < bytes.size(); at += 16) {
      stir(seed, front(bytes, at));
      stir(other, front(bytes, at + 8));
    }
  }
  const UInt64 one = mix(seed.low, other.low);
  const UInt64 two = mix(other.high, seed.high);
  return joinWords(one ^ two, mix(two, one));
}

UInt128 city128Long(Bytes bytes, Pair seed) {
  State state{seed.low, seed.high, bytes.size() * kPrime1};
  auto& [x, y, z, v, w] = state;
  v.low = rotr(y ^ kPrime1, 49) * kPrime1 + front(bytes, 0);
  v.high = rotr(v.low, 42) * kPrime1 + front(bytes, 8);
  w = {rotr(y + z, 35) * kPrime1 + x, rotr(x + front(bytes, 88), 53) * kPrime1};
  const size_t rest = bytes.size() % (2 * kChunk);
  for (size_t at = 0; at < bytes.size() - rest; at += kChunk) state.stirCity(bytes.data() + at);
  y += rotr(w.low, 37) * kPrime0 + z;
  x += rotr(v.low + z, 49) * kPrime0;
  for (size_t from_end = 32; from_end < rest + 32; from_end += 32) {
    y = rotr(y - x, 42) * kPrime0 + v.high;
    w.low += back(bytes, from_end - 16);
    x = rotr(x, 49) * kPrime0 + w.low;
    w.low += v.low;
    v = absorb(bytes.data() + bytes.size() - from_end, v.low, v.high);
  }
  x = mix(x, v.low);
  y = mix(y, w.low);
  return joinWords(mix(x + v.high, w.high) + y, mix(x + w.high, y + v.high));
}

UInt64 farmUpTo64(Bytes bytes) {
  const size_t size = bytes.size();
  const UInt64 factor = kPrime2 + 2 * size;
  if (size < 4) return hashUpTo3(bytes, kPrime0);
  if (size < 8) return mix(wordsOf4To8(bytes).low, wordsOf4To8(bytes).high, factor);
  if (size <= 16) {
    const UInt64 first = front(bytes, 0) + kPrime2;
    return mix(rotr(back(bytes, 8), 37) * factor + first, (rotr(first, 25) + back(bytes, 8)) * factor, factor);
  }
  const auto four_words = [factor](UInt64 one, UInt64 two, UInt64 three, UInt64 four, UInt64 salt) -> Pair {
    const UInt64 sum = rotr(one + two, 43) + rotr(three, 30) + four;
    return {sum, mix(sum, one + rotr(two + salt, 18) + three, factor)};
  };
  const UInt64 first = front(bytes, 0) * (size <= 32 ? kPrime1 : kPrime2);
  const Pair ends = four_words(first, front(bytes, 8), back(bytes, 8) * factor, back(bytes, 16) * kPrime2, kPrime2);
  if (size <= 32) return ends.high;
  const Pair middle = {(ends.low + back(bytes, 32)) * factor, (ends.high + back(bytes, 24)) * factor};
  return four_words(front(bytes, 16) * factor, front(bytes, 24), middle.low, middle.high, first).high;
}
}  // namespace

UInt64 cityCombine(UInt64 first, UInt64 second) { return mix(first, second); }

UInt64 farmCombine(UInt64 first, UInt64 second) {
  UInt64 hash = (second ^ fold((first ^ second) * kMixer)) * kMixer;
  for (const int shift : {44, 41}) hash = (hash ^ (hash >> shift)) * kMixer;
  return hash;
}

UInt64 cityHash64(Bytes bytes) {
  const size_t size = bytes.size();
  if (size <= kChunk) return size <= 16 ? cityUpTo16(bytes) : size <= 32 ? cityUpTo32(bytes) : cityUpTo64(bytes);
  State state{front(bytes, 0), back(bytes, 16) ^ kPrime1, back(bytes, 56) ^ kPrime0};
  auto& [x, y, z, v, w] = state;
  v = absorb(bytes.data() + size - 64, size, y);
  w = absorb(bytes.data() + size - 32, size * kPrime1, kPrime0);
  z += fold(v.high) * kPrime1;
  x = rotr(z + x, 39) * kPrime1;
  y = rotr(y, 33) * kPrime1;
  for (size_t at = 0; at + kChunk < size; at += kChunk) state.stirCity(bytes.data() + at);
  return mix(mix(v.low, w.low) + fold(y) * kPrime1 + z, mix(v.high, w.high) + x);
}

UInt128 cityHash128(Bytes bytes) {
  if (bytes.size() < 8) return city128Short(bytes, {kPrime0, kPrime1});
  if (bytes.size() < 16) return city128Short({}, {front(bytes, 0) ^ bytes.size() * kPrime0, back(bytes, 8) ^ kPrime1});
  const Pair seed = {front(bytes, 0) ^ kPrime3, front(bytes, 8)};
  bytes.remove_prefix(16);
  return bytes.size() < 2 * kChunk ? city128Short(bytes, seed) : city128Long(bytes, seed);
}

UInt64 farmFingerprint64(Bytes bytes) {
  const size_t size = bytes.size();
  if (size <= kChunk) return farmUpTo64(bytes);
  constexpr UInt64 kSeed = 81;
  State state{kSeed * kPrime2 + front(bytes, 0), kSeed * kPrime1 + 113};
  auto& [x, y, z, v, w] = state;
  z = fold(y * kPrime2 + 113) * kPrime2;
  for (size_t at = 0; at + kChunk < size; at += kChunk) state.stirFarm(bytes.data() + at, kPrime1, 1);
  const UInt64 factor = kPrime1 + 2 * (z & 0xFF);
  w.low += (size - 1) % kChunk;
  v.low += w.low;
  w.low += v.low;
  state.stirFarm(bytes.data() + size - kChunk, factor, 9);
  return mix(mix(v.low, w.low, factor) + fold(y) * kPrime0 + z, mix(v.high, w.high, factor) + x, factor);
}
}  // namespace stoa
