#include "server/access/credentials.h"
#include <Poco/Exception.h>
#include <Poco/Net/HTTPBasicCredentials.h>
#include "common/text/ascii.h"
#include "engine/access/user.h"

namespace stoa {
namespace {
/// Whoever offers two passwords must not be led to think that both were checked.
void offer(Credentials& credentials, std::string Credentials::* part, std::string_view value) {
  credentials.are_given = true;
  std::string& known = credentials.*part;
  if (known.empty()) known = value;
  if (value.empty() || value == known) return;
  throw Error(ErrorCode::AUTHENTICATION_FAILED,
              "Authentication failed: the request has two different users or passwords. Give them in one way only");
}

void offerBasic(Credentials& credentials, std::string_view authorization) {
  constexpr std::string_view kScheme = "basic ";
  try {
    if (!equalsIgnoringCase(authorization.substr(0, kScheme.size()), kScheme)) throw Poco::DataFormatException();
    const Poco::Net::HTTPBasicCredentials basic{std::string(authorization.substr(kScheme.size()))};
    offer(credentials, &Credentials::user, basic.getUsername());
    offer(credentials, &Credentials::password, basic.getPassword());
  } catch (const Poco::Exception&) {
    throw Error(ErrorCode::AUTHENTICATION_FAILED, "The Authorization header is not of the Basic kind, or is malformed");
  }
}
}  // namespace

Credentials credentialsOf(const RequestHead& head) {
  Credentials credentials;
  for (const auto& [name, value] : head.parameters) {
    if (name == "user") offer(credentials, &Credentials::user, value);
    if (name == "password") offer(credentials, &Credentials::password, value);
  }
  for (const auto& [name, value] : head.fields) {
    if (name == "x-clickhouse-user") offer(credentials, &Credentials::user, value);
    if (name == "x-clickhouse-key") offer(credentials, &Credentials::password, value);
    if (name == "authorization") offerBasic(credentials, value);
  }
  if (credentials.user.empty()) credentials.user = kDefaultUser;
  return credentials;
}
}  // namespace stoa
