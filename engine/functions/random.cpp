// Random numbers and strings, not fit for secrets.
#include <cmath>
#include <random>
#include "common/hash.h"
#include "common/text/utf8.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// A generator for the standard library's distributions.
struct RandomBits {
  using result_type = UInt64;  // NOLINT(readability-identifier-naming)
  static constexpr UInt64 min() { return 0; }
  static constexpr UInt64 max() { return UINT64_MAX; }
  UInt64 operator()() { return hashWord(hashWord(++counter)); }
  /// From 0 up to 1.
  Float64 fraction() { return static_cast<Float64>((*this)() >> 11) * 0x1p-53; }

  UInt64 counter = hashWord(std::random_device()(), UInt64{std::random_device()()} << 32);
};

RandomBits& threadBits() {
  thread_local RandomBits bits;
  return bits;
}

/// `draw` takes the bits and two parameters, of which the call gives `count` as constants. One more argument is
/// ignored: it only keeps two calls from being computed as one.
template <class Draw>
FunctionBinder drawing(Draw draw, size_t count = 0, std::string_view range = {},
                       bool (*in_range)(Float64, Float64) = nullptr) {
  return [=](Call& call) -> BoundFunction {
    call.expectCount(count, count + 1);
    Float64 given[2] = {};
    for (size_t i = 0; i < count; ++i) {
      call.expectTypes(call.type(i).isNumber() && !call.constant(i).isNull(), "constant numbers");
      given[i] = call.constant(i).as<Float64>();
    }
    if (!std::isfinite(given[0]) || !std::isfinite(given[1]) || (in_range && !in_range(given[0], given[1])))
      throw Error(ErrorCode::BAD_ARGUMENTS, "Function {} takes {}", call.name(), range);
    using T = decltype(draw(threadBits(), 0, 0));
    const auto kernel = [=](Vectors /*arguments*/, size_t rows) {
      RandomBits& bits = threadBits();
      Buffer<T> values(rows);
      for (T& value : values) value = draw(bits, given[0], given[1]);
      return Vector::flat(std::move(values));
    };
    return {.result = DataType::of(physicalTypeOf<T>()), .kernel = kernel, .deterministic = false};
  };
}

UInt32 draw32(RandomBits& bits, Float64 /*unused*/, Float64 /*unused*/) { return bits() >> 32; }
UInt64 draw64(RandomBits& bits, Float64 /*unused*/, Float64 /*unused*/) { return bits(); }
Float64 drawCanonical(RandomBits& bits, Float64 /*unused*/, Float64 /*unused*/) { return bits.fraction(); }
Float64 drawUniform(RandomBits& bits, Float64 low, Float64 high) { return std::lerp(low, high, bits.fraction()); }
Float64 drawNormal(RandomBits& bits, Float64 mean, Float64 deviation) {
  return mean + deviation * std::normal_distribution()(bits);
}
Float64 drawLogNormal(RandomBits& bits, Float64 mean, Float64 deviation) {
  return std::exp(drawNormal(bits, mean, deviation));
}
Float64 drawExponential(RandomBits& bits, Float64 rate, Float64 /*unused*/) {
  return -std::log1p(-bits.fraction()) / rate;
}
UInt8 drawBernoulli(RandomBits& bits, Float64 chance, Float64 /*unused*/) { return bits.fraction() < chance; }
UInt64 drawPoisson(RandomBits& bits, Float64 mean, Float64 /*unused*/) {
  return mean == 0 ? 0 : std::poisson_distribution<UInt64>(mean)(bits);
}
UInt64 drawBinomial(RandomBits& bits, Float64 trials, Float64 chance) {
  return std::binomial_distribution<UInt64>(static_cast<UInt64>(trials), chance)(bits);
}

bool isChance(Float64 number) { return number >= 0 && number <= 1; }
bool isCount(Float64 number) { return number >= 0 && number <= 1e9; }

/// `append` adds one random character.
FunctionBinder randomText(void (*append)(UInt64 bits, std::string& out)) {
  return [append](Call& call) {
    call.expectCount(1, 2);
    call.arguments().resize(1);
    BoundFunction function = vectorize([append](UInt64 length, std::string& out) {
                               checkStringSize(length);
                               for (RandomBits& bits = threadBits(); length > 0; --length) append(bits() >> 32, out);
                             }).takingFloats()(call);
    function.deterministic = false;
    return function;
  };
}

void appendByte(UInt64 bits, std::string& out) { out += static_cast<char>(bits); }
void appendPrintable(UInt64 bits, std::string& out) { out += static_cast<char>(' ' + bits % ('~' - ' ' + 1)); }
void appendCodePoint(UInt64 bits, std::string& out) {
  constexpr char32_t kFirstSurrogate = 0xD800;
  constexpr char32_t kSurrogates = 0x800;
  const char32_t code = bits % (0x110000 - kSurrogates);
  appendUtf8(code < kFirstSurrogate ? code : code + kSurrogates, out);
  checkStringSize(out.size());
}

ExpressionPtr bindRandConstant(Call& call) {
  call.expectCount(0, 1);
  return makeConstant(Value(draw32(threadBits(), 0, 0)), TypeId::UInt32);
}
}  // namespace

void registerRandom(FunctionRegistry& registry) {
  const auto add = [&](std::string_view name, std::string_view help, FunctionBinder bind) -> FunctionEntry& {
    return registry.add(name, help, std::move(bind)).seesNulls();
  };
  const auto has_deviation = [](Float64 /*mean*/, Float64 deviation) { return deviation >= 0; };
  add("rand", "A random UInt32, not fit for secrets.", drawing(draw32)).anyCase().alias("rand32");
  add("rand64", "A random UInt64, not fit for secrets.", drawing(draw64));
  add("randCanonical", "A random Float64 from 0 up to 1.", drawing(drawCanonical));
  add("randConstant", "A random UInt32 that is the same for every row.", bindRandConstant);
  add("randUniform", "A random Float64 between two bounds.",
      drawing(drawUniform, 2, "finite bounds, the lower one first",
              [](Float64 low, Float64 high) { return low <= high; }));
  add("randNormal", "A normally distributed number with this mean and standard deviation.",
      drawing(drawNormal, 2, "a finite mean and a deviation that is not negative", has_deviation));
  add("randLogNormal", "The exponential of randNormal.",
      drawing(drawLogNormal, 2, "a finite mean and a deviation that is not negative", has_deviation));
  add("randExponential", "An exponentially distributed number with this rate.",
      drawing(drawExponential, 1, "a positive rate", [](Float64 rate, Float64 /*unused*/) { return rate > 0; }));
  add("randBernoulli", "1 with this probability, else 0.",
      drawing(drawBernoulli, 1, "a probability from 0 to 1",
              [](Float64 chance, Float64 /*unused*/) { return isChance(chance); }));
  add("randPoisson", "A Poisson-distributed count with this mean.",
      drawing(drawPoisson, 1, "a mean from 0 to 1e9", [](Float64 mean, Float64 /*unused*/) { return isCount(mean); }));
  add("randBinomial", "The successes in so many trials, each with this probability.",
      drawing(drawBinomial, 2, "up to 1e9 trials and a probability from 0 to 1",
              [](Float64 trials, Float64 chance) { return isCount(trials) && isChance(chance); }));
  registry.add("randomString", "So many random bytes.", randomText(appendByte));
  registry.add("randomPrintableASCII", "So many random printable ASCII characters.", randomText(appendPrintable));
  registry.add("randomStringUTF8", "So many random code points.", randomText(appendCodePoint));
}
}  // namespace stoa
