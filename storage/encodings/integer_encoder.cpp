#include "storage/encodings/integer_encoder.h"
#include <algorithm>
#include "common/hash.h"
#include "common/memory/buffer.h"
#include "common/simd/bit_packing.h"
#include "common/simd/extremes.h"
#include "common/simd/selection.h"
#include "storage/encodings/integer_encoding.h"

namespace stoa {
namespace {
constexpr size_t kShortStream = 64;  // Too short for anything but plain packing to pay.
constexpr size_t kRowNumberBits = 16;
constexpr size_t kMaxDictionaryEntries = 4096;

template <class T>
std::string_view bytesOf(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// The narrower of the signed and the unsigned range.
template <class T>
Packing choosePacking(std::span<const T> values) {
  if (values.empty()) return {sizeof(T), 0, 0};
  Extremes range = findExtremes(physicalTypeOf<T>(), values.data(), values.size());
  if (std::bit_width(range.max - range.min) == 8 * sizeof(T)) {
    range = findExtremes(physicalTypeOf<std::make_signed_t<T>>(), values.data(), values.size());
  }
  const auto bits = static_cast<unsigned>(std::bit_width(range.max - range.min));
  return {sizeof(T), bits, bits == 8 * sizeof(T) ? 0 : range.min};
}

template <class T>
void writePacked(std::span<const T> values, const Packing& packing, BinaryWriter& out) {
  out.writeFixed(IntegerEncoding::Packed);
  out.writeFixed(static_cast<UInt8>(packing.bits));
  out.writeFixed(static_cast<T>(packing.base));
  if (packing.bits == 0) return;
  if (const size_t blocks = values.size() / kPackedBlockValues) {
    Buffer<char> packed(blocks * packedBlockBytes(packing.bits));
    packBlocks(packing, values.data(), blocks, packed.data());
    out.writeBytes(bytesOf<char>(packed));
  }
  out.writeBytes(bytesOf(values.last(values.size() % kPackedBlockValues)));
}

template <class T>
void writePacked(std::span<const T> values, BinaryWriter& out) {
  writePacked(values, choosePacking(values), out);
}

template <class T>
bool tryDelta(std::span<const T> values, const Packing& packing, BinaryWriter& out) {
  const auto pays = [&](const Packing& of_deltas) { return of_deltas.bits * 2 <= packing.bits; };
  const auto deltas_of = [](std::span<const T> some) {
    Buffer<T> deltas(some.size() - 1);
    T* __restrict delta = deltas.data();
    for (size_t i = 1; i < some.size(); ++i) delta[i - 1] = some[i] - some[i - 1];
    return deltas;
  };
  if (!pays(choosePacking<T>(deltas_of(values.first(kShortStream))))) return false;
  const Buffer<T> deltas = deltas_of(values);
  const Packing of_deltas = choosePacking<T>(deltas);
  if (!pays(of_deltas)) return false;
  out.writeFixed(IntegerEncoding::Delta);
  out.writeFixed(values[0]);
  writePacked<T>(deltas, of_deltas, out);
  return true;
}

template <class T>
bool tryDictionary(std::span<const T> values, const Packing& packing, BinaryWriter& out) {
  if (packing.bits < 8) return false;
  // Codes must be a good deal shorter than the values, and the entries few beside them.
  const size_t max_entries =
      std::min({kMaxDictionaryEntries, values.size() / 8, size_t{1} << std::min(packing.bits * 3 / 4, 16U)});
  const size_t mask = std::bit_ceil(max_entries * 4) - 1;
  Buffer<UInt16> slots(mask + 1, 0);  // A code plus 1.
  Buffer<T> entries;
  Buffer<UInt16> codes(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    size_t slot = (hashWord(values[i]) >> 32) & mask;
    while (slots[slot] != 0 && entries[slots[slot] - 1] != values[i]) slot = (slot + 1) & mask;
    if (slots[slot] == 0) {
      if (entries.size() == max_entries) return false;
      entries.append(values[i]);
      slots[slot] = static_cast<UInt16>(entries.size());
    }
    codes[i] = slots[slot] - 1;
  }
  out.writeFixed(IntegerEncoding::Dictionary);
  out.writeVarint(entries.size());
  writePacked<T>(entries, out);
  writePacked<UInt16>(codes, out);
  return true;
}

/// For values that have neither runs nor a usual value worth leaving out.
template <class T>
void writeDense(std::span<const T> values, const Packing& packing, BinaryWriter& out) {
  if (values.size() >= kShortStream && packing.bits > 0) {
    if (tryDelta(values, packing, out) || tryDictionary(values, packing, out)) return;
  }
  writePacked(values, packing, out);
}

/// The value that most rows have, if there is one: a majority vote among a sample.
template <class T>
T guessUsualValue(std::span<const T> values) {
  T candidate = 0;
  size_t lead = 0;
  for (size_t i = 0; i < values.size(); i += values.size() / kShortStream) {
    if (lead == 0) candidate = values[i];
    lead += values[i] == candidate ? 1 : -1;
  }
  return candidate;
}

/// The rows that an encoding keeps the values of.
class KeptRows {
 public:
  template <class Predicate>
  KeptRows(size_t rows, const Predicate& keeps) : flags_(rows) {
    UInt8* __restrict flags = flags_.data();
    flags[0] = 1;  // A run starts there; and one row more is harmless to Sparse.
    for (size_t row = 1; row < rows; ++row) flags[row] = keeps(row);
    UInt32 count = 0;
    for (size_t row = 0; row < rows; ++row) count += flags[row];
    count_ = count;
  }

  size_t count() const { return count_; }

  template <class T>
  void write(std::span<const T> values, bool as_bitmap, BinaryWriter& out) const {
    Buffer<UInt32> rows(flags_.size());
    rows.resize(selectNonZero(flags_, rows.data()));
    out.writeVarint(rows.size());
    if (as_bitmap) {
      Buffer<UInt64> bitmap((values.size() + 63) / 64, 0);
      for (const UInt32 row : rows) bitmap[row / 64] |= UInt64{1} << (row % 64);
      out.writeBytes(bytesOf<UInt64>(bitmap));
    } else {
      writeDense<UInt32>(rows, choosePacking<UInt32>(rows), out);
    }
    Buffer<T> kept(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) kept[i] = values[rows[i]];
    writeDense<T>(kept, choosePacking<T>(kept), out);
  }

 private:
  Buffer<UInt8> flags_;
  size_t count_;
};
}  // namespace

template <class T>
void encodeIntegers(std::span<const T> values, BinaryWriter& out) {
  const Packing packing = choosePacking(values);
  if (packing.bits == 0 || values.size() < kShortStream) return writePacked(values, packing, out);
  const T* data = values.data();
  const T usual = guessUsualValue(values);
  const KeptRows unusual(values.size(), [=](size_t row) { return data[row] != usual; });
  const KeptRows run_starts(values.size(), [=](size_t row) { return data[row] != data[row - 1]; });

  // Sizes in bits. Plain packing decodes fastest, so it gets a discount.
  const size_t dense = values.size() * packing.bits * 3 / 4;
  const size_t sparse = unusual.count() * (kRowNumberBits + packing.bits);
  const size_t long_runs = run_starts.count() * (kRowNumberBits + packing.bits);
  const size_t short_runs = values.size() + run_starts.count() * packing.bits;
  const size_t smallest = std::min({dense, sparse, long_runs, short_runs});
  if (smallest == dense) return writeDense(values, packing, out);
  if (smallest == sparse) {
    out.writeFixed(IntegerEncoding::Sparse);
    out.writeFixed(usual);
    return unusual.write(values, false, out);
  }
  out.writeFixed(smallest == long_runs ? IntegerEncoding::LongRuns : IntegerEncoding::ShortRuns);
  run_starts.write(values, smallest != long_runs, out);
}

template void encodeIntegers(std::span<const UInt8>, BinaryWriter&);
template void encodeIntegers(std::span<const UInt16>, BinaryWriter&);
template void encodeIntegers(std::span<const UInt32>, BinaryWriter&);
template void encodeIntegers(std::span<const UInt64>, BinaryWriter&);
}  // namespace stoa
