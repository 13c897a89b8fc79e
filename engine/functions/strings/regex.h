// Regular expressions in RE2's syntax, as ClickHouse reads them: a dot matches a newline, and text is UTF-8 unless the
// pattern itself is not.
#pragma once
#include <memory>
#include <span>
#include <string>
#include "engine/expressions/masks.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace stoa {
/// Cheap to copy, and thread-safe.
class Regex {
  struct Shared;

 public:
  /// Throws `error` if the pattern is malformed.
  explicit Regex(std::string_view pattern, ErrorCode error = ErrorCode::CANNOT_COMPILE_REGEXP);

  /// Not counting the whole match.
  size_t groupCount() const;
  Mask markMatching(std::span<const std::string_view> texts) const;

  /// For one thread and one block. It borrows an RE2 of its own, because threads that share one fight over its lock.
  class Matcher {
   public:
    explicit Matcher(const Regex& regex);
    Matcher(const Matcher&) = delete;
    Matcher& operator=(const Matcher&) = delete;
    ~Matcher();

    /// Finds the first match at or after byte `from`. Fills `groups`, at most groupCount() + 1, with it and its groups.
    bool find(std::string_view text, size_t from, std::span<std::string_view> groups);

   private:
    std::shared_ptr<Shared> shared_;
    std::unique_ptr<re2::RE2> engine_;  // Borrowed when first needed.
  };

 private:
  std::shared_ptr<Shared> shared_;
};
}  // namespace stoa
