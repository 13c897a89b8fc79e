// Cryptographic digests, from OpenSSL.
#pragma once
#include <openssl/evp.h>
#include <memory>
#include <string_view>

namespace stoa {
/// For one thread.
class Digest {
 public:
  /// By OpenSSL's name for it. Throws OPENSSL_ERROR if the system lacks or forbids it.
  explicit Digest(const char* algorithm);

  size_t size() const { return EVP_MD_get_size(algorithm_.get()); }
  /// Valid until the next call.
  std::string_view of(std::string_view bytes);

 private:
  std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> algorithm_;
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_;
  unsigned char result_[EVP_MAX_MD_SIZE] = {};
};
}  // namespace stoa
