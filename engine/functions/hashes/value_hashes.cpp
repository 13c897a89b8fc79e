// Quick hashes of any values, bit for bit as in ClickHouse, because people store them and shard by them.
#include <xxhash.h>
#include <bit>
#include "common/hashes/city_hash.h"
#include "common/hashes/murmur_hash.h"
#include "common/hashes/sip_hash.h"
#include "common/hashes/words.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/hashes/digest.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;
/// Wide enough for any algorithm, so that one walk over the values serves them all.
using Hash = UInt128;

constexpr UInt64 kHashOfNothing = 0xE28DBDE7FE22E41C;
constexpr Hash kHashOfNull = joinWords(0xC58AD2DA03D9A871, 0x5715F196CBEA7A40);

UInt64 intHash64(UInt64 number) { return murmurAvalanche(number ^ 0x4CF2D2BAAE6DA887); }

UInt32 intHash32(UInt64 number) {
  number ^= 0x75D9543DE018BF45;
  number = ~number + (number << 18);
  number = (number ^ std::rotr(number, 31)) * 21;
  number = (number ^ std::rotr(number, 11)) * 65;
  return number ^ std::rotr(number, 22);
}

struct Algorithm {
  /// How the hashes of two arguments or elements become one.
  enum Combining : UInt8 { City, Farm, Xor, Rehash };

  Hash ofInteger(UInt64 number) const { return width == 8 ? intHash64(number) : intHash32(number); }
  Hash narrowed(Hash hash) const { return hash & (~Hash{0} >> (128 - 8 * width)); }
  Hash combine(Hash first, Hash second) const {
    if (combining == City) return cityCombine(first, second);
    if (combining == Farm) return farmCombine(first, second);
    if (combining == Xor) return ofInteger(first) ^ second;
    const Hash both[] = {width == 8 ? joinWords(first, second) : first, second};
    return of_bytes({reinterpret_cast<const char*>(both), 2 * width});
  }

  size_t width;  ///< In bytes. The widest give a FixedString.
  Combining combining;
  Hash (*of_bytes)(Text);
  bool mixes_numbers = false;  ///< With ofInteger(), and not as bytes.
};

/// One hash a row, into which columns are mixed one after another.
class RowHashes {
 public:
  RowHashes(const Algorithm& algorithm, size_t rows)
      : algorithm_(algorithm), hashes_(rows, algorithm.narrowed(kHashOfNothing)) {}

  void add(const DataType& type, const Vector& column) {
    const Vector flat = flatten(column);
    if (type.physical() == PhysicalType::List) return addLists(type.children()[0], packLists(flat));
    if (type.id() != TypeId::Tuple) return addScalars(type, flat);
    for (size_t i = 0; i < type.children().size(); ++i) add(type.children()[i], flat.children()[i]);
  }

  Vector finish() const {
    if (algorithm_.width < sizeof(Hash)) {
      return dispatchWidth(algorithm_.width, [&]<class T> {
        Buffer<T> numbers(hashes_.size());
        std::ranges::copy(hashes_, numbers.begin());
        return Vector::flat(std::move(numbers));
      });
    }
    StringBuilder strings(hashes_.size());
    for (const Hash& hash : hashes_) strings.append({reinterpret_cast<const char*>(&hash), sizeof(hash)});
    return std::move(strings).finish();
  }

 private:
  void mixIn(const auto& hash_of) {
    for (size_t row = 0; row < hashes_.size(); ++row)
      hashes_[row] = is_first_ ? hash_of(row) : algorithm_.combine(hashes_[row], hash_of(row));
    is_first_ = false;
  }

  void addScalars(const DataType& type, const Vector& values) {
    const size_t width = widthOf(values.type());
    const bool is_text = values.type() == PhysicalType::String;
    const bool is_address = type.id() == TypeId::IPv6;
    const bool as_integer =
        algorithm_.mixes_numbers && isNumber(values.type()) && !type.isDecimal() && type.id() != TypeId::DateTime64;
    mixIn([&](size_t row) -> Hash {
      if (values.nulls() && values.nulls()[row]) return algorithm_.narrowed(kHashOfNull);
      if (is_text) return algorithm_.of_bytes(values.data<Text>()[row]);
      const Text bytes(values.data<char>() + row * width, width);
      if (as_integer) return algorithm_.ofInteger(width == 8 ? wordAt(bytes.data()) : partialWord(bytes));
      if (!is_address) return algorithm_.of_bytes(bytes);
      char network_order[sizeof(UInt128)];
      std::ranges::reverse_copy(bytes, network_order);
      return algorithm_.of_bytes({network_order, width});
    });
  }

  void addLists(const DataType& element_type, const Vector& lists) {
    RowHashes elements(algorithm_, lists.children()[0].size());
    elements.add(element_type, lists.children()[0]);
    const auto* refs = lists.data<ListRef>();
    mixIn([&](size_t row) { return algorithm_.ofInteger(refs[row].size); });
    for (size_t row = 0; row < hashes_.size(); ++row) {
      for (const Hash hash : std::span(elements.hashes_).subspan(refs[row].offset, refs[row].size))
        hashes_[row] = algorithm_.combine(hashes_[row], hash);
    }
  }

  const Algorithm& algorithm_;
  Buffer<Hash> hashes_;
  bool is_first_ = true;
};

FunctionBinder hashing(Algorithm algorithm) {
  return [algorithm](Call& call) -> BoundFunction {
    const DataType result = algorithm.width == sizeof(Hash) ? DataType::fixedString(sizeof(Hash))
                            : algorithm.width == 8          ? TypeId::UInt64
                                                            : TypeId::UInt32;
    return {result, [algorithm, types = call.types()](Vectors arguments, size_t rows) {
              RowHashes hashes(algorithm, rows);
              for (size_t i = 0; i < types.size(); ++i) hashes.add(types[i], arguments[i]);
              return hashes.finish();
            }};
  };
}

