// RE2, behind a search for text that a match must hold and a shortcut for simple anchored patterns.
#include "engine/functions/strings/regex.h"
#include <re2/re2.h>
#include "common/simd/string_search.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "common/text/utf8.h"
#include "engine/functions/strings/anchored_matcher.h"
#include "engine/functions/strings/code_points.h"
#include "metrics/mutex.h"

namespace stoa {
namespace {
using Text = std::string_view;

/// Of RE2's program, with the queues that run it. Its cache of states comes on top.
constexpr size_t kBytesPerInstruction = 64;

std::unique_ptr<RE2> compile(const std::string& pattern) {
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  if (!isValidUtf8(pattern)) options.set_encoding(RE2::Options::EncodingLatin1);
  return std::make_unique<RE2>(pattern, options);
}

/// Where the bracketed class that starts at `at` ends.
size_t endOfBracket(Text pattern, size_t at) {
  at += pattern.substr(at).starts_with("[^") ? 2 : 1;
  do at += pattern[at] == '\\' ? 2 : 1;  // A ] that comes first is a member.
  while (at < pattern.size() && pattern[at] != ']');
  return at + 1;
}

/// Whether the pattern has flags, quoting, or named classes and escapes that are longer than two characters.
bool hasIntricateSyntax(Text pattern) {
  for (size_t at = 0; at + 1 < pattern.size(); ++at) {
    const Text next = pattern.substr(at, 3);
    if (next.starts_with("[:") || (next.starts_with("(?") && next != "(?:")) return true;
    if (next[0] == '\\' && Text("pPxQE01234567").find(pattern[++at]) != Text::npos) return true;
  }
  return false;
}

/// Text that every match of a well-formed pattern holds. Empty if none is evident.
std::string requiredText(Text pattern) {
  if (hasIntricateSyntax(pattern) || !isValidUtf8(pattern)) return {};
  const auto is_any_of = [&](size_t at, Text symbols) {
    return at < pattern.size() && symbols.find(pattern[at]) != Text::npos;
  };
  std::string longest;
  std::string run;
  for (size_t at = 0, end = 0, depth = 0; at < pattern.size(); at = end) {
    const char symbol = pattern[at];
    if (symbol == '|' && depth == 0) return {};
    depth += (symbol == '(') - (symbol == ')');
    const size_t start = symbol == '\\' ? at + 1 : at;
    end = symbol == '[' ? endOfBracket(pattern, at) : endOfCharacter(pattern, start);
    if (symbol == '{') end = std::min(pattern.find_first_not_of("0123456789,", end), pattern.size());
    const bool is_text = symbol == '\\' ? !isAsciiAlphanumeric(pattern[start]) : !is_any_of(at, "()[{}.^$?*+");
    if (is_text && depth == 0 && !is_any_of(end, "?*{")) {
      run += pattern.substr(start, end - start);
      if (run.size() > longest.size()) longest = run;
    } else {
      run.clear();
    }
  }
  return longest;
}
}  // namespace

struct Regex::Shared {
  std::string pattern;
  size_t group_count = 0;
  std::string required_text;
  SubstringSearch required{{}};
  std::optional<AnchoredMatcher> anchored;
  MemoryCharge memory;
  Mutex mutex;
  std::vector<std::unique_ptr<RE2>> idle_engines STOA_GUARDED_BY(mutex);

  std::unique_ptr<RE2> borrow() STOA_EXCLUDES(mutex) {
    std::unique_ptr<RE2> engine;
    if (const LockGuard lock(mutex); !idle_engines.empty()) {
      engine = std::move(idle_engines.back());
      idle_engines.pop_back();
    }
    return engine ? std::move(engine) : compile(pattern);
  }

  void giveBack(std::unique_ptr<RE2> engine) STOA_EXCLUDES(mutex) {
    const MemoryScope no_budget(nullptr);  // A destructor calls this.
    const LockGuard lock(mutex);
    idle_engines.push_back(std::move(engine));
  }
};

Regex::Regex(Text pattern, ErrorCode error) : shared_(std::make_shared<Shared>()) {
  shared_->pattern = pattern;
  std::unique_ptr<RE2> engine = shared_->borrow();
  if (!engine->ok())
    throw Error(error, "Cannot compile the regular expression {}: {}", quoteExcerpt(pattern), engine->error());
  shared_->memory.resize(engine->ProgramSize() * kBytesPerInstruction);
  shared_->group_count = engine->NumberOfCapturingGroups();
  shared_->required_text = requiredText(pattern);
  shared_->required = SubstringSearch(shared_->required_text);
  shared_->anchored = AnchoredMatcher::compile(pattern);
  shared_->giveBack(std::move(engine));
}

size_t Regex::groupCount() const { return shared_->group_count; }

Mask Regex::markMatching(std::span<const Text> texts) const {
  Mask marks(texts.size());
  shared_->required.markContaining(texts, marks.data());
  Matcher matcher(*this);
  for (const UInt32 row : selectMarked(marks)) marks[row] = matcher.find(texts[row], 0, {});
  return marks;
}

Regex::Matcher::Matcher(const Regex& regex) : shared_(regex.shared_) {}

Regex::Matcher::~Matcher() {
  if (engine_) shared_->giveBack(std::move(engine_));
}

bool Regex::Matcher::find(Text text, size_t from, std::span<Text> groups) {
  if (const std::optional<AnchoredMatcher>& anchored = shared_->anchored) {
    if (from > 0) return false;
    if (const std::optional<bool> matched = anchored->match(text, groups)) return *matched;
  } else if (!groups.empty() && shared_->required.find(text.substr(from)) == Text::npos) {
    return false;
  }
  if (!engine_) engine_ = shared_->borrow();
  thread_local std::vector<re2::StringPiece> found;
  found.resize(groups.size());
  if (!engine_->Match(text, from, text.size(), RE2::UNANCHORED, found.data(), static_cast<int>(found.size())))
    return false;
  for (size_t i = 0; i < groups.size(); ++i) groups[i] = {found[i].data(), found[i].size()};
  return true;
}
}  // namespace stoa
