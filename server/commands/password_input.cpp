#include "server/commands/password_input.h"
#include <openssl/evp.h>
#include <cstring>
#include <fstream>
#include "common/error.h"
#include "server/access/password_hash.h"

namespace stoa {
namespace {
/// One more than a password may have, so that a longer one is noticed, and the zero that ends it.
constexpr size_t kLineBytes = PasswordHash::kMaxPasswordBytes + 2;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}
}  // namespace

std::string passwordFromEnvironment() {
  const std::string_view password = variable("STOA_PASSWORD");
  const std::string path(variable("STOA_PASSWORD_FILE"));
  if (path.empty()) return std::string(password);
  if (!password.empty()) throw Error(ErrorCode::BAD_ARGUMENTS, "Set STOA_PASSWORD or STOA_PASSWORD_FILE, not both");
  std::ifstream file(path);
  if (!file) throw Error(ErrorCode::CANNOT_OPEN_FILE, "Cannot open the STOA_PASSWORD_FILE: {}", std::strerror(errno));
  std::string line = readPasswordLine(file);
  if (line.empty()) throw Error(ErrorCode::BAD_ARGUMENTS, "The STOA_PASSWORD_FILE {} holds no password", path);
  return line;
}

std::string askPassword(const char* prompt) {
  std::array<char, kLineBytes> line{};
  if (EVP_read_pw_string(line.data(), line.size() - 1, prompt, 0) != 0) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "No password was entered");
  }
  return line.data();
}

std::string readPasswordLine(std::istream& input) {
  std::string line;
  for (char byte = 0; line.size() < kLineBytes && input.get(byte) && byte != '\n';) line += byte;
  if (line.ends_with('\r')) line.pop_back();
  return line;
}
}  // namespace stoa
