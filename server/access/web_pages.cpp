#include "server/access/web_pages.h"
#include <algorithm>
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "engine/context/server_settings.h"
#include "server/access/network.h"

namespace stoa {
namespace {
constexpr std::string_view kAfterScheme = "://";

/// `list` has commas or blanks between its items, and a star stands for any.
bool isListed(std::string_view item, std::string_view list) {
  while (!list.empty()) {
    std::string_view listed = list.substr(0, list.find_first_of(", \t\r\n"));
    list.remove_prefix(std::min(listed.size() + 1, list.size()));
    if (listed.ends_with('/')) listed.remove_suffix(1);
    if (listed == "*" || (!listed.empty() && equalsIgnoringCase(listed, item))) return true;
  }
  return false;
}

/// The origin of the page that made the request, as far as the browser tells.
std::optional<std::string_view> originOf(const RequestHead& head) {
  if (const auto origin = head.field("origin")) return origin;
  const std::optional<std::string_view> page = head.field("referer");
  if (!page) return std::nullopt;
  return page->substr(0, page->find('/', std::min(page->find(kAfterScheme), page->size()) + kAfterScheme.size()));
}

/// The scheme is left out: behind a proxy that ends TLS, it is not the server's.
bool isAt(std::string_view origin, std::string_view host) {
  const size_t at = origin.find(kAfterScheme);
  return at != std::string_view::npos && equalsIgnoringCase(origin.substr(at + kAfterScheme.size()), host);
}

/// What Host holds, less its port.
std::string nameOf(std::string_view host) {
  if (host.starts_with('[')) return std::string(host.substr(1, host.find(']') - 1));
  if (std::ranges::count(host, ':') == 1) host = host.substr(0, host.find(':'));
  if (host.ends_with('.')) host.remove_suffix(1);
  return toLowerAscii(host);
}

/// Whether no stranger's DNS decides where this name leads.
bool isOwnName(const std::string& name, const ServerSettings& settings) {
  return name.empty() || name == "localhost" || Network::ofSocket(name) || name.ends_with(".localhost") ||
         equalsIgnoringCase(name, settings.listen_host) || isListed(name, settings.http_allowed_hosts);
}
}  // namespace

void refuseOtherOrigins(const RequestHead& head, const ServerSettings& settings) {
  const std::optional<std::string_view> site = head.field("sec-fetch-site");
  const std::optional<std::string_view> origin = originOf(head);
  // No page can forge the first, and unlike the second it stays true behind a proxy that rewrites Host.
  const bool is_own = site ? *site == "same-origin" || (*site == "none" && !head.field("origin"))
                           : !origin || isAt(*origin, head.field("host").value_or(""));
  if (is_own || isListed(origin.value_or(""), settings.http_allowed_origins)) return;
  throw Error(ErrorCode::ACCESS_DENIED,
              "A web page of another origin may not run queries, unless http_allowed_origins lists it");
}

void refuseDisguisedPages(const RequestHead& head, const ServerSettings& settings) {
  if (const std::string name = nameOf(head.field("host").value_or("")); !isOwnName(name, settings)) {
    throw Error(ErrorCode::ACCESS_DENIED,
                "A user with no password is not served under the name {}, as any web page could claim it. Use the "
                "server's address, add the name to http_allowed_hosts, or set a password",
                quoteExcerpt(name));
  }
  // Browsers send Sec-Fetch-Site only over HTTPS and to localhost. Elsewhere, an image's request is like a typed one.
  const bool is_browser =
      head.field("user-agent").value_or("").starts_with("Mozilla/") && head.field("accept-language");
  if (is_browser && !head.field("sec-fetch-site") && !originOf(head) && !isListed("", settings.http_allowed_origins)) {
    throw Error(
        ErrorCode::ACCESS_DENIED,
        "The browser does not say which page is asking, and the user has no password. Use the console at /play");
  }
}
}  // namespace stoa
