// `stoa password`: hashes a password for users.xml.
#include <unistd.h>
#include <iostream>
#include "common/error.h"
#include "server/access/password_hash.h"
#include "server/commands/command.h"
#include "server/commands/password_input.h"

namespace stoa {
namespace {
std::string readNewPassword() {
  if (!isatty(STDIN_FILENO)) return readPasswordLine(std::cin);
  std::string password = askPassword("Password: ");
  if (askPassword("Again: ") != password) throw Error(ErrorCode::BAD_ARGUMENTS, "The two passwords differ");
  return password;
}

int runPassword(const Arguments& /*arguments*/) {
  const std::string password = readNewPassword();
  if (password.empty() || password.size() > PasswordHash::kMaxPasswordBytes ||
      password.find('\0') != std::string::npos) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "A password has from 1 to {} bytes, none of them zero",
                PasswordHash::kMaxPasswordBytes);
  }
  fmt::print("{}\n", PasswordHash::make(password).text());
  return 0;
}
}  // namespace

Command passwordCommand() {
  return {.name = "password",
          .summary = "Hash a password, for <password_scrypt> in users.xml",
          .examples = {"stoa password  # asks for it", "stoa password < secret.txt"},
          .run = runPassword};
}
}  // namespace stoa
