// Standard SQL's JSON functions, which take a path such as `$.items[*].name`.
#include <charconv>
#include "common/scheduler/task_group.h"
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/json/json_value.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// From 0, and without `end`.
struct IndexRange {
  UInt64 begin = 0;
  UInt64 end = UINT64_MAX;
};

/// To an object's member if there are no ranges, else to elements of an array.
struct Step {
  std::string key;
  std::vector<IndexRange> ranges;
};

class PathParser {
 public:
  explicit PathParser(std::string_view path) : path_(path), in_(path) {}

  std::vector<Step> parse() {
    constexpr size_t kMaxSteps = 1024;  // No document is deeper.
    expect(skip('$'));
    std::vector<Step> steps;
    for (in_.skipSpaces(); !in_.atEnd(); in_.skipSpaces()) {
      steps.push_back(skip('.') ? Step{key()} : subscript());
      expect(steps.size() <= kMaxSteps);
    }
    return steps;
  }

 private:
  void expect(bool holds) const {
    if (holds) return;
    throw Error(
        ErrorCode::BAD_ARGUMENTS,
        "Cannot parse the JSON path {} at position {}: after $ it takes .key, [\"key\"], [0], [0 to 2, 5] and [*]",
        quoteExcerpt(path_), path_.size() - in_.rest().size() + 1);
  }
  bool skip(char symbol) {
    in_.skipSpaces();
    return in_.skip(symbol);
  }
  bool atQuote() {
    in_.skipSpaces();
    return in_.peek() == '"' || in_.peek() == '\'' || in_.peek() == '`';
  }

  std::string key() {
    if (atQuote()) {
      TextBuffer name;
      expect(!in_.take(unquote(in_.rest(), name)).empty());
      return std::string(name.view());
    }
    const std::string_view name = in_.takeWhile([](char byte) { return isWordByte(byte) || byte == '$'; });
    expect(!name.empty());
    return std::string(name);
  }

  UInt64 index() {
    in_.skipSpaces();
    UInt32 number = 0;
    expect(parseNumber(in_.takeWhile(isAsciiDigit), number));
    in_.skipSpaces();
    return number;
  }

  Step subscript() {
    expect(skip('['));
    Step step;
    if (atQuote()) {
      step.key = key();
    } else if (skip('*')) {
      step.ranges.emplace_back();
    } else {
      while (step.ranges.empty() || skip(',')) {
        const UInt64 begin = index();
        step.ranges.push_back({begin, in_.skipWord("to") ? index() : begin + 1});
        expect(step.ranges.back().end > begin);
      }
    }
    expect(skip(']'));
    return step;
  }

  std::string_view path_;
  TextCursor in_;
};

void collectMatches(JsonValue value, std::span<const Step> steps, Buffer<JsonValue>& matches) {
  if (steps.empty()) return matches.append(value);
  JsonValue member;
  if (steps[0].ranges.empty() && value.at_key(steps[0].key).get(member) == simdjson::SUCCESS) {
    collectMatches(member, steps.subspan(1), matches);
  }
  const auto array = asArray(value);
  if (!array) return;
  for (const IndexRange range : steps[0].ranges) {
    checkCancelled();  // Ranges that repeat each other multiply from step to step.
    UInt64 index = 0;
    for (auto element = array->begin(); element != array->end() && index < range.end; ++element, ++index) {
      if (index >= range.begin) collectMatches(*element, steps.subspan(1), matches);
    }
  }
}

using Matches = std::span<const JsonValue>;

/// These functions spell floats in the fewest characters, unlike the rest of SQL.
char* writeShortest(Float64 value, char* out) { return std::to_chars(out, out + kMaxScalarBytes, value).ptr; }

void writeFirstScalar(Matches matches, TextBuffer& out) {
  for (const JsonValue match : matches) {
    if (match.is_array() || match.is_object()) continue;
    return match.is_string() ? out.append(match.get_string().value_unsafe()) : writeJson(match, out, writeShortest);
  }
}

void writeAll(Matches matches, TextBuffer& out) {
  for (const JsonValue match : matches) {
    out.append(out.size() == 0 ? "[" : ", ");
    writeJson(match, out, writeShortest);
  }
  if (!matches.empty()) out.append(']');
}

/// Gives whether there is a match, unless there is a way to `write` the matches.
FunctionBinder matching(void (*write)(Matches, TextBuffer&)) {
  return [write](Call& call) -> BoundFunction {
    call.expectCount(2);
    call.expectTypes(call.type(0).isString(), "a String of JSON and a path");
    const auto kernel = [write, steps = PathParser(call.constantString(1)).parse()](Vectors arguments, size_t rows) {
      JsonParser parser;
      Buffer<JsonValue> matches;
      const auto match = [&](std::string_view text) -> Matches {
        matches.clear();
        if (const MaybeJson root = parser.parse(text)) collectMatches(*root, steps, matches);
        return matches;
      };
      if (!write) return mapRows(arguments, rows, [&](std::string_view text) -> UInt8 { return !match(text).empty(); });
      StringBuilder results(rows);
      TextBuffer result;
      for (const std::string_view text : arguments[0].span<std::string_view>()) {
        result.clear();
        write(match(text), result);
        results.append(result.view());
      }
      return std::move(results).finish();
    };
    return {write ? TypeId::String : TypeId::UInt8, kernel};
  };
}
}  // namespace

void registerJsonPath(FunctionRegistry& registry) {
  registry.add("JSON_EXISTS", "Whether a path such as '$.a[0].b' matches in a document.", matching(nullptr));
  registry.add("JSON_VALUE", "The text of a path's first match that is no array or object, or ''.",
               matching(writeFirstScalar));
  registry.add("JSON_QUERY", "A JSON array of all the matches of a path, or ''.", matching(writeAll));
}
}  // namespace stoa
