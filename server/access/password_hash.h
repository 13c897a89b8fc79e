// What the server keeps of a password: enough to recognise it, and no more.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stoa {
class PasswordHash {
 public:
  static constexpr size_t kMaxPasswordBytes = 1024;
  using Digest = std::array<unsigned char, 32>;

  /// By scrypt, with a new salt. Slow.
  static PasswordHash make(std::string_view password);
  /// Reads what text() writes. Nothing if it is malformed, or would take too much memory or time to check.
  static std::optional<PasswordHash> parse(std::string_view text);
  /// ClickHouse's two kinds, which have no salt and are quick to check.
  static PasswordHash ofPlain(std::string_view password);
  static std::optional<PasswordHash> parseSha256(std::string_view hex);

  /// As slow to check as this one, and no password matches it.
  PasswordHash decoy() const;
  bool isSlow() const { return cost_ > 0; }
  /// Takes as long wherever the password differs.
  bool matches(std::string_view password) const;
  /// Stands for this hash together with `password`. Quick, and of no use to someone who lacks `key`.
  Digest seal(const Digest& key, std::string_view password) const;
  /// `scrypt:N:r:p:SALT:HASH`, the last two in hexadecimal.
  std::string text() const;

  static Digest randomDigest();

 private:
  Digest derive(std::string_view password) const;

  // scrypt's N, r and p.
  uint64_t cost_ = 0;
  uint64_t block_size_ = 0;
  uint64_t passes_ = 0;
  std::array<unsigned char, 16> salt_{};
  Digest digest_{};
};
}  // namespace stoa
