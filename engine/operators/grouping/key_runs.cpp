#include "engine/operators/grouping/key_runs.h"
#include <algorithm>
#include <cstring>
#include "common/simd/runs.h"
#include "common/simd/selection.h"

namespace stoa {
KeyRuns::KeyRuns(std::span<const Vector> keys, size_t rows) : begins_run_(rows, 0), heads_(rows) {
  begins_run_[0] = 1;
  for (const Vector& key : keys) markChangesIn(key);
  heads_.resize(selectNonZero(begins_run_, heads_.data()));
}

void KeyRuns::markChangesIn(const Vector& key) {
  const auto mark = [&](size_t width, const void* values) {
    markChanges(width, values, begins_run_.size(), begins_run_.data());
  };
  if (key.isConstant()) return;
  if (key.isDictionary()) return mark(sizeof(UInt32), key.codes());
  if (isNested(key.type())) return void(std::ranges::fill(begins_run_, 1));
  mark(key.type() == PhysicalType::String ? sizeof(std::string_view) : widthOf(key.type()), key.data<void>());
  if (key.nulls()) mark(1, key.nulls());
}

Selection KeyRuns::expand(const Selection& of_runs) const {
  constexpr UInt64 kLowBits = 0x0101010101010101;
  constexpr UInt64 kBytesToBits = 0x0102040810204080;
  const size_t rows = begins_run_.size();
  const UInt8* __restrict marks = begins_run_.data();
  Buffer<UInt8> bits((rows + 7) / 8);
  for (UInt8& eight : bits) {
    UInt64 bytes = 0;
    std::memcpy(&bytes, std::exchange(marks, marks + 8), sizeof bytes);
    eight = ((bytes & kLowBits) * kBytesToBits) >> 56;
  }
  Selection of_rows(rows);
  expandRuns(sizeof(UInt32), of_runs.data(), bits.data(), rows, of_rows.data());
  return of_rows;
}
}  // namespace stoa
