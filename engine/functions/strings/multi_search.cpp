// Searching for any of several needles or regular expressions.
#include "common/simd/string_search.h"
#include "common/vectors/vector_ops.h"
#include "engine/expressions/masks.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"
#include "engine/functions/strings/regex.h"
#include "engine/functions/strings/text_binders.h"

namespace stoa {
namespace {
using Text = std::string_view;
using Numbers = std::span<const UInt64>;

void expectTextAndNeedles(Call& call) {
  constexpr Text kTakes = "a String and an Array of them";
  call.expectCount(2);
  const DataType needle = elementType(call, 1, kTakes);
  call.expectTypes(call.type(0).isStringOrFixedString() && (needle.isString() || needle.id() == TypeId::Nothing),
                   kTakes);
  call.convert(1, DataType::array(TypeId::String));
}

/// One list of numbers a row, which `fill` appends.
Vector listPerRow(size_t rows, const std::function<void(size_t row, Buffer<UInt64>& numbers)>& fill) {
  Buffer<ListRef> lists(rows);
  Buffer<UInt64> numbers(0);
  for (size_t row = 0; row < rows; ++row) {
    const size_t start = numbers.size();
    fill(row, numbers);
    checkElementCount(numbers.size());
    lists[row] = ListRef(start, numbers.size() - start);
  }
  return Vector::list(std::move(lists), Vector::flat(std::move(numbers)));
}

template <class Result>
Vector summarize(const Vector& lists, Result (*summary)(Numbers)) {
  const Numbers numbers = elementsOf(lists).span<UInt64>();
  Buffer<Result> results;
  for (const ListRef list : lists.span<ListRef>()) results.append(summary(numbers.subspan(list.offset, list.size)));
  return Vector::flat(std::move(results));
}

Vector allPositions(Units units, bool any_case, Vectors arguments, size_t rows) {
  const Reader<Text> texts(arguments[0]);
  const Reader<ListRef> lists(arguments[1]);
  std::vector<SubstringSearch> searches;
  return listPerRow(rows, [&](size_t row, Buffer<UInt64>& positions) {
    if (row == 0 || arguments[1].isFlat()) {
      searches.clear();
      for (const Text needle : elementsOf(arguments[1]).span<Text>().subspan(lists[row].offset, lists[row].size))
        searches.emplace_back(needle, any_case);
    }
    for (const SubstringSearch& search : searches) {
      const size_t found = search.find(texts[row]);
      positions.append(found == Text::npos ? 0 : units.count(texts[row].substr(0, found)) + 1);
    }
  });
}

UInt64 firstIndex(Numbers positions) {
  const auto found = std::ranges::find_if(positions, [](UInt64 position) { return position > 0; });
  return found == positions.end() ? 0 : found - positions.begin() + 1;
}

UInt8 anyFound(Numbers positions) { return firstIndex(positions) > 0; }

UInt64 leastPositive(Numbers numbers) {
  UInt64 least = UINT64_MAX;
  for (const UInt64 number : numbers) least = std::min(least, number - 1);  // Zero wraps around, and back.
  return least + 1;
}

/// Gives the positions themselves if there is no `summary`.
std::function<FunctionBinder(Units)> searchingAll(UInt64 (*summary)(Numbers)) {
  return [summary](Units units) -> FunctionBinder {
    return [=](Call& call) -> BoundFunction {
      expectTextAndNeedles(call);
      return {summary ? TypeId::UInt64 : DataType::array(TypeId::UInt64), [=](Vectors arguments, size_t rows) {
                const Vector positions = allPositions(units, false, arguments, rows);
                return summary ? summarize(positions, summary) : positions;
              }};
    };
  };
}

FunctionBinder searchingAny(bool any_case) {
  return [any_case](Call& call) -> BoundFunction {
    expectTextAndNeedles(call);
    return {TypeId::UInt8, [any_case](Vectors arguments, size_t rows) {
              if (arguments[1].isFlat()) return summarize(allPositions(kBytes, any_case, arguments, rows), anyFound);
              const ListRef needles = Reader<ListRef>(arguments[1])[0];
              Mask any(rows, 0);
              Mask marks(rows);
              for (const Text needle : elementsOf(arguments[1]).span<Text>().subspan(needles.offset, needles.size)) {
                SubstringSearch(needle, any_case).markContaining(arguments[0].span<Text>(), marks.data());
                addMarks(any, marks.data());
              }
              return Vector::flat(std::move(any));
            }};
  };
}

/// `finish` is given the indexes of each row's matching patterns.
FunctionBinder matchingAll(DataType result, Vector (*finish)(const Vector& indexes)) {
  return [result = std::move(result), finish](Call& call) -> BoundFunction {
    expectTextAndNeedles(call);
    std::vector<Regex> patterns;
    for (const Value& pattern : call.constant(1).list())
      patterns.emplace_back(pattern.string(), ErrorCode::BAD_ARGUMENTS);
    return {result, [patterns, finish](Vectors arguments, size_t rows) {
              std::vector<Mask> marks;
              marks.reserve(patterns.size());
              for (const Regex& pattern : patterns) marks.push_back(pattern.markMatching(arguments[0].span<Text>()));
              return finish(listPerRow(rows, [&](size_t row, Buffer<UInt64>& indexes) {
                for (size_t i = 0; i < marks.size(); ++i) {
                  if (marks[i][row]) indexes.append(i + 1);
                }
              }));
            }};
  };
}
}  // namespace

void registerMultiSearch(FunctionRegistry& registry) {
  registry.add("multiSearchAny", "Whether a string holds any of an array of strings.", searchingAny(false))
      .alias("multiSearchAnyUTF8");
  registry.add("multiSearchAnyCaseInsensitive", "multiSearchAny, ignoring the case of ASCII letters.",
               searchingAny(true));
  registry.add("multiSearchAnyCaseInsensitiveUTF8", "multiSearchAny, ignoring case.",
               ignoringCase(kCodePoints, searchingAny(false)));
  addFourForms(registry, "multiSearchAllPositions", "The position in a string of each of an array of strings.",
               searchingAll(nullptr));
  addFourForms(registry, "multiSearchFirstIndex",
               "The index of the first of an array's strings that a string holds, or 0.", searchingAll(firstIndex));
  addFourForms(registry, "multiSearchFirstPosition",
               "The first position in a string of any of an array of strings, or 0.", searchingAll(leastPositive));
  registry.add("multiMatchAny", "Whether any of a constant array of regular expressions matches.",
               matchingAll(TypeId::UInt8, [](const Vector& indexes) { return summarize(indexes, anyFound); }));
  registry.add("multiMatchAnyIndex",
               "The index of the first of a constant array's regular expressions that matches, or 0.",
               matchingAll(TypeId::UInt64, [](const Vector& indexes) { return summarize(indexes, leastPositive); }));
  registry.add("multiMatchAllIndices", "The indexes of a constant array's regular expressions that match.",
               matchingAll(DataType::array(TypeId::UInt64), [](const Vector& indexes) { return indexes; }));
}
}  // namespace stoa
