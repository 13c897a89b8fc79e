// Matching, extracting, splitting and replacing with regular expressions.
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/code_points.h"
#include "engine/functions/strings/pattern_binder.h"
#include "engine/functions/strings/regex.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;

/// Walks through the matches in one text after another.
class Matches {
 public:
  /// Finds groups up to `last_group`.
  Matches(const Regex& regex, size_t last_group) : matcher_(regex), groups_(last_group + 1) {}

  /// Moves to the first match in `text`.
  bool first(Text text) {
    text_ = text.empty() ? "" : text;
    return matcher_.find(text_, 0, groups_);
  }
  bool next() {
    const size_t from = groups_[0].empty() ? endOfCharacter(text_, end()) : end();
    return from <= text_.size() && matcher_.find(text_, from, groups_);
  }

  /// Of the current match, which is group 0.
  Text operator[](size_t group) const { return groups_[group]; }
  size_t start() const { return groups_[0].data() - text_.data(); }
  size_t end() const { return start() + groups_[0].size(); }

 private:
  Regex::Matcher matcher_;
  std::vector<Text> groups_;
  Text text_;
};

Kernel compileMatch(Text pattern) {
  return [regex = Regex(pattern)](Vectors arguments, size_t /*rows*/) {
    return Vector::flat(regex.markMatching(arguments[0].span<Text>()));
  };
}

/// The first group if there is one, else the whole match.
size_t defaultGroup(const Regex& regex) { return std::min<size_t>(regex.groupCount(), 1); }

Kernel extractGroup(const Regex& regex, size_t group) {
  return [regex, group](Vectors arguments, size_t rows) {
    Matches matches(regex, group);
    return mapRows(arguments, rows, [&](Text text) { return matches.first(text) ? matches[group] : Text(); });
  };
}

Kernel compileExtract(Text pattern) {
  const Regex regex(pattern);
  return extractGroup(regex, defaultGroup(regex));
}

BoundFunction bindRegexpExtract(Call& call) {
  call.expectCount(2, 3);
  call.expectTypes(call.type(0).isStringOrFixedString(), "a String, a pattern and optionally a group's number");
  const Regex regex(call.constantString(1));
  const Int64 group = call.size() == 3 ? call.constantInteger(2) : static_cast<Int64>(defaultGroup(regex));
  if (static_cast<size_t>(group) <= regex.groupCount()) return {TypeId::String, extractGroup(regex, group)};
  throw Error(ErrorCode::INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE, "The pattern has no group {}", group);
}

Kernel compileExtractAll(Text pattern) {
  return [regex = Regex(pattern)](Vectors arguments, size_t rows) {
    const size_t group = defaultGroup(regex);
    Matches matches(regex, group);
    return mapRows(arguments, rows, [&](Text text, StringPieces& pieces) {
      for (bool found = matches.first(text); found && !matches[0].empty(); found = matches.next())
        pieces.add(matches[group]);
    });
  };
}

Regex compileWithGroups(Text pattern) {
  Regex regex(pattern);
  if (regex.groupCount() == 0)
    throw Error(ErrorCode::BAD_ARGUMENTS, "The pattern {} has no groups to extract", quoteExcerpt(pattern));
  return regex;
}

Kernel compileExtractGroups(Text pattern) {
  const Regex regex = compileWithGroups(pattern);
  return [regex](Vectors arguments, size_t rows) {
    Matches matches(regex, regex.groupCount());
    return mapRows(arguments, rows, [&](Text text, StringPieces& pieces) {
      if (!matches.first(text)) return;
      for (size_t group = 1; group <= regex.groupCount(); ++group) pieces.add(matches[group]);
    });
  };
}

/// Gives one array for each match, or `by_group` one for each group.
FunctionBinder allGroupsBinder(bool by_group) {
  return patternBinder(2, DataType::array(DataType::array(TypeId::String)), [by_group](Text pattern) -> Kernel {
    return [regex = compileWithGroups(pattern), by_group](Vectors arguments, size_t /*rows*/) {
      const size_t groups = regex.groupCount();
      Matches matches(regex, groups);
      Buffer<ListRef> lists;
      Buffer<Text> found;
      StringPieces pieces;
      size_t arrays = 0;
      for (const Text text : arguments[0].span<Text>()) {
        found.clear();
        for (bool more = matches.first(text); more && matches.start() < text.size(); more = matches.next()) {
          for (size_t group = 1; group <= groups; ++group) found.append(matches[group]);
        }
        const size_t count = found.size() / groups;
        const auto [outer, inner] = by_group ? std::pair(groups, count) : std::pair(count, groups);
        for (size_t i = 0; i < outer; ++i) {
          for (size_t j = 0; j < inner; ++j) pieces.add(found[by_group ? j * groups + i : i * groups + j]);
          pieces.endRow();
        }
        lists.append(ListRef(std::exchange(arrays, arrays + outer), outer));
      }
      return Vector::list(std::move(lists), std::move(pieces).finish(arguments));
    };
  });
}

