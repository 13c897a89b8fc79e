// Digests and checksums of a string's bytes.
#include "engine/functions/hashes/digest.h"
#include <zlib.h>
#include <array>
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;

FunctionBinder digesting(const char* algorithm) {
  return [algorithm](Call& call) {
    if (call.size() == 1 && call.type(0).id() == TypeId::IPv6)
      call.arguments()[0] = call.make("unhex", {call.make("hex", call.arguments())});
    const auto kernel = [algorithm](Vectors arguments, size_t rows) {
      Digest digest(algorithm);
      StringBuilder results(rows);
      for (const Text text : arguments[0].span<Text>()) results.append(digest.of(text));
      return std::move(results).finish();
    };
    const DataType result = DataType::fixedString(static_cast<Int64>(Digest(algorithm).size()));
    return Signature{{PhysicalType::String}, {result, kernel}}(call);
  };
}

UInt32 continueCrc32(UInt32 crc, Text text) {
  return text.empty() ? crc : crc32_z(crc, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

UInt64 crc64(Text text) noexcept {
  static constexpr auto kRemainders = [] {
    std::array<UInt64, 256> remainders{};
    for (size_t byte = 0; byte < remainders.size(); ++byte) {
      UInt64& remainder = remainders[byte] = byte;
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ (remainder % 2 * 0xC96C5795D7870F42);
    }
    return remainders;
  }();
  UInt64 crc = 0;
  for (const char byte : text) crc = kRemainders[static_cast<UInt8>(crc ^ byte)] ^ (crc >> 8);
  return crc;
}
}  // namespace

Digest::Digest(const char* algorithm)
    : algorithm_(EVP_MD_fetch(nullptr, algorithm, nullptr), EVP_MD_free), context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!algorithm_ || !context_) throw Error(ErrorCode::OPENSSL_ERROR, "OpenSSL does not offer {} here", algorithm);
}

Text Digest::of(Text bytes) {
  unsigned length = 0;
  if (!EVP_DigestInit_ex(context_.get(), algorithm_.get(), nullptr) ||
      !EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) ||
      !EVP_DigestFinal_ex(context_.get(), result_, &length)) {
    throw Error(ErrorCode::OPENSSL_ERROR, "OpenSSL failed to compute {}", EVP_MD_get0_name(algorithm_.get()));
  }
  return {reinterpret_cast<const char*>(result_), length};
}

void registerDigests(FunctionRegistry& registry) {
  const auto add = [&](Text name, const char* algorithm) {
    registry.add(name, fmt::format("The {} digest of a string, as bytes: hex prints them.", algorithm),
                 digesting(algorithm));
  };
  add("MD5", "MD5");
  add("SHA1", "SHA-1");
  add("SHA224", "SHA-224");
  add("SHA256", "SHA-256");
  add("SHA384", "SHA-384");
  add("SHA512", "SHA-512");
  add("SHA512_256", "SHA-512/256");
  add("RIPEMD160", "RIPEMD-160");
  registry
      .add("CRC32", "The CRC-32 of a string, as in zlib.",
           vectorize([](Text text) noexcept { return continueCrc32(0, text); }))
      .anyCase();
  registry
      .add("CRC32IEEE", "CRC32 without the inversions at its start and end.",
           vectorize([](Text text) noexcept { return ~continueCrc32(UINT32_MAX, text); }))
      .anyCase();
  registry.add("CRC64", "The CRC-64 of a string, with ECMA's polynomial.", vectorize<crc64>()).anyCase();
}
}  // namespace stoa
