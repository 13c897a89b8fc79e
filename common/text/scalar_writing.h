// Writes numbers, dates and times. Each function needs kMaxScalarBytes of room and returns where it stopped.
#pragma once
#include <algorithm>
#include <string>
#include "common/types/physical_type.h"

namespace stoa {
constexpr size_t kMaxScalarBytes = 48;

char* writeNumber(UInt64 value, char* out);
char* writeNumber(Int64 value, char* out);
/// The shortest text that reads back as `value`, in scientific notation below 1e-6 and from 1e21.
char* writeNumber(Float32 value, char* out);
char* writeNumber(Float64 value, char* out);
template <class T>
  requires std::is_integral_v<T>
char* writeNumber(T value, char* out) {
  return writeNumber(static_cast<std::conditional_t<std::is_signed_v<T>, Int64, UInt64>>(value), out);
}

template <class T>
std::string formatNumber(T value) {
  char text[kMaxScalarBytes];
  return {text, writeNumber(value, text)};
}

/// Exactly two digits; `value` is below 100.
inline char* writeTwoDigits(UInt32 value, char* out) {
  out[0] = static_cast<char>('0' + value / 10);
  out[1] = static_cast<char>('0' + value % 10);
  return out + 2;
}
/// 2024-03-05
char* writeDate(Int32 day, char* out);
/// 06:07:08
char* writeTimeOfDay(UInt32 seconds, char* out);
/// 2024-03-05 06:07:08
char* writeDateTime(Int64 local_seconds, char* out);
/// A point and exactly `scale` digits, or nothing if that is 0.
char* writeFraction(UInt64 digits, int scale, char* out);
}  // namespace stoa
