// iconv converts. Text is taken for Windows-1252 if its first bytes beyond ASCII are not UTF-8 and stand among letters.
#include "engine/formats/input/text/text_decoder.h"
#include <simdjson.h>
#include <algorithm>
#include <cerrno>
#include <utility>
#include "common/error.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "common/text/utf8.h"

namespace stoa {
namespace {
using namespace std::string_view_literals;

constexpr size_t kEvidenceBytes = 64 << 10;
constexpr std::string_view kRemedy = "Name its encoding with --encoding (input_format_encoding)";

constexpr std::pair<std::string_view, const char*> kMarks[] = {{kByteOrderMark, "UTF-8"},
                                                               {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                               {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                               {"\xFF\xFE", "UTF-16LE"},
                                                               {"\xFE\xFF", "UTF-16BE"}};

size_t asciiLength(std::string_view bytes) {
  constexpr size_t kRunBytes = 256;
  size_t length = 0;
  for (; length + kRunBytes <= bytes.size(); length += kRunBytes) {
    char all = 0;
    for (size_t index = 0; index < kRunBytes; ++index) all = static_cast<char>(all | bytes[length + index]);
    if (!isAscii(all)) break;
  }
  while (length < bytes.size() && isAscii(bytes[length])) ++length;
  return length;
}

bool isMostlyUtf8(std::string_view bytes) {
  size_t good = 0;
  size_t bad = 0;
  while (!(bytes = bytes.substr(asciiLength(bytes))).empty()) {
    const size_t length = validUtf8Length(bytes);
    ++(length > 0 ? good : bad);
    bytes.remove_prefix(std::max<size_t>(length, 1));
  }
  return good >= bad;
}

/// In Shift-JIS and Big5 a character's second byte may be ASCII, so that a word looks like symbols among letters.
bool isLikeDoubleBytes(std::string_view bytes) {
  constexpr UInt8 kLeastSecondByte = 0x40;
  constexpr UInt8 kFirstLatinLetter = 0xC0;
  size_t in_words = 0;
  size_t others = 0;
  for (size_t at = 0; (at += asciiLength(bytes.substr(at))) + 1 < bytes.size();) {
    const bool follows_letter = at > 0 && isAsciiLetter(bytes[at - 1]);
    size_t pairs = 0;
    size_t symbols = 0;
    for (; at + 1 < bytes.size() && !isAscii(bytes[at]); at += 2, ++pairs) {
      if (static_cast<UInt8>(bytes[at + 1]) < kLeastSecondByte) return false;
      symbols += static_cast<UInt8>(bytes[at]) < kFirstLatinLetter ? 1 : 0;
    }
    const bool stands_alone = !follows_letter && (at == bytes.size() || !isAsciiLetter(bytes[at]));
    (stands_alone && pairs > 1 && 2 * symbols > pairs ? in_words : others) += pairs;
  }
  return in_words > 0 && in_words >= others;
}

/// Other scripts make whole words of such bytes, and binary data has control characters.
bool isLikeWindows1252(std::string_view bytes) {
  constexpr size_t kLongRun = 4;
  if (bytes.find_first_of("\x81\x8D\x8F\x90\x9D\0\x01\x02\x03"sv) != std::string_view::npos) return false;
  size_t in_long_runs = 0;
  size_t in_short_runs = 0;
  while (!(bytes = bytes.substr(asciiLength(bytes))).empty()) {
    const size_t run = std::ranges::find_if(bytes, isAscii) - bytes.begin();
    (run >= kLongRun ? in_long_runs : in_short_runs) += run;
    bytes.remove_prefix(run);
  }
  return in_long_runs <= in_short_runs / 2;
}
}  // namespace

std::string evidentEncoding(std::string_view first_bytes) {
  for (const auto& [mark, encoding] : kMarks) {
    if (first_bytes.starts_with(mark)) return encoding;
  }
  const std::string_view start = first_bytes.substr(0, 512);
  size_t zeros[2] = {0, 0};
  for (size_t index = 0; index < start.size(); ++index) zeros[index % 2] += start[index] == '\0' ? 1 : 0;
  if (std::max(zeros[0], zeros[1]) <= start.size() / 4 || std::min(zeros[0], zeros[1]) > start.size() / 64) return {};
  return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

TextDecoder::TextDecoder(const Dialect& dialect)
    : needs_encoding_(dialect.needs_encoding),
      ends_lines_with_cr_(dialect.ends_lines_with_cr),
      lines_to_skip_(dialect.skipped_lines) {
  if (!dialect.encoding.empty()) use(dialect.encoding);
}

TextDecoder::~TextDecoder() {
  if (converter_) iconv_close(*converter_);
}

std::string TextDecoder::takeNote() { return std::exchange(note_, {}); }

void TextDecoder::use(std::string encoding) {
  encoding_ = std::move(encoding);
  state_ = equalsIgnoringCase(encoding_, "UTF-8") || equalsIgnoringCase(encoding_, "UTF8") ? State::Checking
                                                                                           : State::Converting;
  if (state_ == State::Checking) return;
  // After a slash, iconv takes options that drop or replace characters.
  const bool is_name = std::ranges::all_of(encoding_, [](char byte) { return isWordByte(byte) || byte == '-'; });
  auto* converter = is_name ? iconv_open("UTF-8", encoding_.c_str()) : nullptr;
  if (!is_name || reinterpret_cast<intptr_t>(converter) == -1) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "Unknown encoding {}. `iconv -l` lists the names", quoteExcerpt(encoding_));
  }
  converter_ = converter;
}

void TextDecoder::decide(std::string_view bytes) {
  if (isMostlyUtf8(bytes)) return use("UTF-8");
  if (isLikeWindows1252(bytes) && !isLikeDoubleBytes(bytes)) {
    note_ = "its text is not UTF-8, and was read as Windows-1252";
    return use("Windows-1252");
  }
  state_ = State::Copying;
  (needs_encoding_ ? failure_ : note_) = fmt::format("its text is neither UTF-8 nor Windows-1252{}. {}",
                                                     needs_encoding_ ? "" : ", and was stored as it is", kRemedy);
}

std::string_view TextDecoder::decode(std::string_view bytes, bool is_last) {
  std::string_view text = toUtf8(bytes, is_last);
  if (ends_lines_with_cr_) {
    text_ = std::string(text);
    std::ranges::replace(text_, '\r', '\n');
    text = text_;
  }
  for (; lines_to_skip_ > 0; --lines_to_skip_) {
    const size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text;
}

std::string_view TextDecoder::toUtf8(std::string_view bytes, bool is_last) {
  if (state_ == State::Undecided) return awaitEvidence(bytes, is_last);
  if (state_ == State::Checking) check(bytes);
  if (state_ != State::Converting) return bytes;
  text_.clear();
  held_ += bytes;
  convert(is_last);
  return text_;
}

std::string_view TextDecoder::awaitEvidence(std::string_view bytes, bool is_last) {
  const std::string_view ascii = bytes.substr(0, held_.empty() ? asciiLength(bytes) : 0);
  held_ += bytes.substr(ascii.size());
  if (held_.empty() || (held_.size() < kEvidenceBytes && !is_last)) return ascii;
  decide(std::string_view(held_).substr(0, kEvidenceBytes));
  if (!failure_.empty()) return ascii;
  text_ = ascii;
  if (state_ == State::Converting) {
    convert(is_last);
  } else {
    if (state_ == State::Checking) check(held_);
    text_ += std::exchange(held_, {});
  }
  return text_;
}

void TextDecoder::convert(bool is_last) {
  char* input = held_.data();
  size_t input_left = held_.size();
  int problem = E2BIG;
  while (problem == E2BIG) {
    const size_t written = text_.size();
    size_t room = 2 * input_left + 16;
    text_.resize(written + room);
    char* output = text_.data() + written;
    problem = iconv(*converter_, &input, &input_left, &output, &room) == SIZE_MAX ? errno : 0;
    text_.resize(text_.size() - room);
  }
  held_.erase(0, held_.size() - input_left);
  if (problem == EINVAL && is_last)
    failure_ = fmt::format("it ends inside a character of {}. Is it cut short?", encoding_);
  if (problem == EILSEQ) failure_ = fmt::format("its bytes are not {}. {}", encoding_, kRemedy);
}

/// A character that straddles two calls goes unchecked.
void TextDecoder::check(std::string_view bytes) {
  constexpr size_t kMaxTail = 3;
  for (size_t count = 0; count < kMaxTail && !bytes.empty() && isContinuationByte(bytes[0]); ++count) {
    bytes.remove_prefix(1);
  }
  while (!bytes.empty() && isContinuationByte(bytes.back())) bytes.remove_suffix(1);
  if (bytes.size() < 2 || simdjson::validate_utf8(bytes.data(), bytes.size() - 1)) return;
  note_ = "some of its bytes are not UTF-8, and were stored as they are";
  state_ = State::Copying;
}
}  // namespace stoa
