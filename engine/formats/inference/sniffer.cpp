// The content decides between binary formats, JSON and delimited text. The name decides only where content cannot.
#include "engine/formats/inference/sniffer.h"
#include <algorithm>
#include <set>
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "common/types/type_parser.h"
#include "engine/formats/inference/evidence.h"
#include "engine/formats/input/import_notes.h"
#include "engine/formats/input/text/json_layout.h"
#include "engine/formats/input/text/spelling.h"
#include "engine/formats/input/text/text_decoder.h"

namespace stoa {
namespace {
constexpr size_t kNotFound = std::string_view::npos;

bool isBinary(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 1024);
  const auto is_control = [&](unsigned char byte) {
    if (byte == '\x1E') return start[0] != '\x1E';  // It starts each value of a JSON text sequence.
    return byte < ' ' && byte != '\x01' && byte != '\x1B' && !isAsciiSpace(static_cast<char>(byte));
  };
  const size_t controls = std::ranges::count_if(start, is_control);
  return controls > 2 && controls > start.size() / 50 && evidentEncoding(bytes).empty();
}

[[noreturn]] void failFormat(const InputFile& file, std::string_view why) {
  throw Error(ErrorCode::CANNOT_DETECT_FORMAT, "{}: {}. If it is in a format that Stoa reads, name that (--format)",
              file.describe(), why);
}

/// Null if the file is text.
const InputFormat* findBinaryFormat(const InputFile& file, const InputFormat* suggested, std::string_view bytes) {
  const bool is_binary = isBinary(bytes);
  const bool suggests_text = suggested && asTextFormat(*suggested);
  for (const InputFormat& format : inputFormats()) {
    if (format.recognises && format.recognises(bytes) && (is_binary || !suggests_text)) return &format;
  }
  if (suggested && !suggests_text) {
    const bool has_lines = !is_binary && bytes.find('\n') != kNotFound;
    return suggested->recognises && has_lines ? nullptr : suggested;
  }
  if (is_binary && !(suggests_text && file.target)) failFormat(file, "it is binary, and of no format with a signature");
  return nullptr;
}

size_t hintedCount(const std::string& hint, std::string_view what) {
  UInt16 count = 0;
  if (!parseNumber(hint, count)) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The {} must be a number of rows, not {}", what, quoteExcerpt(hint));
  }
  return count;
}

/// The sample as the file's reader will see it, without the lines that the user said to skip.
Buffer<char> decodeSample(const InputFile& file, Sample sample, Dialect& dialect) {
  const DialectHints& hints = file.options.input.hints;
  dialect.encoding = hints.encoding.empty() ? evidentEncoding(sample.bytes) : hints.encoding;
  TextDecoder decoder(dialect);
  std::string_view text = decoder.decode(sample.bytes, true);
  dialect.encoding = decoder.encoding();
  dialect.needs_encoding = !file.target;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  dialect.ends_lines_with_cr =
      text.find('\r') != kNotFound && text.find('\n') >= text.size() - 1 && text.find('\r') + 2 < text.size();
  Buffer<char> decoded(0);
  decoded.append(std::span(text));
  if (dialect.ends_lines_with_cr) std::ranges::replace(decoded, '\r', '\n');
  if (!hints.title_rows.empty()) dialect.skipped_lines = hintedCount(hints.title_rows, "title");
  return decoded;
}

std::string_view afterLines(std::string_view text, size_t lines) {
  for (; lines > 0 && !text.empty(); --lines) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return text;
}

bool isMarkup(std::string_view text) {
  TextCursor cursor(skipAnyOf(text, kJsonSpaces));
  return cursor.skipWord("<?xml") || cursor.skipWord("<!DOCTYPE") || cursor.skipWord("<html");
}

/// A table of one column may well be meant to hold lines of JSON.
bool prefersJson(const InputFile& file, const TextFormat* suggested, Sample sample) {
  if (suggested && suggested->isDelimited() && file.target && file.target->columns.size() == 1) return false;
  if (looksLikeJson(sample)) return true;
  const std::string_view start = skipAnyOf(sample.bytes, kJsonSpaces);
  return suggested && suggested->hasJsonFields() &&
         (start.empty() || start[0] == '{' || start[0] == '[' || start.find("\n{") != kNotFound ||
          start.find("\n[") != kNotFound);
}

