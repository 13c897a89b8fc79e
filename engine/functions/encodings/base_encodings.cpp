// Base32, Base58 and Base64.
#include <array>
#include <numeric>
#include "common/scheduler/task_group.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;

struct Alphabet {
  static constexpr UInt8 kNoDigit = 0xFF;

  /// `other_digits` are accepted in place of the last ones of `all_digits`.
  constexpr explicit Alphabet(Text all_digits, Text other_digits = {}) : digits(all_digits) {
    values.fill(kNoDigit);
    for (const Text some : {other_digits, digits}) {
      for (size_t i = 0; i < some.size(); ++i) values[static_cast<UInt8>(some[i])] = digits.size() - some.size() + i;
    }
  }
  UInt8 valueOf(char digit) const { return values[static_cast<UInt8>(digit)]; }

  Text digits;
  std::array<UInt8, 256> values{};
};

/// One of RFC 4648's encodings, in which a digit stands for some bits and = fills the last group of digits.
struct BitEncoding {
  size_t groupSize() const { return 8 / std::gcd(8, digit_bits); }

  void encode(Text bytes, std::string& out) const {
    UInt32 pending = 0;
    int bits = 0;
    const auto emit = [&](UInt32 value) { out += alphabet.digits[value & (alphabet.digits.size() - 1)]; };
    for (const char byte : bytes) {
      pending = pending << 8 | static_cast<UInt8>(byte);
      for (bits += 8; bits >= digit_bits; bits -= digit_bits) emit(pending >> (bits - digit_bits));
    }
    if (bits > 0) emit(pending << (digit_bits - bits));
    while (padded && out.size() % groupSize() != 0) out += '=';
  }

  bool decode(Text text, std::string& out) const {
    UInt32 pending = 0;
    int bits = 0;
    size_t digits = 0;
    size_t padding = 0;
    for (const char digit : text) {
      if (digit == '=') {
        ++padding;
      } else if (const UInt8 value = alphabet.valueOf(digit); value != Alphabet::kNoDigit && padding == 0) {
        ++digits;
        pending = pending << digit_bits | value;
        bits += digit_bits;
        if (bits >= 8) out += static_cast<char>(pending >> (bits -= 8));
      } else if (!isAsciiSpace(digit)) {
        return false;
      }
    }
    const size_t missing = -digits % groupSize();
    return bits < digit_bits && (padded ? padding == missing : padding <= missing);
  }

  Alphabet alphabet;
  int digit_bits;
  bool padded;
};

constexpr BitEncoding kBase32 = {Alphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "abcdefghijklmnopqrstuvwxyz234567"), 5,
                                 true};
constexpr BitEncoding kBase64 = {Alphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"), 6, true};
constexpr BitEncoding kBase64Url = {Alphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", "+/"),
                                    6, false};
constexpr Alphabet kBase58("123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz");

/// Writes a number, one digit's value to a byte, in another base. Leading zeros are kept one for one.
void changeBase(Text digits, UInt32 from, UInt32 to, std::string& out) {
  constexpr size_t kMaxBytes = 10'000;  // The work is quadratic.
  if (digits.size() > kMaxBytes)
    throw Error(ErrorCode::TOO_LARGE_STRING_SIZE, "Base58 takes at most {} bytes, not {}", kMaxBytes, digits.size());
  checkCancelled();
  for (const char digit : digits) {
    UInt32 carry = static_cast<UInt8>(digit);
    for (size_t at = 0; at < out.size() || carry > 0; ++at, carry /= to) {
      if (at == out.size()) out += '\0';
      carry += static_cast<UInt8>(out[at]) * from;
      out[at] = static_cast<char>(carry % to);
    }
  }
  out.append(std::min(digits.find_first_not_of('\0'), digits.size()), '\0');
  std::ranges::reverse(out);
}

void encodeBase58(Text bytes, std::string& out) {
  changeBase(bytes, 256, 58, out);
  for (char& digit : out) digit = kBase58.digits[digit];
}

bool decodeBase58(Text text, std::string& out) {
  std::string values(text);
  for (char& digit : values) digit = static_cast<char>(kBase58.valueOf(digit));
  if (values.find(static_cast<char>(Alphabet::kNoDigit)) != Text::npos) return false;
  changeBase(values, 58, 256, out);
  return true;
}

struct Codec {
  Text name;  ///< What follows "base" in the functions' names.
  void (*encode)(Text bytes, std::string& out);
  bool (*decode)(Text text, std::string& out);
};

template <const BitEncoding& kEncoding>
Codec codecOf(Text name) {
  return {name, [](Text bytes, std::string& out) { kEncoding.encode(bytes, out); },
          [](Text text, std::string& out) { return kEncoding.decode(text, out); }};
}

Signature decoding(Codec codec, bool or_empty) {
  return vectorize([=](Text text, std::string& out) {
    if (codec.decode(text, out)) return;
    if (!or_empty) throw Error(ErrorCode::INCORRECT_DATA, "{} is not valid Base{}", quoteExcerpt(text), codec.name);
    out.clear();
  });
}
}  // namespace

void registerBaseEncodings(FunctionRegistry& registry) {
  for (const Codec& codec : {codecOf<kBase32>("32"), Codec{"58", encodeBase58, decodeBase58}, codecOf<kBase64>("64"),
                             codecOf<kBase64Url>("64URL")}) {
    const auto named = [&](Text before, Text after) { return fmt::format("{}{}{}", before, codec.name, after); };
    registry
        .add(named("base", "Encode"), named("A string in Base", "."),
             vectorize([codec](Text bytes, std::string& out) { codec.encode(bytes, out); }))
        .alias(named("TO_BASE", ""))
        .anyCase();
    registry.add(named("base", "Decode"), named("The bytes that Base", " text stands for."), decoding(codec, false))
        .alias(named("FROM_BASE", ""))
        .anyCase();
    registry.add(named("tryBase", "Decode"), named("base", "Decode, or an empty string if the text is malformed."),
                 decoding(codec, true));
  }
}
}  // namespace stoa
