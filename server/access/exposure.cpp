#include "server/access/exposure.h"
#include <Poco/Net/DNS.h>
#include <Poco/Net/NetException.h>
#include <algorithm>
#include "common/error.h"
#include "common/text/escaping.h"
#include "engine/context/configuration.h"
#include "server/access/login.h"
#include "server/config/log.h"

namespace stoa {
namespace {
bool isLoopback(const std::string& host) {
  if (host.empty()) return true;  // To the resolver, no name is this machine's loopback.
  if (const auto address = Network::ofSocket(host)) return address->isLoopback();
  try {
    return std::ranges::all_of(Poco::Net::DNS::hostByName(host, Poco::Net::DNS::DNS_HINT_NONE).addresses(),
                               &Poco::Net::IPAddress::isLoopback);
  } catch (const Poco::Exception& error) {
    throw Error(ErrorCode::NETWORK_ERROR, "Cannot listen on {}: {}", host, error.displayText());
  }
}

bool isOpenBeyondLoopback(const Login& login) {
  return !login.password && (!login.networks || !std::ranges::all_of(*login.networks, &Network::isLoopback));
}
}  // namespace

void refuseOpenUsersBeyondLoopback(const Configuration& configuration) {
  const ServerSettings& server = configuration.server;
  const auto open = std::ranges::find_if(configuration.users,
                                         [](const auto& entry) { return isOpenBeyondLoopback(*entry.second->login); });
  if (open == configuration.users.end() || server.listen_without_password || isLoopback(server.listen_host)) return;
  throw Error(
      ErrorCode::INVALID_CONFIG_PARAMETER,
      "Refusing to listen on {}, beyond loopback, while the user {} has no password. Give it one ({}a hash from "
      "`stoa password` in users.xml), keep its <networks> to loopback, or --set listen_without_password=1",
      server.listen_host, quoteString(open->first),
      open->first == kDefaultUser ? "STOA_PASSWORD in the environment, or " : "");
}

void refuseLostProtection(const Configuration& running, const Configuration& next) {
  const UserPtr default_user = running.findUser(kDefaultUser);
  const bool had_own_users = !default_user || !default_user->login->is_implicit;
  for (const auto& [name, user] : next.users) {
    if (user->login->is_implicit && had_own_users) {
      throw Error(ErrorCode::INVALID_CONFIG_PARAMETER,
                  "No file defines users any more. If that is meant, restart the server");
    }
    if (const UserPtr before = running.findUser(name); before && before->login->password && !user->login->password) {
      throw Error(ErrorCode::INVALID_CONFIG_PARAMETER,
                  "The user {} would lose its password. If that is meant, restart the server", quoteString(name));
    }
  }
}

void warnOfWeakPasswords(const Configuration& configuration) {
  for (const auto& [name, user] : configuration.users) {
    if (!user->login->is_weakly_stored) continue;
    writeLog(LogLevel::Warning, fmt::format("The password of the user {} is easy to recover from its file. Replace it "
                                            "with a <password_scrypt> from `stoa password`",
                                            quoteString(name)));
  }
}
}  // namespace stoa