void sniffText(const InputFile& file, const InputFormat* named, const InputFormat* suggested, Sample sample,
               Dialect& dialect) {
  const Buffer<char> decoded = decodeSample(file, sample, dialect);
  sample.bytes = afterLines({decoded.data(), decoded.size()}, dialect.skipped_lines);
  dialect.spelling = hintedSpelling(file.options.input.hints);
  const TextFormat* format = named ? asTextFormat(*named) : suggested ? asTextFormat(*suggested) : nullptr;
  if (named ? format->hasJsonFields() : prefersJson(file, format, sample)) {
    sniffJson(file, named ? format : nullptr, sample, dialect);
  } else if (!named || format->isDelimited()) {
    if (!named && !file.target && isMarkup(sample.bytes)) failFormat(file, "it is XML or HTML");
    sniffDelimited(file, format && format->isDelimited() ? format : nullptr, named != nullptr, sample, dialect);
  } else if (format->grammar != openValues) {
    dialect.declared = {{format->grammar == openJsonAsString ? "json" : "line", TypeId::String}};
  }
  dialect.description = fmt::format(", {}{}{}", dialect.encoding.empty() ? "UTF-8" : dialect.encoding,
                                    dialect.ends_lines_with_cr ? ", CR line ends" : "", dialect.description);
}
}  // namespace

std::shared_ptr<Dialect> sniffDialect(const InputFile& file, const InputFormat* named, Sample sample) {
  const InputFormat* suggested = inputFormatOfExtension(file.name);
  auto dialect = std::make_shared<Dialect>();
  dialect->format = named ? named : findBinaryFormat(file, suggested, sample.bytes);
  if (!dialect->format || asTextFormat(*dialect->format)) sniffText(file, named, suggested, sample, *dialect);
  dialect->description =
      fmt::format("{}{}{}{}", dialect->format->names.front(), sample.compression.empty() ? "" : " in ",
                  sample.compression, dialect->description);
  if (file.notes) file.notes->add(file.name, dialect->description);
  return dialect;
}

std::vector<std::string> tidyNames(std::span<const std::string> fields) {
  std::set<std::string, std::less<>> written;
  for (const std::string& field : fields) written.emplace(withoutBlanks(field));
  std::map<std::string, size_t> uses;
  std::vector<std::string> names;
  for (const std::string& field : fields) {
    const std::string_view given = withoutBlanks(field);
    const std::string stem = given.empty() ? fmt::format("c{}", names.size() + 1) : std::string(given);
    std::string name = stem;
    for (size_t& use = ++uses[stem]; use > 1 || (name != given && written.contains(name)); ++use) {
      name = fmt::format("{}_{}", stem, std::max<size_t>(use, 2));
      if (written.insert(name).second) break;
    }
    names.push_back(std::move(name));
  }
  return names;
}

Schema declaredColumns(std::span<const std::string> names, std::span<const std::string> types) {
  Schema columns;
  try {
    for (size_t index = 0; index < names.size() && names.size() == types.size(); ++index) {
      columns.push_back({names[index], parseDataType(types[index])});
      if (columns.back().type.name() != types[index]) return {};
    }
  } catch (const Error&) {
    return {};
  }
  return columns;
}

std::optional<size_t> statedHeaderRows(const InputFile& file, const TextFormat* named) {
  const std::string hint = toLowerAscii(file.options.input.hints.header);
  if (hint == "yes" || hint == "no") return hint == "yes" ? 1 : 0;
  if (!hint.empty()) return hintedCount(hint, "header, unless it is yes or no,");
  if (named && named->header == HeaderRows::Names) return 1;
  if (named && named->header == HeaderRows::NamesAndTypes) return 2;
  return std::nullopt;
}
}  // namespace stoa
