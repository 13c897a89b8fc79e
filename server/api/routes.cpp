#include "server/api/routes.h"
#include <algorithm>
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "engine/context/configuration.h"
#include "engine/context/context_shared_part.h"
#include "server/api/authentication.h"

namespace stoa {
namespace {
std::unique_ptr<Exchange> servePing(const HttpCall& /*call*/) { return makeFixedResponse({}, "Ok.\n"); }

std::unique_ptr<Exchange> serveQueryOrPing(const HttpCall& call) {
  return call.head.parameters.empty() && !call.head.has_body ? servePing(call) : serveUser(call, serveQuery);
}

template <Handler kServe>
std::unique_ptr<Exchange> forUsers(const HttpCall& call) {
  return serveUser(call, kServe);
}

/// For messages. What follows an odd character may be a password in a malformed URL.
std::string plainStartOf(const std::string& path) {
  const auto is_plain = [](char byte) { return isWordByte(byte) || byte == '/' || byte == '.' || byte == '-'; };
  return {path.begin(), std::ranges::find_if_not(path, is_plain)};
}

struct Route {
  /// HEAD goes where GET does.
  std::string_view method;
  /// A star at its end stands for any text.
  std::string_view path;
  Handler serve;

  bool covers(std::string_view asked) const {
    return path.ends_with('*') ? asked.starts_with(path.substr(0, path.size() - 1)) : asked == path;
  }
};

// clang-format off
constexpr Route kRoutes[] = {
    {"GET", "/", serveQueryOrPing},
    {"POST", "/", forUsers<serveQuery>},
    {"POST", "/import", forUsers<serveImport>},
    {"GET", "/ping", servePing},
    {"GET", "/metrics", forUsers<serveMetrics>},
    {"GET", "/play", serveConsole},
    {"GET", "/play/*", serveConsole},
};
// clang-format on
}  // namespace

std::shared_ptr<const ServerSettings> Routes::settings() const {
  const std::shared_ptr<const Configuration> configuration = shared_.configuration();
  return {configuration, &configuration->server};
}

const std::shared_ptr<MemoryBudget>& Routes::memory() const { return shared_.memory(); }
const std::shared_ptr<MemoryBudget>& Routes::headMemory() const { return shared_.headMemory(); }

std::unique_ptr<Exchange> Routes::open(const RequestHead& head, const Channel& channel) {
  const std::string_view method = head.method == "HEAD" ? std::string_view("GET") : head.method;
  for (const Route& route : kRoutes) {
    if (route.covers(head.path) && route.method == method)
      return route.serve({head, channel, shared_, sessions_, passwords_});
  }
  std::string known;
  bool has_path = false;
  for (const Route& route : kRoutes) {
    known += fmt::format("{}{} {}", known.empty() ? "" : ", ", route.method, route.path);
    has_path |= route.covers(head.path);
  }
  throw HttpError(has_path ? 405 : 404, {ErrorCode::BAD_ARGUMENTS, "There is no handler for {}. Stoa answers {}",
                                         quoteExcerpt(head.method + " " + plainStartOf(head.path)), known});
}
}  // namespace stoa
