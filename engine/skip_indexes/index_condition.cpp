// Reads each known predicate as "this expression holds that value, or these pieces of text".
#include "engine/skip_indexes/index_condition.h"

#include <algorithm>
#include "engine/catalog/suitable_parts.h"
#include "storage/part/bloom_filter.h"
#include "storage/part/part_reader.h"

namespace stoa {
namespace {
using Test = IndexCondition::Test;

/// A longer list would pass nearly every filter, after more work than reading the granule.
constexpr size_t kMaxListed = 4096;

Test allOf(std::vector<Test> parts) {
  std::erase_if(parts, [](const Test& part) { return part.alwaysHolds(); });
  return {.parts = std::move(parts)};
}

Test anyOf(std::vector<Test> parts) {
  return std::ranges::any_of(parts, &Test::alwaysHolds) ? Test() : Test{.parts = std::move(parts), .any = true};
}

/// Whether equal values of the two types are equal Values.
bool holdAlike(const DataType& left, const DataType& right) {
  if (left.id() == TypeId::Array && right.id() == TypeId::Array)
    return holdAlike(left.children()[0], right.children()[0]);
  return left.plain() == right.plain();
}

const Expression& withoutIdleCasts(const Expression& expression) {
  const bool is_idle = expression.isCall("CAST") && holdAlike(expression.type, expression.arguments[0]->type);
  return is_idle ? withoutIdleCasts(*expression.arguments[0]) : expression;
}

/// The text between a LIKE pattern's wildcards.
std::vector<TextPiece> piecesOf(std::string_view pattern) {
  std::vector<TextPiece> pieces(1);
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '%' || pattern[at] == '_') {
      pieces.back().ends_token = false;
      pieces.push_back({.starts_token = false});
      continue;
    }
    const bool escapes = pattern[at] == '\\' && pattern.substr(at + 1, 1).find_first_of("%_\\") == 0;
    pieces.back().text += pattern[escapes ? ++at : at];
  }
  return pieces;
}

/// An element of an index: `expression` itself, or else `function` of it.
struct Subject {
  const Expression& expression;
  std::string_view function;
};

class Translator {
 public:
  explicit Translator(const SkipIndex& index) : index_(index) {}

  Test translate(const Expression& condition) const {
    if (condition.isCall("and") || condition.isCall("or")) {
      std::vector<Test> parts;
      for (const ExpressionPtr& argument : condition.arguments) parts.push_back(translate(*argument));
      return condition.isCall("and") ? allOf(std::move(parts)) : anyOf(std::move(parts));
    }
    if (condition.arguments.size() < 2) return {};
    const Expression& left = withoutIdleCasts(*condition.arguments[0]);
    const Expression& right = withoutIdleCasts(*condition.arguments[1]);
    if (condition.isCall("has") && left.isConstant()) return forEach(left, true, equalsFor(right));
    if (!right.isConstant() || right.value.isNull()) return {};

    const bool of_map = left.type.id() == TypeId::Map;
    const auto held = [&](const Value& value, const DataType& type) {
      return holds({left, of_map ? "mapKeys" : ""}, value, type);
    };
    if (condition.isCall("equals")) return equalsFor(left)(right.value, right.type);
    if (condition.isCall("in")) return forEach(right, true, equalsFor(left));
    if (condition.isCall("has")) return held(right.value, right.type);
    if (condition.isCall("hasAny") || condition.isCall("hasAll"))
      return forEach(right, condition.isCall("hasAny"), held);
    return translateSearch(condition.name, left, right);
  }

 private:
  using ValueTest = std::function<Test(const Value&, const DataType&)>;

  Test translateSearch(std::string_view function, const Expression& text, const Expression& constant) const {
    if (function == "multiSearchAny") {
      return forEach(constant, true, [&](const Value& needle, const DataType& type) {
        return type.isString() && !needle.isNull() ? contains(text, {{needle.string(), false, false}}) : Test();
      });
    }
    if (!constant.type.isString()) return {};
    const std::string& needle = constant.value.string();
    if (function == "like") return contains(text, piecesOf(needle));
    if (function == "hasToken") return contains(text, {{needle}});
    if (function == "startsWith") return contains(text, {{needle, true, false}});
    return function == "endsWith" ? contains(text, {{needle, false, true}}) : Test();
  }

