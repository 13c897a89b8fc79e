// The start of a URL: its scheme, host and port.
#include <libpsl.h>
#include <algorithm>
#include "common/text/scalar_parsing.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;
constexpr size_t kNowhere = Text::npos;

bool isSchemeByte(char byte) { return isAsciiAlphanumeric(byte) || byte == '+' || byte == '-' || byte == '.'; }
bool endsAuthority(char byte) { return byte == '/' || byte == '?' || byte == '#'; }

Text protocol(Text url) noexcept {
  TextCursor in(url);
  const Text scheme = in.takeWhile(isSchemeByte);
  return !scheme.empty() && isAsciiLetter(scheme[0]) && in.skip(':') && in.rest().size() > 2 ? scheme : Text();
}

/// `user:password@host:port`. It need not have `scheme://` or `//` before it.
Text authority(Text url) noexcept {
  constexpr size_t kMaxScheme = 13;
  TextCursor in(url);
  const size_t scheme = in.takeWhile(isSchemeByte).size();
  if (scheme > kMaxScheme || !in.skipWord(scheme == 0 ? "//" : "://")) in = TextCursor(url);
  return in.takeWhile([](char byte) { return !endsAuthority(byte); });
}

/// A name with a dot in it, or nothing.
Text checkedHost(Text host) {
  constexpr Text kForbidden = " \t<>%{}|\\^~[];=&";
  bool dotted = false;
  char previous = '.';
  for (const char byte : host) {
    if (byte == '.' ? previous == '.' : !isAsciiAlphanumeric(byte) && kForbidden.find(byte) != kNowhere) return {};
    dotted |= byte == '.';
    previous = byte;
  }
  return dotted && previous != '.' ? host : Text();
}

/// The first colon ends it, even that of a password.
Text uncheckedHost(Text url) {
  Text host = authority(url);
  host = host.substr(0, host.find(':'));
  return host.substr(host.rfind('@') + 1);
}

Text plainHost(Text url) noexcept { return checkedHost(uncheckedHost(url)); }

/// As RFC 3986 has it: after any user and password, and possibly an IPv6 address in brackets.
Text rfcHost(Text url) noexcept {
  Text host = authority(url);
  host = host.substr(host.rfind('@') + 1);
  if (host.starts_with('[') && host.find(']') != kNowhere) return host.substr(1, host.find(']') - 1);
  return checkedHost(host.substr(0, host.find(':')));
}

Text whole(Text host) { return host; }
Text withoutWww(Text host) { return host.substr(host.starts_with("www.") ? 4 : 0); }

Text topLevel(Text host) {
  const size_t dot = host.rfind('.');
  return dot == kNowhere || dot + 1 == host.size() || isAsciiDigit(host[dot + 1]) ? Text() : host.substr(dot + 1);
}

Text lastLabels(Text host, size_t count) {
  for (size_t at = host.size(); at > 0; --at) {
    if (host[at - 1] == '.' && --count == 0) return host.substr(at);
  }
  return host;
}

/// The last two labels, or three if those two are a public suffix, as co.uk is.
Text registeredDomain(Text host) {
  if (host.find(':') != kNowhere) return {};  // An IPv6 address.
  const Text two = lastLabels(host, 2);
  const bool is_suffix = two.size() < host.size() && psl_is_public_suffix2(psl_builtin(), std::string(two).c_str(),
                                                                           PSL_TYPE_ANY | PSL_TYPE_NO_STAR_RULE);
  return is_suffix ? lastLabels(host, 3) : two;
}

Text registeredWithoutWww(Text host) { return registeredDomain(withoutWww(host)); }

Text registeredLabel(Text host) {
  const Text domain = registeredWithoutWww(host);
  return domain.substr(0, domain.find('.'));
}

UInt16 portAfter(Text host, Text url, UInt16 otherwise) {
  if (host.empty()) return otherwise;
  TextCursor in(url.substr(host.data() + host.size() - url.data()));
  in.skip(']');
  if (!in.skip(':')) return otherwise;
  UInt64 port = 0;
  const bool valid = parseDigits(in.takeWhile([](char byte) { return !endsAuthority(byte); }), port);
  return valid && port <= UINT16_MAX ? port : otherwise;
}

FunctionBinder portBinder(Text (*find_host)(Text)) {
  return [find_host](Call& call) {
    call.expectTypes(call.size() != 2 || (call.type(1).isInteger() && !call.type(1).isSignedInteger() &&
                                          widthOf(call.type(1).physical()) <= 2),
                     "a URL and optionally a UInt16");
    return vectorize(
               [find_host](Text url, UInt16 otherwise) noexcept { return portAfter(find_host(url), url, otherwise); })
        .withDefault(Value(0))(call);
  };
}

void cutWww(Text url, std::string& out) {
  const Text host = uncheckedHost(url);
  out = url;
  if (host.starts_with("www.") && authority(url).data() != url.data()) out.erase(host.data() - url.data(), 4);
}

/// Adds a function of the host, and its twin that finds the host by the RFC.
void addHostFunction(FunctionRegistry& registry, const std::string& name, std::string_view help, Text (*part)(Text)) {
  const auto of = [part](Text (*find_host)(Text)) {
    return vectorize([=](Text url) noexcept { return part(find_host(url)); });
  };
  registry.add(name, help, of(plainHost));
  registry.add(name + "RFC", name + ", also for URLs with a password or an IPv6 address.", of(rfcHost));
}
}  // namespace

void registerUrlHosts(FunctionRegistry& registry) {
  registry.add("protocol", "A URL's scheme, such as https.", vectorize<protocol>());
  registry.add("netloc", "A URL's user:password@host:port.", vectorize<authority>());
  registry.add("cutWWW", "The URL without the www. that begins its host.", vectorizeInfallible<cutWww>());
  registry.add("port", "A URL's port, or else the second argument or 0.", portBinder(plainHost));
  registry.add("portRFC", "port, also for URLs with a password or an IPv6 address.", portBinder(rfcHost));
  addHostFunction(registry, "domain", "A URL's host, or '' if that has no dot.", whole);
  addHostFunction(registry, "domainWithoutWWW", "domain, without a leading www.", withoutWww);
  addHostFunction(registry, "topLevelDomain", "The last label of a URL's host.", topLevel);
  addHostFunction(registry, "firstSignificantSubdomain", "The label before a host's public suffix: b for a.b.co.uk.",
                  registeredLabel);
  addHostFunction(registry, "cutToFirstSignificantSubdomain", "The host from that label on: b.co.uk for a.b.co.uk.",
                  registeredWithoutWww);
  addHostFunction(registry, "cutToFirstSignificantSubdomainWithWWW",
                  "cutToFirstSignificantSubdomain, where that label may be a leading www.", registeredDomain);
}
}  // namespace stoa