template <auto kHash, auto... kSeed>
Hash widened(Text bytes) {
  return kHash(bytes, kSeed...);
}

Hash xxHash32(Text bytes) { return XXH32(bytes.data(), bytes.size(), 0); }
Hash xxHash64(Text bytes) { return XXH64(bytes.data(), bytes.size(), 0); }
Hash xxHash3(Text bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }
Hash kafkaMurmur(Text bytes) { return murmur2Narrow(bytes, 0x9747B28C) & INT32_MAX; }

Hash foldedMurmur3(Text bytes) {
  const Hash hash = murmur3Wide(bytes);
  return static_cast<UInt64>(hash ^ (hash >> 64));
}

Hash halfMd5(Text bytes) {
  thread_local Digest md5("MD5");
  return __builtin_bswap64(wordAt(md5.of(bytes).data()));
}

/// Takes whatever is stored as an integer, such as a Date.
template <auto kHash>
BoundFunction bindIntegerHash(Call& call) {
  call.expectCount(1);
  const DataType type = call.type(0);
  call.expectTypes(isInteger(type.physical()) && !type.isDecimal(), "an integer, a date or a time");
  call.convert(0, TypeId::UInt64);
  return vectorize([](UInt64 number) noexcept { return kHash(number); })(call);
}

Int32 jumpConsistentHash(UInt64 key, Int64 buckets) {
  if (buckets <= 0 || buckets > INT32_MAX)
    throw Error(ErrorCode::BAD_ARGUMENTS, "Function jumpConsistentHash takes 1 to {} buckets, not {}", INT32_MAX,
                buckets);
  Int64 bucket = 0;
  for (Int64 next = 0; next < buckets;) {
    bucket = next;
    key = key * 2862933555777941757 + 1;
    next = static_cast<Int64>(static_cast<Float64>(bucket + 1) * (0x1p31 / static_cast<Float64>((key >> 33) + 1)));
  }
  return static_cast<Int32>(bucket);
}

Int32 javaHashOfBytes(Text bytes) noexcept {
  UInt32 hash = 0;
  for (const char byte : bytes) hash = 31 * hash + static_cast<Int8>(byte);
  return static_cast<Int32>(hash);
}

BoundFunction bindJavaHash(Call& call) {
  call.expectCount(1);
  const DataType type = call.type(0);
  if (type.isStringOrFixedString()) return vectorize<javaHashOfBytes>()(call);
  if (!type.isSignedInteger())
    throw Error(ErrorCode::NOT_IMPLEMENTED, "Function javaHash takes a string or a signed integer, not {}",
                type.name());
  const UInt64 high_mask = type.id() == TypeId::Int64 ? UINT32_MAX : 0;
  return vectorize([=](UInt64 bits) noexcept { return static_cast<Int32>(bits ^ (bits >> 32 & high_mask)); })(call);
}
}  // namespace

void registerValueHashes(FunctionRegistry& registry) {
  using enum Algorithm::Combining;
  const auto add = [&](Text name, Text kind, Algorithm algorithm) {
    registry.add(name, fmt::format("A {}-bit hash of any values: {}.", 8 * algorithm.width, kind), hashing(algorithm));
  };
  add("cityHash64", "CityHash 1.0.2", {8, City, widened<cityHash64>, true});
  add("farmFingerprint64", "FarmHash's fingerprint", {8, Farm, widened<farmFingerprint64>, true});
  add("sipHash64", "SipHash-2-4", {8, Rehash, widened<sipHash64>});
  add("sipHash128", "ClickHouse's form of SipHash", {16, Rehash, sipHash128});
  add("sipHash128Reference", "the standard form of SipHash", {16, Rehash, sipHash128Reference});
  add("halfMD5", "the first half of MD5", {8, Rehash, halfMd5});
  add("xxHash32", "xxHash", {4, Xor, xxHash32});
  add("xxHash64", "xxHash", {8, City, xxHash64});
  add("xxh3", "XXH3", {8, City, xxHash3});
  add("murmurHash2_32", "MurmurHash2", {4, Xor, widened<murmur2Narrow, 0>});
  add("murmurHash2_64", "MurmurHash2", {8, Xor, widened<murmur2Wide, 0>});
  add("gccMurmurHash", "MurmurHash2 with GCC's seed", {8, Xor, widened<murmur2Wide, 0xC70F6907>});
  add("kafkaMurmurHash", "MurmurHash2 as Kafka picks partitions", {4, Xor, kafkaMurmur});
  add("murmurHash3_32", "MurmurHash3", {4, Xor, widened<murmur3Narrow>});
  add("murmurHash3_64", "MurmurHash3", {8, Xor, foldedMurmur3});
  add("murmurHash3_128", "MurmurHash3", {16, Rehash, murmur3Wide});
  registry.add("intHash32", "A 32-bit hash of an integer.", bindIntegerHash<intHash32>);
  registry.add("intHash64", "A 64-bit hash of an integer.", bindIntegerHash<intHash64>);
  registry.add("jumpConsistentHash", "A key's bucket among n, such that few keys move when n grows.",
               vectorize<jumpConsistentHash>());
  registry.add("javaHash", "Java's hashCode of a string's bytes or a signed integer.", bindJavaHash);
  registry.add("hiveHash", "javaHash of a string, without the sign bit.",
               vectorize([](Text text) noexcept -> Int32 { return javaHashOfBytes(text) & INT32_MAX; }));
}
}  // namespace stoa
