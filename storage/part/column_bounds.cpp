#include "storage/part/column_bounds.h"
#include <optional>
#include "common/io/binary.h"
#include "common/simd/extremes.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
constexpr size_t kMaxStringBytes = 48;

enum Flag : UInt8 { kInexact = 1, kHasNull = 2, kHasNan = 4 };

/// A short string that is greater than `text`, or NULL if there is none.
Value cutUpwards(std::string_view text) {
  std::string prefix(text.substr(0, kMaxStringBytes));
  while (!prefix.empty() && prefix.back() == '\xFF') prefix.pop_back();
  if (prefix.empty()) return {};
  prefix.back() = static_cast<char>(static_cast<UInt8>(prefix.back()) + 1);
  return Value(prefix);
}

template <class T>
ColumnBounds boundsOf(const Vector& flat) {
  ColumnBounds bounds;
  std::optional<std::pair<T, T>> range;
  for (size_t row = 0; row < flat.size(); ++row) {
    const T value = flat.data<T>()[row];
    if (flat.nulls() && flat.nulls()[row]) {
      bounds.has_null = true;
    } else if (std::is_floating_point_v<T> && !(value == value)) {  // NOLINT(misc-redundant-expression)
      bounds.has_nan = true;
    } else if (!range) {
      range = {value, value};
    } else if (value < range->first) {
      range->first = value;
    } else if (value > range->second) {
      range->second = value;
    }
  }
  if (!range) return bounds;
  const auto [min, max] = *range;
  if constexpr (std::is_same_v<T, std::string_view>) {
    bounds.exact = min.size() <= kMaxStringBytes && max.size() <= kMaxStringBytes;
    bounds.min = Value(min.substr(0, kMaxStringBytes));
    bounds.max = max.size() <= kMaxStringBytes ? Value(max) : cutUpwards(max);
  } else {
    bounds.min = Value(min);
    bounds.max = Value(max);
  }
  return bounds;
}
}  // namespace

void ColumnBounds::include(const ColumnBounds& other) {
  exact &= other.exact;
  has_null |= other.has_null;
  has_nan |= other.has_nan;
  if (other.min.isNull()) return;
  // NULL sorts last, which suits a `max` that stands for no bound.
  if (min.isNull() || other.max > max) max = other.max;
  if (other.min < min) min = other.min;
}

void ColumnBounds::write(BinaryWriter& out) const {
  out.writeFixed<UInt8>((exact ? 0 : kInexact) | (has_null ? kHasNull : 0) | (has_nan ? kHasNan : 0));
  out.writeValue(min);
  out.writeValue(max);
}

ColumnBounds ColumnBounds::read(BinaryReader& in) {
  const auto flags = in.readFixed<UInt8>();
  return {in.readValue(), in.readValue(), (flags & kInexact) == 0, (flags & kHasNull) != 0, (flags & kHasNan) != 0};
}

ColumnBounds computeBounds(const Vector& values) {
  if (values.size() == 0) return {};
  const Vector flat = values.isDictionary() ? dropUnusedEntries(values).values() : values.base();
  if (!isInteger(flat.type()) || flat.nulls()) {
    return dispatchScalar(flat.type(), [&]<class T> { return boundsOf<T>(flat); });
  }
  const Extremes range = findExtremes(flat.type(), flat.data<void>(), flat.size());
  return dispatchInteger(flat.type(), [&]<class T> {
    return ColumnBounds{Value(static_cast<T>(range.min)), Value(static_cast<T>(range.max))};
  });
}
}  // namespace stoa
