// The types of skip indexes, and the terms that each takes from a value.
#include "engine/skip_indexes/skip_index.h"

#include <algorithm>
#include "common/io/checksum.h"
#include "common/vectors/vector_ops.h"
#include "engine/catalog/table_definition.h"
#include "engine/functions/strings/text_binders.h"
#include "sql/parser.h"
#include "storage/part/bloom_filter.h"

namespace stoa {
namespace {
using Terms = SkipIndex::Terms;

struct IndexType {
  std::string_view name;
  std::optional<Terms> terms;
  size_t min_arguments;
  size_t max_arguments;
  double false_positive_rate = 0;
};

constexpr IndexType kIndexTypes[] = {
    {"minmax", std::nullopt, 0, 0},           {"bloom_filter", Terms::Whole, 0, 1, 0.025},
    {"set", Terms::Whole, 1, 1, 0.001},       {"tokenbf_v1", Terms::Tokens, 3, 3, 0.025},
    {"ngrambf_v1", Terms::Ngrams, 4, 4, 0.1},
};
/// ClickHouse's.
constexpr std::string_view kMissingTypes[] = {"text", "vector_similarity", "sparse_grams", "hypothesis"};

const IndexType& findType(const ast::Expr& written, std::string_view index) {
  const auto* type = std::ranges::find(kIndexTypes, written.name, &IndexType::name);
  if (type == std::end(kIndexTypes)) {
    throw Error(
        std::ranges::count(kMissingTypes, written.name) > 0 ? ErrorCode::NOT_IMPLEMENTED : ErrorCode::INCORRECT_QUERY,
        "Index {} cannot have the type {}. Use bloom_filter, minmax, set, tokenbf_v1 or ngrambf_v1", index,
        written.name);
  }
  const auto is_number = [](const ast::ExprPtr& one) { return one->value.isNumber() && one->value >= Value(0); };
  if (written.arguments.size() < type->min_arguments || written.arguments.size() > type->max_arguments ||
      !std::ranges::all_of(written.arguments, is_number)) {
    throw Error(type->name == "set" ? ErrorCode::INCORRECT_QUERY : ErrorCode::BAD_ARGUMENTS,
                "The type {} of index {} takes {}{} numbers that are not negative", type->name, index,
                type->min_arguments < type->max_arguments ? "up to " : "", type->max_arguments);
  }
  return *type;
}

template <class Visit>
void forEachTerm(const SkipIndex& index, std::string_view text, bool starts_token, bool ends_token,
                 const Visit& visit) {
  if (index.terms == Terms::Ngrams) {
    for (size_t at = 0; at + index.gram_bytes <= text.size(); ++at) visit(text.substr(at, index.gram_bytes));
    return;
  }
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    for (end = begin; end < text.size() && isTokenByte(text[end]);) ++end;
    const bool is_whole = (begin > 0 || starts_token) && (end < text.size() || ends_token);
    if (end > begin && is_whole) visit(text.substr(begin, end - begin));
  }
}

/// Flat, and with each array replaced by its elements.
Vector scalarsOf(const Vector& values) {
  const Vector flat = values.isDictionary() ? dropUnusedEntries(values).values() : values.base();
  return flat.type() == PhysicalType::List ? scalarsOf(packLists(flat).children()[0]) : flat;
}
}  // namespace

std::string SkipIndex::filterOf(std::span<const Vector> values) const {
  BloomFilterBuilder filter;
  for (size_t element = 0; element < values.size(); ++element) {
    const Vector scalars = scalarsOf(values[element]);
    if (terms == Terms::Whole) {
      for (const UInt64 hash : stableHashes(scalars, element)) filter.add(hash);
      continue;
    }
    for (const std::string_view text : scalars.span<std::string_view>()) {
      forEachTerm(*this, text, true, true, [&](std::string_view term) { filter.add(checksum(term, element)); });
    }
  }
  return filter.finish(false_positive_rate);
}

std::vector<UInt64> SkipIndex::hashesOf(size_t element, const Value& value) const {
  if (terms != Terms::Whole) return hashesOf(element, {{TextPiece{value.string()}}});
  return {stableHashes(Vector::fromValues(valueType(element), {&value, 1}), element)[0]};
}

std::vector<UInt64> SkipIndex::hashesOf(size_t element, std::span<const TextPiece> pieces) const {
  std::vector<UInt64> hashes;
  if (terms == Terms::Whole) return hashes;
  for (const TextPiece& piece : pieces) {
    forEachTerm(*this, piece.text, piece.starts_token, piece.ends_token,
                [&](std::string_view term) { hashes.push_back(checksum(term, element)); });
  }
  return hashes;
}

DataType SkipIndex::valueType(size_t element) const {
  const DataType* values = &elements[element]->type;
  while (values->id() == TypeId::Array) values = values->children().data();
  return values->plain();
}

std::optional<SkipIndex> bindSkipIndex(const IndexDescription& description, std::vector<ExpressionPtr> elements) {
  const ast::ExprPtr written = parseExpression(description.type);
  const IndexType& type = findType(*written, description.name);
  if (elements.empty()) throw Error(ErrorCode::INCORRECT_QUERY, "Index {} has no expression", description.name);
  if (!type.terms) return std::nullopt;
  SkipIndex index{description.id, description.name, description.type, std::move(elements), *type.terms};
  const double first =
      written->arguments.empty() ? type.false_positive_rate : written->arguments[0]->value.as<double>();
  index.false_positive_rate = type.name == "bloom_filter" ? first : type.false_positive_rate;
  if (index.false_positive_rate > 1) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The false positive rate of index {} must be from 0 to 1", index.name);
  }
  if (index.terms == Terms::Ngrams) {
    constexpr double kMaxGramBytes = 64;
    if (first < 1 || first > kMaxGramBytes) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "The n-grams of index {} must have 1 to {} bytes", index.name,
                  kMaxGramBytes);
    }
    index.gram_bytes = static_cast<size_t>(first);
  }
  for (size_t element = 0; element < index.elements.size(); ++element) {
    const DataType values = index.valueType(element);
    if (index.terms == Terms::Whole ? !values.isNested() || type.name == "set" : values.isStringOrFixedString())
      continue;
    throw Error(index.terms == Terms::Whole ? ErrorCode::ILLEGAL_COLUMN : ErrorCode::BAD_ARGUMENTS,
                "Index {} of type {} cannot hold values of type {}", index.name, type.name, values.name());
  }
  return index;
}
}  // namespace stoa
