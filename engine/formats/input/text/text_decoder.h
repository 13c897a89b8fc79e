// Turns a file's bytes into UTF-8 lines that start at its table.
#pragma once
#include <iconv.h>
#include <optional>
#include "engine/formats/input/dialect.h"

namespace stoa {
/// Of UTF-8.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The encoding that a byte order mark, or the zeros of UTF-16, give away; else empty.
std::string evidentEncoding(std::string_view first_bytes);

class TextDecoder {
 public:
  /// Throws if the dialect names an unknown encoding.
  explicit TextDecoder(const Dialect& dialect);
  ~TextDecoder();
  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;

  /// The text of the next bytes, valid until the next call. It stops short if there is a failure().
  std::string_view decode(std::string_view bytes, bool is_last);
  const std::string& failure() const { return failure_; }
  /// What the user should know and has not been given yet; else empty.
  std::string takeNote();
  /// Empty while all has been ASCII, or if it is unknown.
  const std::string& encoding() const { return encoding_; }

 private:
  enum class State : UInt8 { Undecided, Checking, Copying, Converting };

  void use(std::string encoding);
  void decide(std::string_view bytes);
  std::string_view toUtf8(std::string_view bytes, bool is_last);
  std::string_view awaitEvidence(std::string_view bytes, bool is_last);
  void convert(bool is_last);
  void check(std::string_view bytes);

  const bool needs_encoding_;
  const bool ends_lines_with_cr_;
  size_t lines_to_skip_;
  State state_ = State::Undecided;
  std::string encoding_;
  std::optional<iconv_t> converter_;
  /// Bytes that wait for a decision, or for the rest of their character.
  std::string held_;
  std::string text_;
  std::string failure_;
  std::string note_;
};
}  // namespace stoa
