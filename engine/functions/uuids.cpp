// Making UUIDs, and taking them and Snowflake IDs apart. A UUID's low word is the first half of its text.
#include <openssl/rand.h>
#include <atomic>
#include <chrono>
#include "common/hashes/words.h"
#include "common/text/address_text.h"
#include "common/text/scalar_writing.h"
#include "common/time/time_zone.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;

constexpr int kCounterBits = 22;
constexpr int kVersionShift = 12;
constexpr int kTimeShift = 16;

Buffer<UInt128> randomWords(size_t count) {
  Buffer<UInt128> words(count);
  for (size_t start = 0; start < count; start += kMaxBlockRows) {
    const auto bytes = static_cast<int>(std::min(count - start, kMaxBlockRows) * sizeof(UInt128));
    if (RAND_bytes(reinterpret_cast<unsigned char*>(&words[start]), bytes) != 1)
      throw Error(ErrorCode::OPENSSL_ERROR, "OpenSSL has no random bytes to give");
  }
  return words;
}

UInt128 withVersion(UInt128 uuid, UInt64 version) {
  constexpr UInt128 kFixedBits = joinWords(0xF << kVersionShift, UInt64{3} << 62);
  return (uuid & ~kFixedBits) | joinWords(version << kVersionShift, UInt64{2} << 62);
}

/// The first of `count` numbers that nobody else gets: the time in milliseconds, followed by a counter.
UInt64 reserveTicks(size_t count) {
  static std::atomic<UInt64> next_free = 0;
  const UInt64 now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  UInt64 seen = next_free;
  while (!next_free.compare_exchange_weak(seen, std::max(seen, now << kCounterBits) + count)) {
  }
  return std::max(seen, now << kCounterBits);
}

/// The counter has 12 bits after the version and 10 after the variant.
UInt128 withTick(UInt128 random, UInt64 tick) {
  return joinWords((tick >> kCounterBits) << kTimeShift | (tick >> 10 & 0xFFF),
                   (tick & 0x3FF) << 52 | static_cast<UInt64>(random) >> 12);
}

/// An argument is ignored: it only keeps two calls from being computed as one.
FunctionBinder generating(UInt64 version) {
  return [version](Call& call) -> BoundFunction {
    call.expectCount(0, 1);
    const auto kernel = [version](Vectors /*arguments*/, size_t rows) {
      Buffer<UInt128> uuids = randomWords(rows);
      UInt64 tick = version == 7 ? reserveTicks(rows) : 0;
      for (UInt128& uuid : uuids) uuid = withVersion(version == 7 ? withTick(uuid, tick++) : uuid, version);
      return Vector::flat(std::move(uuids));
    };
    return {.result = TypeId::UUID, .kernel = kernel, .deterministic = false};
  };
}

BoundFunction bindTimeOfUuid(Call& call) {
  call.expectCount(1, 2);
  call.expectTypes(call.type(0).id() == TypeId::UUID, "a UUID and optionally a time zone");
  const std::string zone = call.size() == 2 ? call.constantString(1) : "";
  if (!zone.empty()) TimeZone::byName(zone);
  return {DataType::dateTime64(3, zone), kernelOf([](UInt128 uuid) {
            const auto first_half = static_cast<UInt64>(uuid);
            return (first_half >> kVersionShift & 0xF) == 7 ? static_cast<Int64>(first_half >> kTimeShift) : 0;
          })};
}

/// Where in a UUID's memory each byte of its binary form lies: in the order of its text, or in Microsoft's.
std::span<const UInt8, 16> byteOrder(const Call& call) {
  static constexpr UInt8 kOrders[2][16] = {{7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8},
                                           {4, 5, 6, 7, 2, 3, 0, 1, 15, 14, 13, 12, 11, 10, 9, 8}};
  call.expectCount(1, 2);
  const Int64 variant = call.size() == 2 ? call.constantInteger(1) : 1;
  if (variant == 1 || variant == 2) return kOrders[variant - 1];
  throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The variant of a UUID must be 1 or 2, not {}", variant);
}

BoundFunction bindToBytes(Call& call) {
  const auto order = byteOrder(call);
  call.expectTypes(call.type(0).id() == TypeId::UUID, "a UUID and optionally a variant");
  return {DataType::fixedString(sizeof(UInt128)), kernelOf([order](UInt128 uuid, std::string& out) {
            for (const UInt8 at : order) out += static_cast<char>(uuid >> (8 * at));
          })};
}

ExpressionPtr bindTextToBytes(Call& call) {
  call.expectCount(1, 2);
  call.expectTypes(call.type(0).isStringOrFixedString(), "a String and optionally a variant");
  call.convert(0, TypeId::String);
  call.arguments()[0] = call.make("toUUIDOrZero", {call[0]});
  return call.make("UUIDToNum", call.arguments());
}

BoundFunction bindBytesToText(Call& call) {
  const auto order = byteOrder(call);
  call.expectTypes(call.type(0) == DataType::fixedString(sizeof(UInt128)),
                   "a FixedString(16) and optionally a variant");
  const auto write = [order](Text bytes, std::string& out) {
    UInt128 uuid = 0;
    for (size_t i = 0; i < bytes.size(); ++i) uuid |= UInt128{static_cast<UInt8>(bytes[i])} << (8 * order[i]);
    char text[kMaxScalarBytes];
    out.assign(text, writeUuid(uuid, text));
  };
  return {TypeId::String, kernelOf(write)};
}

ExpressionPtr bindTimeOfSnowflake(Call& call) {
  call.expectCount(1, 3);
  call.expectTypes(call.type(0).isInteger(), "an integer, and optionally an epoch and a time zone");
  call.convert(0, TypeId::UInt64);
  std::vector<ExpressionPtr> arguments = {call.make("bitShiftRight", {call[0], makeLiteral(Value(kCounterBits))})};
  if (call.size() > 1) arguments[0] = call.make("plus", {arguments[0], call[1]});
  if (call.size() > 2) arguments.push_back(call[2]);
  return call.make("fromUnixTimestamp64Milli", std::move(arguments));
}

ExpressionPtr bindSecondOfSnowflake(Call& call) { return call.make("toDateTime", {bindTimeOfSnowflake(call)}); }
}  // namespace

void registerUuids(FunctionRegistry& registry) {
  registry.add("generateUUIDv4", "A random UUID.", generating(4)).seesNulls().alias("uuid").anyCase();
  registry
      .add("generateUUIDv7", "A random UUID that begins with the time, so that its text sorts after earlier ones.",
           generating(7))
      .seesNulls();
  registry.add("UUIDv7ToDateTime", "When a UUID of version 7 was made.", bindTimeOfUuid);
  registry.add("UUIDToNum", "A UUID's 16 bytes: in the order of its text, or with 2 in Microsoft's.", bindToBytes);
  registry.add("UUIDStringToNum", "UUIDToNum of a UUID's text.", bindTextToBytes);
  registry.add("UUIDNumToString", "The inverse of UUIDStringToNum.", bindBytesToText);
  registry.add("snowflakeIDToDateTime64",
               "When a Snowflake ID was made, optionally given its epoch in milliseconds and a time zone.",
               bindTimeOfSnowflake);
  registry.add("snowflakeIDToDateTime", "snowflakeIDToDateTime64, to the second.", bindSecondOfSnowflake);
}
}  // namespace stoa
