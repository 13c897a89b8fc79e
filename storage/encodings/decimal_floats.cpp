#include "storage/encodings/decimal_floats.h"
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include "storage/encodings/integer_encoder.h"
#include "storage/encodings/integer_stream.h"

namespace stoa {
namespace {
constexpr size_t kMinRows = 2048;
constexpr size_t kSampleRows = 64;
/// What a correction takes besides its bits: its row's number.
constexpr size_t kCorrectionBits = 16;

constexpr std::array kPowersOfTen = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                     1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
/// An integer below 2^51 that is added to this lands in its lowest bits. Unlike a cast, that vectorizes on any CPU.
constexpr Float64 kShifter = 0x1.8p52;
constexpr Float64 kMaxDigits = 0x1p50;

class Scale {
 public:
  explicit Scale(DecimalExponents exponents)
      : up_(kPowersOfTen[exponents.up]),
        down_(1 / kPowersOfTen[exponents.down]),
        inverse_(kPowersOfTen[exponents.down - exponents.up]) {}

  /// Only a guess, which is 0 for what is out of range.
  Int64 digitsOf(Float64 value) const {
    const Float64 scaled = value * inverse_;
    const Float64 shifted = (std::abs(scaled) < kMaxDigits ? scaled : 0) + kShifter;
    return std::bit_cast<Int64>(shifted) - std::bit_cast<Int64>(kShifter);
  }

  UInt64 bitsOf(UInt64 digits) const {
    const Float64 number = std::bit_cast<Float64>(digits + std::bit_cast<UInt64>(kShifter)) - kShifter;
    return std::bit_cast<UInt64>(number * up_ * down_);
  }

 private:
  Float64 up_;
  Float64 down_;
  Float64 inverse_;
};

size_t estimateBits(std::span<const Float64> sample, DecimalExponents exponents) {
  const Scale scale(exponents);
  Int64 min = INT64_MAX;
  Int64 max = INT64_MIN;
  size_t corrections = 0;
  for (const Float64 value : sample) {
    const Int64 digits = scale.digitsOf(value);
    min = std::min(min, digits);
    max = std::max(max, digits);
    corrections += scale.bitsOf(digits) != std::bit_cast<UInt64>(value);
  }
  return sample.size() * std::bit_width(static_cast<UInt64>(max - min)) + corrections * (64 + kCorrectionBits);
}

std::optional<DecimalExponents> chooseExponents(std::span<const Float64> values) {
  std::array<Float64, kSampleRows> sample{};
  size_t repeats = 0;
  for (size_t i = 0; i < kSampleRows; ++i) {
    const size_t row = i * (values.size() / kSampleRows) + i % 16;
    sample[i] = values[row];
    repeats += values[row] == values[row + 1];
  }
  // Runs and a usual value are as small without this, and quicker to decode.
  if (repeats > kSampleRows / 2) return std::nullopt;
  std::optional<DecimalExponents> best;
  size_t fewest_bits = kSampleRows * 64 * 5 / 8;
  for (size_t down = 0; down < kPowersOfTen.size(); ++down) {
    for (size_t up = 0; up <= down; ++up) {
      const DecimalExponents exponents{static_cast<UInt8>(down), static_cast<UInt8>(up)};
      if (const size_t bits = estimateBits(sample, exponents); bits < fewest_bits) {
        fewest_bits = bits;
        best = exponents;
      }
    }
  }
  return best;
}

class DecimalFloatDecoder final : public ColumnDecoder {
 public:
  DecimalFloatDecoder(BinaryReader& in, size_t rows, DecimalExponents exponents)
      : scale_(exponents), digits_(Stream::open(in, rows)), corrections_(Stream::open(in, rows)) {
    if (rows == 0 || (corrections_->isConstant() && corrections_->decode(0, 1)[0] == 0)) corrections_.reset();
  }

  Vector read(const RowSubset& rows, const StringBytes& /*strings*/) const override {
    const auto read_stream = [&](const Stream& stream) {
      return rows.listed ? stream.fetch(*rows.listed) : stream.decode(rows.begin, rows.end);
    };
    Buffer<UInt64> values = read_stream(*digits_);
    for (const Scale scale = scale_; UInt64 & value : values) value = scale.bitsOf(value);
    if (corrections_) {
      std::ranges::transform(values, read_stream(*corrections_), values.begin(), std::bit_xor());
    }
    return Vector::flat(PhysicalType::Float64, rows.size(), std::move(values).release());
  }

 private:
  using Stream = IntegerStream<UInt64>;

  Scale scale_;
  std::unique_ptr<Stream> digits_;
  std::unique_ptr<Stream> corrections_;  ///< Null if there are none.
};
}  // namespace

std::optional<DecimalExponents> chooseDecimalExponents(const Vector& flat) {
  if (flat.type() != PhysicalType::Float64 || flat.size() < kMinRows) return std::nullopt;
  return chooseExponents(flat.span<Float64>());
}

void encodeDecimalFloats(std::span<const Float64> values, DecimalExponents exponents, BinaryWriter& out) {
  const Scale scale(exponents);
  Buffer<UInt64> digits(values.size());
  Buffer<UInt64> corrections(values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    digits[row] = scale.digitsOf(values[row]);
    corrections[row] = scale.bitsOf(digits[row]) ^ std::bit_cast<UInt64>(values[row]);
  }
  // A value that needs a correction anyway borrows a neighbour's digits, so that it does not widen their range.
  const auto exact = std::ranges::find(corrections, 0U);
  UInt64 usable = exact == corrections.end() ? 0 : digits[exact - corrections.begin()];
  for (size_t row = 0; row < values.size(); ++row) {
    if (corrections[row] != 0) {
      digits[row] = usable;
      corrections[row] = scale.bitsOf(usable) ^ std::bit_cast<UInt64>(values[row]);
    }
    usable = digits[row];
  }
  out.writeFixed(exponents.down);
  out.writeFixed(exponents.up);
  encodeIntegers<UInt64>(digits, out);
  encodeIntegers<UInt64>(corrections, out);
}

std::unique_ptr<ColumnDecoder> openDecimalFloats(BinaryReader& in, size_t rows, PhysicalType type) {
  if (type != PhysicalType::Float64) in.fail("a column has an unknown type");
  const DecimalExponents exponents{in.readFixed<UInt8>(), in.readFixed<UInt8>()};
  if (exponents.down >= kPowersOfTen.size() || exponents.up > exponents.down) in.fail("an exponent is impossible");
  return std::make_unique<DecimalFloatDecoder>(in, rows, exponents);
}
}  // namespace stoa
