#include "server/tls/tls_session.h"
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <array>
#include "common/error.h"

namespace stoa {
namespace {
void require(bool succeeded) {
  if (!succeeded) throw Error(ErrorCode::NETWORK_ERROR, "TLS failed: {}", takeTlsFault());
}

/// OpenSSL's buffers never shrink, so they are given a record's worth at a time.
std::string_view takeSlice(std::string_view& bytes) {
  const std::string_view slice = bytes.substr(0, TlsSession::kRecordBytes);
  bytes.remove_prefix(slice.size());
  return slice;
}
}  // namespace

TlsSession::TlsSession(const TlsContext& context) : ssl_(SSL_new(context.get()), SSL_free) {
  ERR_clear_error();
  require(ssl_ != nullptr);
  SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  require(SSL_get_rbio(ssl_.get()) && SSL_get_wbio(ssl_.get()));
  SSL_set_accept_state(ssl_.get());
}

TlsSession::TlsSession(const TlsContext& context, const std::string& host) : TlsSession(context) {
  SSL_set_connect_state(ssl_.get());
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl_.get()), host.c_str()) != 1) {
    ERR_clear_error();
    require(SSL_set1_host(ssl_.get(), host.c_str()) == 1 && SSL_set_tlsext_host_name(ssl_.get(), host.c_str()) == 1);
  }
  conclude(SSL_do_handshake(ssl_.get()));
}

void TlsSession::receive(std::string_view bytes, std::string& plain) {
  ERR_clear_error();
  std::array<char, kRecordBytes> record;
  while (!bytes.empty() && !has_peer_finished_) {
    const std::string_view slice = takeSlice(bytes);
    require(BIO_write(SSL_get_rbio(ssl_.get()), slice.data(), static_cast<int>(slice.size())) > 0);
    for (size_t size = 0; conclude(SSL_read_ex(ssl_.get(), record.data(), record.size(), &size));) {
      plain.append(record.data(), size);
    }
  }
}

void TlsSession::send(std::string_view plain) {
  ERR_clear_error();
  while (!plain.empty()) {
    const std::string_view slice = takeSlice(plain);
    require(conclude(SSL_write(ssl_.get(), slice.data(), static_cast<int>(slice.size()))));
  }
}

void TlsSession::finish() {
  SSL_shutdown(ssl_.get());
  conclude(1);
}

bool TlsSession::conclude(int result) {
  const int outcome = SSL_get_error(ssl_.get(), result);
  BIO* written = SSL_get_wbio(ssl_.get());
  const size_t before = output_.size();
  output_.resize(before + BIO_ctrl_pending(written));
  BIO_read(written, output_.data() + before, static_cast<int>(output_.size() - before));
  is_established_ |= SSL_is_init_finished(ssl_.get()) == 1;
  has_peer_finished_ |= outcome == SSL_ERROR_ZERO_RETURN;
  if (outcome == SSL_ERROR_NONE || outcome == SSL_ERROR_WANT_READ || outcome == SSL_ERROR_ZERO_RETURN) {
    return outcome == SSL_ERROR_NONE;
  }
  const long verdict = SSL_get_verify_result(ssl_.get());
  require(verdict != X509_V_OK);
  throw Error(ErrorCode::NETWORK_ERROR, "The server's certificate is not accepted: {}. --ca-file names those to trust",
              X509_verify_cert_error_string(verdict));
}
}  // namespace stoa
