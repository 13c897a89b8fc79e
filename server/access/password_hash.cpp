#include "server/access/password_hash.h"
#include <Poco/StringTokenizer.h>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <charconv>
#include <span>
#include "common/error.h"
#include "common/text/ascii.h"

namespace stoa {
namespace {
/// With these, one hash takes 32 MiB.
constexpr uint64_t kCost = 1 << 15;
constexpr uint64_t kBlockSize = 8;
constexpr uint64_t kMaxMemoryBytes = 257 << 20;
constexpr uint64_t kMaxPasses = 16;

void require(bool succeeded, std::string_view what) {
  if (!succeeded) throw Error(ErrorCode::OPENSSL_ERROR, "OpenSSL cannot {}", what);
}

const unsigned char* bytesOf(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

void fillAtRandom(std::span<unsigned char> bytes) {
  require(RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) == 1, "make random bytes");
}

bool parseNumber(std::string_view text, uint64_t& number) {
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end() && number > 0;
}

bool parseHex(std::string_view hex, std::span<unsigned char> bytes) {
  if (hex.size() != 2 * bytes.size()) return false;
  for (size_t at = 0; at < hex.size(); ++at) {
    if (hexDigitValue(hex[at]) < 0) return false;
    bytes[at / 2] = bytes[at / 2] << 4 | hexDigitValue(hex[at]);
  }
  return true;
}
}  // namespace

PasswordHash PasswordHash::make(std::string_view password) {
  PasswordHash hash;
  hash.cost_ = kCost;
  hash.block_size_ = kBlockSize;
  hash.passes_ = 1;
  fillAtRandom(hash.salt_);
  hash.digest_ = hash.derive(password);
  return hash;
}

std::optional<PasswordHash> PasswordHash::parse(std::string_view text) {
  const Poco::StringTokenizer fields(std::string(text), ":");
  PasswordHash hash;
  const bool is_whole = fields.count() == 6 && fields[0] == "scrypt" && parseNumber(fields[1], hash.cost_) &&
                        parseNumber(fields[2], hash.block_size_) && parseNumber(fields[3], hash.passes_) &&
                        parseHex(fields[4], hash.salt_) && parseHex(fields[5], hash.digest_);
  if (!is_whole || hash.passes_ > kMaxPasses) return std::nullopt;
  // With nowhere to put a hash, this only checks the parameters.
  const int fits =
      EVP_PBE_scrypt(nullptr, 0, nullptr, 0, hash.cost_, hash.block_size_, hash.passes_, kMaxMemoryBytes, nullptr, 0);
  return fits == 1 ? std::optional(hash) : std::nullopt;
}

PasswordHash PasswordHash::ofPlain(std::string_view password) {
  PasswordHash hash;
  hash.digest_ = hash.derive(password);
  return hash;
}

std::optional<PasswordHash> PasswordHash::parseSha256(std::string_view hex) {
  PasswordHash hash;
  return parseHex(hex, hash.digest_) ? std::optional(hash) : std::nullopt;
}

PasswordHash PasswordHash::decoy() const {
  PasswordHash hash = *this;
  hash.digest_ = randomDigest();
  return hash;
}

bool PasswordHash::matches(std::string_view password) const {
  // scrypt pads a password with zero bytes, and so would take one that ends in more of them.
  return CRYPTO_memcmp(derive(password).data(), digest_.data(), digest_.size()) == 0 && !password.ends_with('\0');
}

PasswordHash::Digest PasswordHash::seal(const Digest& key, std::string_view password) const {
  std::string message = fmt::format("{}:{}:{}:", cost_, block_size_, passes_);
  message.append(salt_.begin(), salt_.end()).append(digest_.begin(), digest_.end()).append(password);
  Digest sealed{};
  require(HMAC(EVP_sha256(), key.data(), key.size(), bytesOf(message), message.size(), sealed.data(), nullptr),
          "compute an HMAC");
  return sealed;
}

std::string PasswordHash::text() const {
  return fmt::format("scrypt:{}:{}:{}:{:02x}:{:02x}", cost_, block_size_, passes_, fmt::join(salt_, ""),
                     fmt::join(digest_, ""));
}

PasswordHash::Digest PasswordHash::randomDigest() {
  Digest digest;
  fillAtRandom(digest);
  return digest;
}

PasswordHash::Digest PasswordHash::derive(std::string_view password) const {
  Digest digest{};
  require(isSlow() ? EVP_PBE_scrypt(password.data(), password.size(), salt_.data(), salt_.size(), cost_, block_size_,
                                    passes_, kMaxMemoryBytes, digest.data(), digest.size()) == 1
                   : SHA256(bytesOf(password), password.size(), digest.data()) != nullptr,
          "hash a password");
  return digest;
}
}  // namespace stoa
