// Serves the web console: its page at /play, and the page's files below that.
#include "common/text/escaping.h"
#include "server/api/routes.h"
#include "server/console/console_files.h"

namespace stoa {
namespace {
constexpr std::string_view kFolder = "/play/";

/// The page runs only its own files and talks only to this server. Trusted Types make the browser refuse any
/// assignment of markup, so a value cannot become HTML even by mistake.
constexpr std::string_view kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

std::string contentTypeOf(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}, {".svg", "image/svg+xml"}};
  for (const auto& [ending, type] : kTypes) {
    if (name.ends_with(ending)) return fmt::format("{}; charset=UTF-8", type);
  }
  return ResponseHead().content_type;
}
}  // namespace

std::unique_ptr<Exchange> serveConsole(const HttpCall& call) {
  const std::string_view path = call.head.path;
  // The page's links are relative, so that it also works below a proxy's prefix. They need it to be at /play.
  if (path == kFolder) return makeFixedResponse({.status = 302, .fields = {{"Location", "../play"}}}, "");
  const std::string_view name = path.starts_with(kFolder) ? path.substr(kFolder.size()) : "index.html";
  for (const ConsoleFile& file : consoleFiles()) {
    if (file.name != name) continue;
    return makeFixedResponse({.content_type = contentTypeOf(name),
                              .fields = {{"Content-Security-Policy", std::string(kPolicy)},
                                         {"X-Content-Type-Options", "nosniff"},
                                         {"Cache-Control", "no-cache"}}},
                             std::string(file.text));
  }
  throw HttpError(404, {ErrorCode::BAD_ARGUMENTS, "The console has no file {}", quoteExcerpt(name)});
}
}  // namespace stoa
