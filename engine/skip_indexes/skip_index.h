// A skip index: a Bloom filter for each granule, of the values of some expressions, or of the pieces of their text.
#pragma once
#include <optional>
#include "common/vectors/vector.h"
#include "engine/expressions/expression.h"

namespace stoa {
struct IndexDescription;

/// Some bytes of a string that a filter asks for.
struct TextPiece {
  std::string text;
  /// Whether it is known that no letter or digit stands right before it, or right after it.
  bool starts_token = true;
  bool ends_token = true;
};

struct SkipIndex {
  /// What of a value goes into the filter.
  enum class Terms : UInt8 { Whole, Tokens, Ngrams };

  UInt32 id = 0;
  std::string name;
  std::string type;  ///< For EXPLAIN.
  /// Over the table's columns. An array stands for its elements.
  std::vector<ExpressionPtr> elements;
  Terms terms = Terms::Whole;
  size_t gram_bytes = 0;
  double false_positive_rate = 0.025;

  /// The filter of a granule in which the elements have these values.
  std::string filterOf(std::span<const Vector> values) const;

  /// The hashes that a granule's filter has if the element has this value, of its own type, in some row.
  std::vector<UInt64> hashesOf(size_t element, const Value& value) const;
  /// The same if it holds all of these pieces. None if the index cannot tell.
  std::vector<UInt64> hashesOf(size_t element, std::span<const TextPiece> pieces) const;
  /// The type of the element, or of what its arrays hold, without Nullable and LowCardinality.
  DataType valueType(size_t element) const;
};

/// Throws if the type is unknown, or does not suit its arguments or the elements. Nothing for a minmax index: every
/// column has one anyway.
std::optional<SkipIndex> bindSkipIndex(const IndexDescription& description, std::vector<ExpressionPtr> elements);
}  // namespace stoa
