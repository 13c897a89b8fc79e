#include "sql/secrets.h"
#include <algorithm>
#include "common/text/ascii.h"
#include "sql/lexer.h"

namespace stoa {
namespace {
bool isText(const Token& token) { return token.kind == Token::Kind::String || token.kind == Token::Kind::Unclosed; }

bool takesSecrets(const Token& function) {
  return function.isAnyOf({"aes_decrypt_mysql",
                           "aes_encrypt_mysql",
                           "azureBlobStorage",
                           "decrypt",
                           "deltaLake",
                           "encrypt",
                           "gcs",
                           "HMAC",
                           "hudi",
                           "iceberg",
                           "jdbc",
                           "mongodb",
                           "mysql",
                           "odbc",
                           "postgresql",
                           "redis",
                           "remote",
                           "remoteSecure",
                           "s3",
                           "s3Cluster",
                           "s3Queue",
                           "tryDecrypt",
                           "url"});
}

/// The first token that may be a secret, or the end.
Token findSecret(std::string_view sql) {
  Token before;
  Token last;
  bool has_call = false;
  bool has_dictionary = false;
  Token token = nextToken(sql, 0);
  for (; token.kind != Token::Kind::End; before = last, last = token, token = nextToken(sql, token.end())) {
    if (before.is("IDENTIFIED") && last.isAnyOf({"BY", "WITH"})) break;
    has_call = has_call || (token.is("(") && takesSecrets(last));
    has_dictionary = has_dictionary || token.is("DICTIONARY");
    if (has_call && (isText(token) || last.is(","))) break;
    if (last.is("=") ? namesSecret(before.text) : namesSecret(last.text) && (isText(token) || has_dictionary)) break;
  }
  return token;
}
}  // namespace

bool namesSecret(std::string_view name) {
  const std::string lower = toLowerAscii(name);
  return lower.ends_with("password") || lower.ends_with("secret_access_key");
}

std::string withoutSecrets(std::string_view sql) {
  const Token secret = findSecret(sql);
  if (secret.kind == Token::Kind::End) return std::string(sql);
  return std::string(sql.substr(0, secret.offset)).append(kHiddenSecret);
}

std::string withoutSecretsOf(std::string_view sql, const std::string& message) {
  // A message may quote only the start of a token, and escapes what is not plain. So its first plain bytes are sought.
  constexpr size_t kTellingBytes = 4;
  size_t end = std::string::npos;
  const Token first = findSecret(sql);
  for (Token token = first; token.kind != Token::Kind::End; token = nextToken(sql, token.end())) {
    if (!isText(token) && token.kind != Token::Kind::QuotedName && token.offset != first.offset) continue;
    const auto start = std::ranges::find_if(token.text, isWordByte);
    const std::string_view plain(start, std::find_if_not(start, token.text.end(), isWordByte));
    // Fewer would match any text, so the quote before them is sought too.
    const size_t quote = plain.size() < kTellingBytes && start != token.text.begin() ? 1 : 0;
    const std::string_view sought(start - quote, quote + std::min(plain.size(), kTellingBytes));
    if (!plain.empty()) end = std::min(end, message.find(sought));
  }
  return end == std::string::npos ? message : message.substr(0, end).append(kHiddenSecret);
}
}  // namespace stoa
