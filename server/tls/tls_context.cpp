#include "server/tls/tls_context.h"
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <cstring>
#include "common/error.h"

namespace stoa {
namespace {
void require(bool succeeded, std::string_view what, std::string_view file = "") {
  if (succeeded) return;
  throw Error(ErrorCode::OPENSSL_ERROR, "Cannot {}{}: {}", what, file, takeTlsFault());
}

/// OpenSSL would otherwise ask on the terminal, and a server would hang there.
int refusePassphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* was_asked) {
  *static_cast<bool*>(was_asked) = true;
  return -1;
}
}  // namespace

TlsContext::TlsContext() : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  ERR_clear_error();
  require(get() && SSL_CTX_set_min_proto_version(get(), TLS1_2_VERSION) == 1, "set TLS up");
  SSL_CTX_set_options(get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(get(), SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_session_cache_mode(get(), SSL_SESS_CACHE_OFF);  // Clients resume by tickets, which take no memory here.
}

TlsContext TlsContext::ofServer(const std::string& certificate_file, const std::string& key_file) {
  TlsContext tls;
  bool is_encrypted = false;
  SSL_CTX_set_default_passwd_cb(tls.get(), refusePassphrase);
  SSL_CTX_set_default_passwd_cb_userdata(tls.get(), &is_encrypted);
  require(SSL_CTX_set_cipher_list(tls.get(), "ECDHE+AESGCM:ECDHE+CHACHA20") == 1, "choose ciphers");
  const bool has_key = SSL_CTX_use_PrivateKey_file(tls.get(), key_file.c_str(), SSL_FILETYPE_PEM) == 1;
  if (is_encrypted) {
    throw Error(ErrorCode::OPENSSL_ERROR, "The private key {} has a passphrase. `openssl pkey` removes it", key_file);
  }
  require(has_key, "read a private key in PEM from ", key_file);
  require(SSL_CTX_use_certificate_chain_file(tls.get(), certificate_file.c_str()) == 1,
          "read a certificate in PEM from ", certificate_file);
  SSL_CTX_set_default_passwd_cb_userdata(tls.get(), nullptr);
  if (SSL_CTX_check_private_key(tls.get()) == 1) return tls;
  throw Error(ErrorCode::OPENSSL_ERROR, "The private key {} does not belong to the certificate {}", key_file,
              certificate_file);
}

TlsContext TlsContext::ofClient(const std::string& authority_file) {
  TlsContext tls;
  SSL_CTX_set_verify(tls.get(), SSL_VERIFY_PEER, nullptr);
  if (authority_file.empty()) {
    require(SSL_CTX_set_default_verify_paths(tls.get()) == 1, "read the system's certificates");
  } else {
    require(SSL_CTX_load_verify_file(tls.get(), authority_file.c_str()) == 1, "read certificates in PEM from ",
            authority_file);
  }
  return tls;
}

bool TlsContext::isOutOfDate() const {
  const X509* certificate = SSL_CTX_get0_certificate(get());
  return X509_cmp_timeframe(nullptr, X509_get0_notBefore(certificate), X509_get0_notAfter(certificate)) != 0;
}

std::string takeTlsFault() {
  const auto fault = ERR_get_error();
  const char* reason = ERR_SYSTEM_ERROR(fault) ? std::strerror(ERR_GET_REASON(fault)) : ERR_reason_error_string(fault);
  ERR_clear_error();
  return reason ? reason : "unknown fault";
}
}  // namespace stoa
