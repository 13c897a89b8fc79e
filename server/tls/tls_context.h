// What the TLS connections of one side share: a server's certificate, or the authorities that a client trusts.
#pragma once
#include <memory>
#include <string>

struct ssl_ctx_st;

namespace stoa {
/// TLS 1.2 and later. Thread-safe, and cheap to copy.
class TlsContext {
 public:
  /// Both files are PEM. Throws OPENSSL_ERROR, naming the file at fault.
  static TlsContext ofServer(const std::string& certificate_file, const std::string& key_file);
  /// With no `authority_file` it trusts what the system does.
  static TlsContext ofClient(const std::string& authority_file);

  /// Whether a server's certificate is outside its dates.
  bool isOutOfDate() const;
  ssl_ctx_st* get() const { return context_.get(); }

 private:
  TlsContext();
  std::shared_ptr<ssl_ctx_st> context_;
};

/// The first cause in this thread's queue of OpenSSL's errors, which is then emptied.
std::string takeTlsFault();
}  // namespace stoa