BoundFunction bindRegexpPosition(Call& call) {
  call.expectCount(2, 5);
  const auto locate = [regex = Regex(call.constantString(1))](Text text, Text /*pattern*/, Int64 start,
                                                              Int64 occurrence, Int64 after) -> UInt64 {
    if (start < 1 || occurrence < 1)
      throw Error(ErrorCode::BAD_ARGUMENTS, "Function regexpPosition counts positions and occurrences from 1");
    if (static_cast<size_t>(start) > text.size() + 1) return 0;
    Matches matches(regex, 0);
    bool found = matches.first(text.substr(start - 1));
    while (found && --occurrence > 0) found = matches.next();
    return found ? start + (after ? matches.end() : matches.start()) : 0;
  };
  return vectorize(locate).withDefault(Value(0)).withDefault(Value(1)).withDefault(Value(1))(call);
}

PatternCompiler inAnyCase(Kernel (*compile)(Text)) {
  return [compile](Text pattern) { return compile(fmt::format("(?i){}", pattern)); };
}

FunctionBinder negated(const char* function) {
  return [function](Call& call) { return call.make("not", {call.make(function, call.arguments())}); };
}

Kernel compileCountMatches(Text pattern) {
  return [regex = Regex(pattern)](Vectors arguments, size_t rows) {
    Matches matches(regex, 0);
    return mapRows(arguments, rows, [&](Text text) {
      UInt64 count = 0;
      for (bool found = matches.first(text); found; found = matches.next()) count += !matches[0].empty();
      return count;
    });
  };
}

Binding bindSplitByRegexp(Call& call) {
  call.expectCount(2, 3);
  call.expectTypes(call.type(1).isStringOrFixedString(), "a pattern, a String and optionally the most pieces to give");
  if (call.constantString(0).empty()) return call.make("splitByString", call.arguments());
  const Int64 given_limit = call.size() == 3 ? call.constantInteger(2) : 0;
  const size_t limit = given_limit > 0 ? given_limit : SIZE_MAX;
  const auto kernel = [regex = Regex(call.constantString(0)), limit](Vectors arguments, size_t rows) {
    Matches matches(regex, 0);
    const Vector texts = flatten(arguments[1]);
    return mapRows({&texts, 1}, rows, [&](Text text, StringPieces& pieces) {
      for (; pieces.size() < limit; text.remove_prefix(matches.end())) {
        if (!matches.first(text) || matches[0].empty()) return pieces.add(text);
        pieces.add(text.substr(0, matches.start()));
      }
    });
  };
  return BoundFunction{DataType::array(TypeId::String), kernel};
}

/// What takes a match's place: text in which \0 to \9 stand for groups, and a backslash escapes any other character.
class Replacement {
 public:
  Replacement(Text text, const Regex& regex) {
    for (size_t at = 0; at < text.size(); ++at) {
      const bool escaped = text[at] == '\\' && at + 1 < text.size();
      at += escaped;
      if (escaped && isAsciiDigit(text[at])) {
        parts_.push_back({.group = static_cast<size_t>(text[at] - '0')});
        last_group_ = std::max(last_group_, parts_.back().group);
      } else {
        if (parts_.empty() || parts_.back().text.empty()) parts_.emplace_back();
        parts_.back().text += text[at];
      }
    }
    if (last_group_ <= regex.groupCount()) return;
    throw Error(ErrorCode::BAD_ARGUMENTS, "The replacement names group {}, but the pattern has {}", last_group_,
                regex.groupCount());
  }

  size_t lastGroup() const { return last_group_; }
  bool isOneGroup() const { return parts_.size() == 1 && parts_[0].text.empty(); }
  void append(const Matches& match, std::string& out) const {
    for (const Part& part : parts_) out += part.text.empty() ? match[part.group] : Text(part.text);
  }

 private:
  /// Text, or if that is empty a group.
  struct Part {
    std::string text;
    size_t group = 0;
  };
  std::vector<Part> parts_;
  size_t last_group_ = 0;
};

