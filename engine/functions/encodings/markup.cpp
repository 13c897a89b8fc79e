// XML and HTML: escaping, unescaping, and the text between tags.
#include <charconv>
#include <unordered_map>
#include "common/text/text_cursor.h"
#include "common/text/utf8.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;

constexpr Text kXmlCharacters = "<>&\"'";
constexpr Text kXmlNames[] = {"lt", "gt", "amp", "quot", "apos"};

/// HTML 4's entities. Each run names consecutive code points, and - skips one.
constexpr std::pair<char32_t, Text> kHtmlEntities[] = {
    {0xA0,
     "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute "
     "micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig "
     "Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash "
     "Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute "
     "ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc "
     "uuml yacute thorn yuml"},
    // clang-format off
    {0x152, "OElig oelig"}, {0x160, "Scaron scaron"}, {0x178, "Yuml"}, {0x192, "fnof"}, {0x2C6, "circ"},
    {0x2DC, "tilde"},
    {0x391, "Alpha Beta Gamma Delta Epsilon Zeta Eta Theta Iota Kappa Lambda Mu Nu Xi Omicron Pi Rho - Sigma Tau "
            "Upsilon Phi Chi Psi Omega"},
    {0x3B1, "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigmaf sigma tau "
            "upsilon phi chi psi omega"},
    {0x3D1, "thetasym upsih - - - piv"}, {0x2002, "ensp emsp - - - - - thinsp - - zwnj zwj lrm rlm"},
    {0x2013, "ndash mdash - - - lsquo rsquo sbquo - ldquo rdquo bdquo - dagger Dagger bull - - - hellip"},
    {0x2030, "permil - prime Prime - - - - - lsaquo rsaquo - - - oline - - - - - frasl"}, {0x20AC, "euro"},
    {0x2111, "image - - - - - - weierp - - - real - - - - - trade"}, {0x2135, "alefsym"},
    {0x2190, "larr uarr rarr darr harr"}, {0x21B5, "crarr"}, {0x21D0, "lArr uArr rArr dArr hArr"},
    {0x2200, "forall - part exist - empty - nabla isin notin - ni - - - prod - sum minus - - - - lowast - - radic - - "
             "prop infin - ang - - - - - - and or cap cup int"},
    {0x2234, "there4"}, {0x223C, "sim"}, {0x2245, "cong - - asymp"}, {0x2260, "ne equiv - - le ge"},
    {0x2282, "sub sup nsub - sube supe"}, {0x2295, "oplus - otimes"}, {0x22A5, "perp"}, {0x22C5, "sdot"},
    {0x2308, "lceil rceil lfloor rfloor"}, {0x25CA, "loz"}, {0x2660, "spades - - clubs - hearts diams"},
    {0x27E8, "lang rang"},
    // clang-format on
};

using Entities = std::unordered_map<Text, char32_t>;

Entities makeEntities(bool html) {
  Entities entities;
  for (size_t i = 0; i < kXmlCharacters.size(); ++i) entities[kXmlNames[i]] = kXmlCharacters[i];
  if (!html) return entities;
  for (auto [code, run] : kHtmlEntities) {
    for (TextCursor names(run); !names.atEnd(); names.skipSpaces(), ++code) {
      if (!names.skip('-')) entities[names.takeWhile(isAsciiAlphanumeric)] = code;
    }
  }
  return entities;
}

/// What stands between & and ;.
std::optional<char32_t> takeReference(TextCursor& text, const Entities& entities) {
  if (!text.skip('#')) {
    const auto found = entities.find(text.takeWhile(isAsciiAlphanumeric));
    return found == entities.end() ? std::nullopt : std::optional(found->second);
  }
  const int base = text.skipWord("x") ? 16 : 10;
  const Text digits = text.takeWhile(isAsciiAlphanumeric);
  UInt32 code = 0;
  const auto read = std::from_chars(digits.begin(), digits.end(), code, base);
  if (read.ec != std::errc() || read.ptr != digits.end() || code > 0x10FFFF) return std::nullopt;
  return code;
}

FunctionBinder decoding(bool html) {
  return [html](Call& call) {
    return vectorizeInfallible([entities = makeEntities(html)](Text escaped, std::string& out) {
      for (TextCursor text(escaped); !text.atEnd();) {
        TextCursor ahead = text;
        const std::optional<char32_t> code = ahead.skip('&') ? takeReference(ahead, entities) : std::nullopt;
        if (code && ahead.skip(';')) {
          appendUtf8(*code, out);
          text = ahead;
        } else {
          out += text.take(text.rest().find('&', 1));
        }
      }
    })(call);
  };
}

void encodeXml(Text text, std::string& out) {
  for (const char byte : text) {
    if (const size_t special = kXmlCharacters.find(byte); special == Text::npos) {
      out += byte;
    } else {
      out.append("&").append(kXmlNames[special]).append(";");
    }
  }
}

/// Takes all up to `end`, which it skips, or all that is left.
Text takeThrough(TextCursor& html, Text end) {
  const Text taken = html.take(html.rest().find(end));
  html.take(end.size());
  return taken;
}

bool isAtTagName(const TextCursor& html, Text name) {
  const Text rest = html.rest();
  return rest.size() > name.size() && rest.starts_with(name) &&
         (rest[name.size()] == '>' || isAsciiSpace(rest[name.size()]));
}

/// Starts after the <. A comment, script or style is skipped with all that it holds.
void skipTag(TextCursor& html) {
  if (html.skipWord("!--")) {
    takeThrough(html, "-->");
    return;
  }
  for (const Text name : {"script", "style"}) {
    if (!isAtTagName(html, name)) continue;
    do {
      takeThrough(html, "</");
      html.skipSpaces();
    } while (!html.atEnd() && !isAtTagName(html, name));
  }
  takeThrough(html, ">");
}

void extractText(Text source, std::string& out) {
  bool after_gap = false;
  const auto append = [&](Text piece) {
    if (std::exchange(after_gap, false) && !out.empty()) out += ' ';
    out += piece;
  };
  for (TextCursor html(source); !html.atEnd();) {
    if (html.skipWord("<![CDATA[")) {
      after_gap = false;
      out += takeThrough(html, "]]>");
    } else if (html.skip('<')) {
      skipTag(html);
      after_gap = true;
    } else if (!html.takeWhile(isAsciiSpace).empty()) {
      after_gap = true;
    } else {
      append(html.takeWhile([](char byte) { return byte != '<' && !isAsciiSpace(byte); }));
    }
  }
}
}  // namespace

void registerMarkup(FunctionRegistry& registry) {
  registry.add("encodeXMLComponent", "The string with XML's five special characters escaped.",
               vectorizeInfallible<encodeXml>());
  registry.add("decodeXMLComponent", "The string with XML's entities and numeric references decoded.", decoding(false));
  registry.add("decodeHTMLComponent", "The string with HTML 4's entities and numeric references decoded.",
               decoding(true));
  registry.add("extractTextFromHTML", "A page's text, without tags, comments, scripts, styles and repeated spaces.",
               vectorizeInfallible<extractText>());
}
}  // namespace stoa
