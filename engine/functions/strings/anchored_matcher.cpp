// Compiles simple patterns to steps, and runs them.
#include "engine/functions/strings/anchored_matcher.h"
#include "common/text/ascii.h"
#include "common/text/utf8.h"
#include "engine/functions/strings/code_points.h"

namespace stoa {
/// Each method consumes one construct and appends its steps, or returns false if it is beyond this matcher.
class AnchoredMatcher::Compiler {
 public:
  Compiler(std::string_view pattern, std::vector<Step>& steps) : rest_(pattern), steps_(steps) {}

  bool pattern() {
    if (!accept("^") || atQuantifier() || !sequence() || !rest_.empty()) return false;
    steps_.push_back({Step::Kind::Accept});
    return true;
  }

 private:
  bool accept(std::string_view symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }
  bool atAnyOf(std::string_view symbols) const {
    return !rest_.empty() && symbols.find(rest_[0]) != std::string_view::npos;
  }
  bool atQuantifier() const { return atAnyOf("?*+{"); }

  bool sequence() {
    for (bool after_text = false; !rest_.empty() && !atAnyOf("|)");) {
      const size_t first = steps_.size();
      if (!item() || atQuantifier()) return false;
      const bool is_text = steps_[first].kind == Step::Kind::Text;
      if (is_text && after_text) {
        steps_[first - 1].text += steps_[first].text;
        steps_.pop_back();
      }
      after_text = is_text;
    }
    return true;
  }

  bool item() {
    if (accept("(")) return group();
    if (accept("$")) {
      steps_.push_back({Step::Kind::End});
      return true;
    }
    ByteSet members{};
    if (accept(".")) {
      members.fill(true);
    } else if (accept("[")) {
      if (!bracket(members)) return false;
    } else if (!namedClass(members)) {
      const std::optional<char> byte = atAnyOf("^?*+{") ? std::nullopt : literal();
      if (!byte) return false;
      if (!atQuantifier()) {
        steps_.push_back({.kind = Step::Kind::Text, .text = {*byte}});
        return true;
      }
      if (!isAscii(*byte)) return false;
      members[*byte] = true;
    }
    addRun(members);
    return true;
  }

  void addRun(const ByteSet& members) {
    Step run{.kind = Step::Kind::Run, .optional = atAnyOf("?*"), .repeats = atAnyOf("*+"), .members = members};
    run.outsider_count = std::ranges::count(members, false);
    run.outsider = static_cast<char>(std::ranges::find(members, false) - members.begin());
    if (run.optional || run.repeats) rest_.remove_prefix(1);
    steps_.push_back(std::move(run));
  }

  bool group() {
    const bool captures = !accept("?:");
    const size_t number = captures ? groups_++ : 0;
    if (atQuantifier() || groups_ > kMaxGroups) return false;
    const size_t first = steps_.size();
    steps_.push_back({Step::Kind::Jump, 1});  // Becomes a Fork if the group is optional.
    if (captures) steps_.push_back({Step::Kind::Save, 2 * number});
    if (!alternatives() || !accept(")")) return false;
    if (captures) steps_.push_back({Step::Kind::Save, 2 * number + 1});
    if (accept("?")) steps_[first] = {Step::Kind::Fork, steps_.size() - first};
    return true;
  }

  bool alternatives() {
    const size_t first = steps_.size();
    if (!sequence()) return false;
    if (!accept("|")) return true;
    steps_.insert(steps_.begin() + static_cast<ptrdiff_t>(first), {Step::Kind::Fork, steps_.size() + 2 - first});
    const size_t jump = steps_.size();
    steps_.push_back({Step::Kind::Jump});
    if (!alternatives()) return false;
    steps_[jump].target = steps_.size() - jump;
    return true;
  }

  bool bracket(ByteSet& members) {
    const bool negated = accept("^");
    do {
      if (namedClass(members)) continue;
      const std::optional<char> low = atAnyOf("[") ? std::nullopt : literal();
      const std::optional<char> high = !rest_.starts_with("-]") && accept("-") ? literal() : low;
      if (!low || !high || !isAscii(*low) || !isAscii(*high)) return false;
      std::fill(members.begin() + *low, members.begin() + *high + 1, true);
    } while (!accept("]"));
    for (bool& member : members) member ^= negated;
    return true;
  }