  static Test forEach(const Expression& list, bool any, const ValueTest& test) {
    if (list.type.id() != TypeId::Array || list.value.list().size() > kMaxListed) return {};
    std::vector<Test> parts;
    for (const Value& value : list.value.list()) parts.push_back(test(value, list.type.children()[0]));
    return any ? anyOf(std::move(parts)) : allOf(std::move(parts));
  }

  /// `map[key]` and `array[n]` are the type's default where there is no such entry.
  ValueTest equalsFor(const Expression& left) const {
    return [this, &left](const Value& value, const DataType& type) {
      std::vector<Test> parts{left.type.isNested() ? Test() : holds({left}, value, type)};
      if (left.isCall("arrayElement") && holdAlike(left.type, type) && !type.isNested() &&
          value != left.type.plain().defaultValue()) {
        const Expression& container = withoutIdleCasts(*left.arguments[0]);
        const Expression& key = *left.arguments[1];
        parts.push_back(holds({container, container.type.id() == TypeId::Map ? "mapValues" : ""}, value, type));
        if (key.isConstant()) parts.push_back(holds({container, "mapKeys"}, key.value, key.type));
      }
      return allOf(std::move(parts));
    };
  }

  std::optional<size_t> findElement(Subject subject) const {
    for (size_t element = 0; element < index_.elements.size(); ++element) {
      const Expression* own = index_.elements[element].get();
      if (!subject.function.empty() && !own->isCall(subject.function)) continue;
      if (!subject.function.empty()) own = own->arguments[0].get();
      if (sameExpression(withoutIdleCasts(*own), subject.expression)) return element;
    }
    return std::nullopt;
  }

  /// An integer that the element's type cannot hold wraps around to one that is looked for in vain: no row matches.
  Test holds(Subject subject, const Value& value, const DataType& type) const {
    const std::optional<size_t> element = findElement(subject);
    if (!element || value.isNull() || type.isNested()) return {};
    const DataType own = index_.valueType(*element);
    if (own != type.plain() && !(own.isInteger() && type.isInteger())) return {};
    return {index_.hashesOf(*element, value)};
  }

  Test contains(const Expression& text, const std::vector<TextPiece>& pieces) const {
    if (!text.type.isString()) return {};
    std::optional<size_t> element = findElement({text});
    // A missing entry reads as '', which has no piece that yields a hash.
    if (!element && text.isCall("arrayElement")) element = findElement({*text.arguments[0], "mapValues"});
    return element ? Test{index_.hashesOf(*element, pieces)} : Test();
  }

  const SkipIndex& index_;
};
}  // namespace

bool IndexCondition::Test::holdsFor(std::string_view bloom_filter) const {
  const auto holds = [&](const Test& part) { return part.holdsFor(bloom_filter); };
  if (any) return std::ranges::any_of(parts, holds);
  return std::ranges::all_of(hashes, [&](UInt64 hash) { return mayContain(bloom_filter, hash); }) &&
         std::ranges::all_of(parts, holds);
}

std::optional<IndexCondition> IndexCondition::of(const SkipIndex& index, std::span<const ExpressionPtr> filters) {
  std::vector<Test> tests;
  for (const ExpressionPtr& filter : filters) tests.push_back(Translator(index).translate(*filter));
  Test all = allOf(std::move(tests));
  if (all.alwaysHolds()) return std::nullopt;
  return IndexCondition(index, std::move(all));
}

std::vector<bool> IndexCondition::check(const PartReader& part, size_t row_group) const {
  std::vector<bool> may_match(part.rowGroups()[row_group].granules, true);
  const std::optional<size_t> column = part.findColumn(index_->id);
  if (!column) return may_match;
  const Vector filters = checked(part.readSummaries(*column, row_group), TypeId::String, part);
  for (size_t granule = 0; granule < may_match.size(); ++granule) {
    may_match[granule] = test_.holdsFor(filters.data<std::string_view>()[granule]);
  }
  return may_match;
}
}  // namespace stoa
