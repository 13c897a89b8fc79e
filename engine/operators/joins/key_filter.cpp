#include "engine/operators/joins/key_filter.h"
#include <algorithm>
#include <bit>
#include "common/hash.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/function.h"

namespace stoa {
namespace {
/// A larger filter would leave the cache, and cost as much as the join's own table.
constexpr size_t kMaxBits = size_t{1} << 26;
constexpr size_t kBloomBitsPerKey = 16;
constexpr size_t kBitmapBitsPerKey = 1024;
constexpr size_t kMinBitmapBits = size_t{1} << 20;
constexpr UInt64 kTrialRows = 4 * kMaxBlockRows;

/// Sign-extended, as Extremes are.
template <class T>
UInt64 widen(T value) {
  return static_cast<UInt64>(static_cast<std::conditional_t<std::is_signed_v<T>, Int64, UInt64>>(value));
}

/// The three bits that a key sets, all in one word.
UInt64 bloomBits(UInt64 hash) {
  return UInt64{1} << (hash >> 58) | UInt64{1} << (hash >> 52 & 63) | UInt64{1} << (hash >> 46 & 63);
}

Extremes extremesOf(std::span<const Vector> keys) {
  return dispatchInteger(keys[0].type(), [&]<class T> {
    T min = keys[0].data<T>()[0];
    T max = min;
    for (const Vector& some : keys) {
      const Extremes range = findExtremes(some.type(), some.data<void>(), some.size());
      min = std::min(min, static_cast<T>(range.min));
      max = std::max(max, static_cast<T>(range.max));
    }
    return Extremes{widen(min), widen(max)};
  });
}
}  // namespace

void KeyFilter::fill(std::span<const Vector> keys) {
  size_t count = 0;
  for (const Vector& some : keys) count += some.size();
  if (count == 0) return;
  range_ = extremesOf(keys);
  const UInt64 span = range_.max - range_.min;
  const bool is_narrow = span < std::clamp(count * kBitmapBitsPerKey, kMinBitmapBits, kMaxBits);
  if (!is_narrow && count * kBloomBitsPerKey > kMaxBits) return;
  // A bitmap ends in a bit that is never set, for the keys outside its range.
  words_ = Buffer<UInt64>(is_narrow ? (span + 1) / 64 + 1 : std::bit_ceil(count * kBloomBitsPerKey / 64 + 1), 0);
  UInt64* words = words_.data();
  const UInt64 min = range_.min;
  const size_t last_word = words_.size() - 1;
  for (const Vector& some : keys) {
    dispatchInteger(some.type(), [&]<class T> {
      for (const T key : some.span<T>()) {
        const UInt64 at = is_narrow ? widen(key) - min : hashWord(widen(key));
        words[is_narrow ? at / 64 : at & last_word] |= is_narrow ? UInt64{1} << at % 64 : bloomBits(at);
      }
    });
  }
  form_ = is_narrow ? Form::Bitmap : Form::Bloom;
}

bool KeyFilter::removesFew() const {
  const UInt64 seen = rows_seen_.load(std::memory_order_relaxed);
  return seen > kTrialRows && rows_passed_.load(std::memory_order_relaxed) > seen / 4 * 3;
}

Vector KeyFilter::test(const Vector& keys) const {
  const size_t rows = keys.size();
  if (form_ == Form::Off || removesFew()) return Vector::constant(Vector::flat(Buffer<UInt8>(1, 1)), rows);
  Buffer<UInt8> verdicts(rows);
  size_t passed = 0;
  dispatchInteger(keys.type(), [&, min = range_.min, outside = range_.max - range_.min + 1]<class T> {
    const T* values = keys.data<T>();
    const UInt64* words = words_.data();
    UInt8* __restrict out = verdicts.data();
    if (form_ == Form::Bitmap) {
      for (size_t row = 0; row < rows; ++row) {
        const UInt64 at = std::min(widen(values[row]) - min, outside);
        out[row] = words[at / 64] >> at % 64 & 1;
      }
    } else {
      const size_t last_word = words_.size() - 1;
      for (size_t row = 0; row < rows; ++row) {
        const UInt64 hash = hashWord(widen(values[row]));
        out[row] = (bloomBits(hash) & ~words[hash & last_word]) == 0;
      }
    }
    passed = std::count(out, out + rows, 1);
  });
  rows_seen_.fetch_add(rows, std::memory_order_relaxed);
  rows_passed_.fetch_add(passed, std::memory_order_relaxed);
  return Vector::flat(std::move(verdicts));
}

ExpressionPtr makeKeyTest(std::shared_ptr<const KeyFilter> filter, ExpressionPtr key) {
  const DataType result = DataType(TypeId::UInt8).withNullable(key->type.isNullable());
  const auto kernel = [filter = std::move(filter)](Vectors keys, size_t /*rows*/) {
    return filter->test(flatten(keys[0]));
  };
  const Expression call{.kind = Expression::Kind::Call,
                        .type = result,
                        .name = "mayJoin",
                        .function = std::make_shared<BoundFunction>(
                            BoundFunction{.result = result, .kernel = kernel, .deterministic = false})};
  return withArguments(call, {std::move(key)});
}
}  // namespace stoa