  bool namedClass(ByteSet& members) {
    if (rest_.size() < 2 || rest_[0] != '\\') return false;
    const char name = toLowerAscii(rest_[1]);
    if (name != 'd' && name != 'w' && name != 's') return false;
    for (size_t code = 0; code < members.size(); ++code) {
      const auto byte = static_cast<char>(code);
      const bool in_class = name == 'd'   ? isAsciiDigit(byte)
                            : name == 'w' ? isWordByte(byte)
                                          : isAsciiSpace(byte) && byte != '\v';
      members[code] |= in_class == (name == rest_[1]);
    }
    rest_.remove_prefix(2);
    return true;
  }

  /// A byte that stands for itself, or punctuation after a backslash.
  std::optional<char> literal() {
    const bool escaped = accept("\\");
    if (rest_.empty() || (escaped && isAsciiAlphanumeric(rest_[0]))) return std::nullopt;
    const char byte = rest_[0];
    rest_.remove_prefix(1);
    return byte;
  }

  std::string_view rest_;
  std::vector<Step>& steps_;
  size_t groups_ = 1;
};

/// One try on one text. Steps only lead forward, so the recursion is no deeper than the pattern is long.
class AnchoredMatcher::Attempt {
 public:
  explicit Attempt(std::string_view text) : end_(text.end()), work_left_(4 * static_cast<Int64>(text.size()) + 64) {
    bounds_[0] = text.begin();
  }

  bool gaveUp() const { return work_left_ < 0; }
  bool countedCharacters() const { return counted_characters_; }
  std::string_view group(size_t number) const { return {bounds_[2 * number], bounds_[2 * number + 1]}; }

  bool run(const Step* step, const char* at) {
    for (; --work_left_ >= 0; ++step) {
      switch (step->kind) {
        case Step::Kind::Text:
          for (const char byte : step->text) {
            if (at == end_ || *at++ != byte) return false;
          }
          break;
        case Step::Kind::Run:
          return runClass(*step, at);
        case Step::Kind::Fork:
          if (run(step + 1, at)) return true;
          [[fallthrough]];
        case Step::Kind::Jump:
          step += step->target - 1;
          break;
        case Step::Kind::Save:  // No step runs twice in a match, so bounds are saved once it has succeeded.
          return run(step + 1, at) && save(step->target, at);
        case Step::Kind::End:
          if (at != end_) return false;
          break;
        case Step::Kind::Accept:
          return save(1, at);
      }
    }
    return false;
  }

 private:
  bool save(size_t bound, const char* at) {
    bounds_[bound] = at;
    return true;
  }

  const char* longestRun(const Step& step, const char* at) const {
    const std::string_view rest(at, end_);
    const auto is_member = [&](char byte) { return step.members[static_cast<UInt8>(byte)]; };
    if (!step.repeats) return !rest.empty() && is_member(*at) ? at + endOfCharacter(rest, 0) : at;
    if (step.outsider_count == 0) return end_;
    if (step.outsider_count == 1) return at + std::min(rest.find(step.outsider), rest.size());
    return std::find_if_not(at, end_, is_member);
  }

  bool runClass(const Step& step, const char* start) {
    counted_characters_ |= !step.repeats && step.members.back();
    for (const char* at = longestRun(step, start); at != start && --work_left_ >= 0; --at) {
      const bool between_characters = at == end_ || !isContinuationByte(*at);
      if (between_characters && run(&step + 1, at)) return true;
    }
    return step.optional && run(&step + 1, start);
  }

  const char* end_;
  Int64 work_left_;
  bool counted_characters_ = false;  // A step took exactly one character, which might not be ASCII.
  std::array<const char*, 2 * kMaxGroups> bounds_{};
};

std::optional<AnchoredMatcher> AnchoredMatcher::compile(std::string_view pattern) {
  constexpr size_t kMaxPatternBytes = 256;
  AnchoredMatcher matcher;
  if (pattern.size() > kMaxPatternBytes || !isValidUtf8(pattern)) return std::nullopt;
  if (!Compiler(pattern, matcher.steps_).pattern()) return std::nullopt;
  return matcher;
}

std::optional<bool> AnchoredMatcher::match(std::string_view text, std::span<std::string_view> groups) const {
  Attempt attempt(text);
  const bool matched = attempt.run(steps_.data(), text.begin());
  if (attempt.gaveUp() || (attempt.countedCharacters() && !isValidUtf8(text))) return std::nullopt;
  for (size_t number = 0; matched && number < groups.size(); ++number) groups[number] = attempt.group(number);
  return matched;
}
}  // namespace stoa
