// The rest of a URL: its path, query string and fragment, and their percent-encoding.
#include <algorithm>
#include "common/text/text_cursor.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;
constexpr size_t kNowhere = Text::npos;

/// Empty, at the end of `text`, if the position lies beyond it.
Text from(Text text, size_t position) { return text.substr(std::min(position, text.size())); }
Text upToAny(Text text, Text bytes) { return text.substr(0, text.find_first_of(bytes)); }

/// `part` is a view into `text`.
void writeWithout(Text text, Text part, std::string& out) {
  const size_t start = part.data() - text.data();
  out.append(text.substr(0, start)).append(text.substr(start + part.size()));
}

Text pathFull(Text url) noexcept {
  const Text rest = from(url, url.find('/'));
  return rest.starts_with("//") ? from(rest, rest.find('/', 2)) : rest;
}

// With the ? or # that begins them.
Text markedQuery(Text url) { return upToAny(from(url, url.find('?')), "#"); }
Text markedFragment(Text url) { return from(url, url.find('#')); }
Text markedTail(Text url) { return url.find('?') == kNowhere ? markedFragment(url) : from(url, url.find('?')); }

Text queryAndFragment(Text url) noexcept {
  const Text tail = markedTail(url);
  return tail.substr(tail.starts_with('?') ? 1 : 0);
}

Signature cutting(Text (*part)(Text)) {
  return vectorizeInfallible([part](Text url, std::string& out) { writeWithout(url, part(url), out); });
}

/// The first `name=value` in the query string or the fragment. Empty if there is none.
Text findParameter(Text url, Text name) {
  const Text tail = from(url, url.find_first_of("?#"));
  for (size_t at = tail.find(name, 1); at != kNowhere; at = tail.find(name, at + 1)) {
    const Text rest = tail.substr(at + name.size());
    if (Text("?#&").find(tail[at - 1]) == kNowhere || !rest.starts_with('=')) continue;
    return tail.substr(at, name.size() + upToAny(rest, "&#").size());
  }
  return from(url, kNowhere);
}

void cutParameter(Text url, Text name, std::string& out) {
  Text part = findParameter(url, name);
  const size_t start = part.data() - url.data();
  if (url.substr(start + part.size()).starts_with('&')) {
    part = url.substr(start, part.size() + 1);
  } else if (!part.empty() && url[start - 1] == '&') {
    part = url.substr(start - 1, part.size() + 1);
  }
  writeWithout(url, part, out);
}

Binding bindCutParameter(Call& call) {
  if (call.size() != 2 || call.type(1).id() != TypeId::Array) return vectorizeInfallible<cutParameter>()(call);
  const DataType names = call.type(1).children()[0];
  call.expectTypes(
      call.type(0).isString() && !names.isNullable() && (names.isString() || names.id() == TypeId::Nothing),
      "a URL, and a name or an Array of names");
  std::vector<std::string> all;
  for (const Value& name : call.constant(1).list()) all.push_back(name.string());
  return BoundFunction{TypeId::String, kernelOf([all](Text url, std::string& out) {
                         out = url;
                         for (const std::string& name : all) cutParameter(std::exchange(out, {}), name, out);
                       })};
}

/// Gives each parameter up to any of the bytes `ends`. A last word without `=` is none.
Signature listingParameters(Text ends) {
  return vectorizeInfallible([ends](Text url, StringPieces& pieces) {
    for (Text rest = from(url, url.find_first_of("?#")); !rest.empty();) {
      rest.remove_prefix(1);
      const size_t name_end = rest.find_first_of("=&#?");
      if (name_end == kNowhere) break;
      const bool restarts = rest[name_end] == '?';
      const Text parameter = restarts ? rest.substr(0, name_end) : upToAny(rest, "&#");
      if (!restarts) pieces.add(upToAny(parameter, ends));
      rest.remove_prefix(parameter.size());
    }
  });
}

/// Where the host ends in a URL that begins with `scheme://`, else nowhere.
size_t endOfHost(Text url) {
  TextCursor in(url);
  const bool has_scheme =
      !in.takeWhile([](char byte) { return isAsciiDigit(byte) || (byte >= 'a' && byte <= 'z'); }).empty();
  return has_scheme && in.skipWord("://") ? url.find_first_of("/?#", url.size() - in.rest().size()) : kNowhere;
}

