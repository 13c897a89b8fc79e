#include "server/client/server_url.h"
#include <Poco/Exception.h>
#include <Poco/Net/HTTPBasicCredentials.h>
#include <Poco/Net/HTTPRequest.h>
#include "common/error.h"

namespace stoa {
namespace {
void takeCredentials(ServerUrl& server) {
  const std::string info = server.uri.getUserInfo();
  const size_t colon = info.find(':');
  if (!info.empty()) Poco::URI::decode(info.substr(0, colon), server.user.emplace());
  if (colon != std::string::npos) Poco::URI::decode(info.substr(colon + 1), server.password.emplace());
  server.uri.setUserInfo("");

  const Poco::URI::QueryParameters parameters = server.uri.getQueryParameters();
  server.uri.setRawQuery("");
  for (const auto& [name, value] : parameters) {
    if (name == "user") {
      server.user = value;
    } else if (name == "password") {
      server.password = value;
    } else {
      server.uri.addQueryParameter(name, value);
    }
  }
}
}  // namespace

std::string ServerUrl::name() const { return uri.getScheme() + "://" + uri.getAuthority(); }

std::string ServerUrl::authorization() const {
  if (!user && !password) return "";
  Poco::Net::HTTPRequest request;
  Poco::Net::HTTPBasicCredentials(user.value_or(""), password.value_or("")).authenticate(request);
  return request.get(Poco::Net::HTTPRequest::AUTHORIZATION);
}

ServerUrl parseServerUrl(const std::string& url, const std::string& authority_file) {
  try {
    ServerUrl server{Poco::URI(url)};
    takeCredentials(server);
    if (server.uri.getScheme() == "https") server.tls = TlsContext::ofClient(authority_file);
    if (!server.tls && !authority_file.empty())
      throw Error(ErrorCode::BAD_ARGUMENTS, "--ca-file needs an https:// --url");
    if ((server.tls || server.uri.getScheme() == "http") && !server.uri.getHost().empty()) return server;
  } catch (const Poco::SyntaxException&) {
    // Refused below.
  }
  throw Error(ErrorCode::BAD_ARGUMENTS, "--url is not a server's address, such as {} or https://HOST:8443",
              kDefaultUrl);
}
}  // namespace stoa
