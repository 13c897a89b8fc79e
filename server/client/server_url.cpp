// Checks a server's address.
#include "server/client/server_url.h"
#include <Poco/Exception.h>
#include "common/error.h"
#include "server/client/http_client.h"

namespace stoa {
Poco::URI parseServerUrl(const std::string& url) {
  try {
    Poco::URI parsed(url);
    if (parsed.getScheme() == "http" && !parsed.getHost().empty()) return parsed;
  } catch (const Poco::SyntaxException&) {
    // Refused below.
  }
  throw Error(ErrorCode::BAD_ARGUMENTS, "A server's address looks like {}, not '{}'", kDefaultUrl, url);
}
}  // namespace stoa