/// Adds `text` up to and including the separator after each of its words from `start` on.
void addLevels(Text text, size_t start, StringPieces& pieces) {
  while ((start = text.find_first_not_of("/?#", start)) != kNowhere) {
    start = std::min(text.find_first_of("/?#", start), text.size());
    pieces.add(text.substr(0, start + 1));
  }
}

void hierarchy(Text url, StringPieces& pieces) {
  const size_t end = std::min(endOfHost(url), url.size());
  if (!url.empty()) pieces.add(url.substr(0, end + 1));
  addLevels(url, end, pieces);
}

/// In a form, a space is written as a plus.
enum class Coding : UInt8 { Url, Form };

Signature decoding(Coding coding) {
  return vectorizeInfallible([coding](Text text, std::string& out) {
    for (TextCursor in(text); !in.atEnd();) {
      const Text piece = in.take(in.peek() == '%' ? 3 : 1);
      if (piece.size() == 3 && hexDigitValue(piece[1]) >= 0 && hexDigitValue(piece[2]) >= 0) {
        out += static_cast<char>(hexDigitValue(piece[1]) * 16 + hexDigitValue(piece[2]));
      } else {
        out += coding == Coding::Form && piece == "+" ? " " : piece;
      }
    }
  });
}

Signature encoding(Coding coding) {
  return vectorize([coding](Text text, std::string& out) {
    constexpr Text kDigits = "0123456789ABCDEF";
    for (const char byte : text) {
      if (isWordByte(byte) || byte == '-' || byte == '.' || byte == '~') {
        out += byte;
      } else if (coding == Coding::Form && byte == ' ') {
        out += '+';
      } else {
        out += {'%', kDigits[static_cast<UInt8>(byte) >> 4], kDigits[byte & 15]};
      }
    }
    checkStringSize(out.size());
  });
}
}  // namespace

void registerUrlPaths(FunctionRegistry& registry) {
  registry.add("path", "A URL's path.", vectorize([](Text url) noexcept { return upToAny(pathFull(url), "?#"); }));
  registry.add("pathFull", "A URL's path, query string and fragment.", vectorize<pathFull>());
  registry.add("queryString", "What lies between a URL's ? and #.",
               vectorize([](Text url) noexcept { return from(markedQuery(url), 1); }));
  registry.add("fragment", "What follows a URL's #.",
               vectorize([](Text url) noexcept { return from(markedFragment(url), 1); }));
  registry.add("queryStringAndFragment", "What follows a URL's ?, or else its # and what follows that.",
               vectorize<queryAndFragment>());
  registry.add("cutQueryString", "The URL without its query string.", cutting(markedQuery));
  registry.add("cutFragment", "The URL without its fragment.", cutting(markedFragment));
  registry.add("cutQueryStringAndFragment", "The URL without its query string and fragment.", cutting(markedTail));
  registry.add("extractURLParameter", "The value of a URL's first parameter of a name, not decoded, or ''.",
               vectorize([](Text url, Text name) noexcept { return from(findParameter(url, name), name.size() + 1); }));
  registry.add("extractURLParameters", "An array of a URL's name=value.", listingParameters(""));
  registry.add("extractURLParameterNames", "An array of the names of a URL's parameters.", listingParameters("="));
  registry.add("cutURLParameter", "The URL without a parameter, or without each of an array of them.",
               bindCutParameter);
  registry.add("URLHierarchy", "An array of the URL cut off after each /, ? and # that follows its host.",
               vectorizeInfallible<hierarchy>());
  registry.add(
      "URLPathHierarchy", "URLHierarchy, without the scheme and host.",
      vectorizeInfallible([](Text url, StringPieces& pieces) { addLevels(from(url, endOfHost(url)), 0, pieces); }));
  registry.add("decodeURLComponent", "The text with each %XX turned into its byte.", decoding(Coding::Url));
  registry.add("decodeURLFormComponent", "decodeURLComponent, which also reads + as a space.", decoding(Coding::Form));
  registry.add("encodeURLComponent", "The text with all but letters, digits and -_.~ written as %XX.",
               encoding(Coding::Url));
  registry.add("encodeURLFormComponent", "encodeURLComponent, but with + for a space.", encoding(Coding::Form));
}
}  // namespace stoa