/// Rows that stay as they are, or become one group, are views of the input.
Vector replaceMatches(const Regex& regex, const Replacement& replacement, const Vector& texts, bool all) {
  Matches matches(regex, replacement.lastGroup());
  const auto arena = std::make_shared<Arena>();
  std::string out;
  const auto replace = [&](Text text) -> Text {
    if (!matches.first(text)) return text;
    // A further match would be empty, and its groups too.
    if (replacement.isOneGroup() && matches[0].size() == text.size()) return matches[replacement.lastGroup()];
    out.clear();
    size_t copied = 0;
    do {
      out += text.substr(copied, matches.start() - copied);
      replacement.append(matches, out);
      checkStringSize(out.size());
      copied = matches.end();
    } while (all && matches.next());
    return arena->copy(out.append(text.substr(copied)));
  };
  Buffer<Text> results(texts.size());
  std::ranges::transform(texts.span<Text>(), results.begin(), replace);
  const Vector owners[] = {texts, Vector::strings({}, {arena->allocatedBytes() > 0 ? arena : nullptr})};
  return viewsInto(owners, std::move(results));
}

FunctionBinder replaceBinder(bool all) {
  return patternBinder(3, TypeId::String, [all](Text pattern) -> Kernel {
    if (pattern.empty()) return [](Vectors arguments, size_t /*rows*/) { return arguments[0]; };
    return [regex = Regex(pattern, ErrorCode::BAD_ARGUMENTS), all](Vectors arguments, size_t rows) {
      const Reader<Text> replacements(arguments[2]);
      if (arguments[2].isConstant())
        return replaceMatches(regex, Replacement(replacements[0], regex), arguments[0], all);
      std::vector<Vector> results;
      results.reserve(rows);
      for (size_t row = 0; row < rows; ++row) {
        results.push_back(
            replaceMatches(regex, Replacement(replacements[row], regex), arguments[0].slice(row, 1), all));
      }
      return concatenate(results);
    };
  });
}
}  // namespace

void registerRegexFunctions(FunctionRegistry& registry) {
  const DataType strings = DataType::array(TypeId::String);
  registry
      .add("match", "Whether a regular expression matches anywhere in a string.",
           patternBinder(2, TypeId::UInt8, compileMatch))
      .alias("REGEXP_MATCHES")
      .anyCase()
      .alias("REGEXP_LIKE")
      .anyCase();
  registry.add("extract", "The first match of a regular expression, or its first group.",
               patternBinder(2, TypeId::String, compileExtract));
  registry.add("regexpExtract", "The numbered group of the first match of a regular expression.", bindRegexpExtract)
      .alias("REGEXP_EXTRACT")
      .anyCase()
      .alias("REGEXP_SUBSTR")
      .anyCase();
  registry.add("extractAll", "Every match of a regular expression, or the first group of each.",
               patternBinder(2, strings, compileExtractAll));
  registry.add("extractGroups", "The groups of the first match of a regular expression.",
               patternBinder(2, strings, compileExtractGroups));
  registry.add("countMatches", "How often a regular expression matches.",
               patternBinder(2, TypeId::UInt64, compileCountMatches));
  registry.add("countMatchesCaseInsensitive", "countMatches, ignoring case.",
               patternBinder(2, TypeId::UInt64, inAnyCase(compileCountMatches)));
  registry.add("matchCaseInsensitive", "match, ignoring case.",
               patternBinder(2, TypeId::UInt8, inAnyCase(compileMatch)));
  registry.add("notMatch", "The opposite of match.", negated("match"));
  registry.add("notMatchCaseInsensitive", "The opposite of matchCaseInsensitive.", negated("matchCaseInsensitive"));
  registry
      .add("extractAllGroupsVertical", "For each match of a regular expression, its groups.", allGroupsBinder(false))
      .alias("extractAllGroups");
  registry.add("extractAllGroupsHorizontal", "For each group of a regular expression, its text in every match.",
               allGroupsBinder(true));
  registry
      .add("regexpPosition",
           "Where a regular expression matches, or 0: optionally from a position, for the nth time, and with 1 where "
           "that ends.",
           bindRegexpPosition)
      .alias("regexpInstr")
      .anyCase()
      .alias("regexp_instr")
      .anyCase();
  registry.add("splitByRegexp", "The pieces of a string between the matches of the first argument.", bindSplitByRegexp);
  registry.add("replaceRegexpOne", "The string with the first match replaced. \\0 to \\9 stand for its groups.",
               replaceBinder(false));
  registry
      .add("replaceRegexpAll", "The string with every match replaced. \\0 to \\9 stand for its groups.",
           replaceBinder(true))
      .alias("REGEXP_REPLACE")
      .anyCase();
}
}  // namespace stoa
