// How a query reads anything that can stand in FROM.
#pragma once
#include <optional>
#include "engine/expressions/expression.h"

namespace stoa {
class ConditionCache;
class KeyOrder;
class Source;
class Transform;
class TopThreshold;

struct ScanColumn {
  enum class Content : UInt8 {
    Values,
    Lengths,  ///< Of a String column, as UInt64, Nullable if the column is.
    RowIds,   ///< UInt64s for TableReader::fetch(); `index` is unused.
  };
  ColumnId id;
  size_t index;  ///< In the table's schema.
  Content content = Content::Values;
};

struct ScanRequest {
  /// The first `output_count` make up the blocks, in this order. Only filters read the others.
  std::vector<ScanColumn> columns;
  size_t output_count = 0;
  /// Only rows that pass all of these. One that can throw sees only rows that passed those before it.
  std::vector<ExpressionPtr> filters;
  /// A hint: the query wants no more than this many rows.
  std::optional<UInt64> limit;
  /// A hint: rows whose `columns[threshold_column]` cannot reach the top may be left out, and any order will do.
  std::shared_ptr<const TopThreshold> threshold;
  size_t threshold_column = 0;
  size_t max_block_rows = 65536;
  bool use_indexes = true;
  ConditionCache* condition_cache = nullptr;  ///< Null if it is not to be used.
};

/// One unchanging view of a table's rows, held for the length of a query.
class TableReader {
 public:
  virtual ~TableReader() = default;
  /// For EXPLAIN, such as `default.hits`.
  virtual std::string name() const = 0;
  virtual const Schema& schema() const = 0;
  /// This many columns at the schema's end are read only by name, not by `*`.
  virtual size_t virtualColumnCount() const { return 0; }

  /// Without pushdown, requests have no filters and no threshold, and only columns of Values.
  virtual bool supportsPushdown() const { return false; }
  virtual std::shared_ptr<Source> scan(const ScanRequest& request) const = 0;
  /// Whether requests may ask for RowIds.
  virtual bool supportsFetch() const { return supportsPushdown(); }
  /// Replaces the last column of each block, which holds RowIds, by those rows' `columns`.
  virtual std::shared_ptr<Transform> fetch(const std::vector<ScanColumn>& /*columns*/) const { return nullptr; }

  // Answers from metadata, where there are any.
  virtual std::optional<UInt64> rowCount() const { return std::nullopt; }
  /// What min() and max() of the column give.
  virtual std::optional<std::pair<Value, Value>> extremes(size_t /*index*/) const { return std::nullopt; }
  /// How the rows of its parts are sorted, by the longest prefix of its key that is among the columns at `indexes`.
  virtual std::shared_ptr<const KeyOrder> keyOrder(std::span<const size_t> /*indexes*/) const { return nullptr; }
  /// Lines for EXPLAIN indexes = 1.
  virtual std::vector<std::string> explainIndexes(const ScanRequest& /*request*/) const { return {}; }
};
}  // namespace stoa
