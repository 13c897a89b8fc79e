#include "engine/operators/grouping/input_rows.h"
#include <algorithm>
#include <numeric>
#include "engine/operators/grouping/aggregation.h"
#include "engine/operators/grouping/packed_rows.h"

namespace stoa {
namespace {
/// Few enough to stay in the first cache while each column or function passes over them.
constexpr size_t kBatchRows = 512;
}  // namespace

InputRows::InputRows(size_t key_words, std::vector<DataType> types, std::vector<std::vector<size_t>> arguments)
    : key_words_(key_words), values_(std::move(types)), arguments_(std::move(arguments)) {}

void InputRows::scatter(const KeyLayout& layout, std::span<const Vector> keys,
                        std::span<const std::span<const Vector>> arguments, size_t begin, size_t end,
                        RadixPartitions& partitions) const {
  std::vector<Vector> values(values_.keyCount());
  for (size_t function = 0; function < arguments_.size(); ++function) {
    for (size_t i = 0; i < arguments_[function].size(); ++i) values[arguments_[function][i]] = arguments[function][i];
  }
  const KeyLayout::Prepared prepared_keys = layout.prepare(keys);
  const KeyLayout::Prepared prepared_values = values_.prepare(values);
  Buffer<UInt64> rows(kBatchRows * rowWords());
  for (size_t first = begin; first < end; first += kBatchRows) {
    const size_t count = std::min(kBatchRows, end - first);
    std::fill_n(rows.data(), count * rowWords(), 0);
    layout.packInto(prepared_keys, first, count, rows.data(), rowWords());
    values_.packInto(prepared_values, first, count, rows.data() + key_words_, rowWords());
    partitions.scatter({rows.data(), count * rowWords()});
  }
}

RowChunk InputRows::toGroups(const RowChunk& inputs, const Aggregation& aggregation, Arena& arena) const {
  const size_t group_words = aggregation.rowWords();
  const size_t total = inputs.words.size() / rowWords();
  Buffer<UInt64> groups(total * group_words);
  Selection batch(std::min(kBatchRows, total));
  std::iota(batch.begin(), batch.end(), 0);
  for (size_t first = 0; first < total; first += kBatchRows) {
    const Rows rows = Rows(batch).first(std::min(kBatchRows, total - first));
    const UInt64* from = inputs.words.data() + first * rowWords();
    UInt64* to = groups.data() + first * group_words;
    std::fill_n(to, rows.size() * group_words, 0);
    dispatchWords(key_words_, [&, stride = rowWords()](auto words) {
      for (const size_t row : rows) std::copy_n(from + row * stride, size_t{words}, to + row * group_words);
    });
    std::vector<Vector> values(values_.keyCount());
    for (size_t value = 0; value < values.size(); ++value)
      values[value] = values_.unpack(value, from + key_words_, rowWords(), rows, nullptr);
    for (size_t function = 0; function < arguments_.size(); ++function) {
      std::vector<Vector> arguments;
      for (const size_t value : arguments_[function]) arguments.push_back(values[value]);
      aggregation.function(function).update(aggregation.states(function, to), rows, arguments, arena);
    }
  }
  return RowChunk::of(std::move(groups));
}
}  // namespace stoa
