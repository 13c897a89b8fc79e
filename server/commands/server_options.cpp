#include "server/commands/server_options.h"
#include <fmt/core.h>
#include "server/commands/password_input.h"

namespace stoa {
std::vector<Option> withServerOptions(const std::vector<Option>& own) {
  std::vector<Option> options = {
      {"--url", "URL", fmt::format("The server (default: {}). Parameters go with every query", kDefaultUrl)},
      {"-u,--user", "NAME", "Who to log in as (default: $STOA_USER, else default)"},
      {"--password", "TEXT", "Shows in the list of processes (default: $STOA_PASSWORD, or in $STOA_PASSWORD_FILE)"},
      {"--ask-password", "", "Ask for the password on the terminal"},
      {"--ca-file", "FILE", "The certificates to trust for an https:// URL (default: the system's)"}};
  options.insert(options.end(), own.begin(), own.end());
  return options;
}

ServerUrl serverOf(const Arguments& arguments) {
  ServerUrl server = parseServerUrl(arguments.text("--url").value_or(std::string(kDefaultUrl)),
                                    arguments.text("--ca-file").value_or(""));
  if (arguments.has("--user")) server.user = arguments.text("--user");
  if (arguments.has("--password")) server.password = arguments.text("--password");
  if (arguments.has("--ask-password")) server.password = askPassword("Password: ");
  if (const char* user = std::getenv("STOA_USER"); user && !server.user) server.user = user;
  if (server.password) return server;
  if (std::string password = passwordFromEnvironment(); !password.empty()) server.password = std::move(password);
  return server;
}
}  // namespace stoa
