#include "engine/operators/grouping/grouper.h"
#include <algorithm>
#include "common/simd/extremes.h"
#include "common/vectors/vector_ops.h"
#include "engine/operators/spilling/spill_space.h"

namespace stoa {
namespace {
constexpr size_t kBatchRows = 1024;
constexpr size_t kMinDirectRows = 256;
/// So few keys are looked up one by one, and get their groups in order of appearance, as people expect of small
/// results.
constexpr size_t kMaxOrderedKeys = 64;
/// Fewer new keys than this are not worth keeping a page in memory for.
constexpr size_t kMinKeysPerPin = 512;
constexpr UInt32 kNoRow = UINT32_MAX;

/// Numbers each combination of the keys' values in a block, if there are few enough.
class DirectIndex {
 public:
  DirectIndex(std::span<const Vector> keys, size_t rows) {
    std::vector<Digit> digits;
    for (const Vector& key : keys) {
      if (key.isConstant()) continue;
      if (key.isFlat() && (!isInteger(key.type()) || key.nulls())) return;
      const Extremes range =
          key.isDictionary() ? Extremes{0, key.values().size() - 1} : findExtremes(key.type(), key.data<void>(), rows);
      if (range.max - range.min >= 2 * rows / size_) return;
      digits.push_back({key.isDictionary() ? key.codeVector() : key, range.min, static_cast<UInt32>(size_)});
      size_ *= range.max - range.min + 1;
    }
    const bool is_code = digits.size() == 1 && digits[0].values.type() == PhysicalType::UInt32 && digits[0].min == 0;
    indexes_ = is_code ? digits[0].values : combine(digits, rows);
  }

  explicit operator bool() const { return static_cast<bool>(indexes_); }
  size_t size() const { return size_; }
  const UInt32* ofRows() const { return indexes_.data<UInt32>(); }

 private:
  struct Digit {
    Vector values;
    UInt64 min;
    UInt32 weight;
  };

  static Vector combine(std::span<const Digit> digits, size_t rows) {
    Buffer<UInt32> indexes(rows, 0);
    for (const Digit& digit : digits) {
      dispatchWidth(widthOf(digit.values.type()), [&, weight = digit.weight]<class T> {
        const T* __restrict values = digit.values.data<T>();
        UInt32* __restrict out = indexes.data();
        const T min = static_cast<T>(digit.min);
        for (size_t row = 0; row < rows; ++row)
          out[row] += static_cast<UInt32>(static_cast<T>(values[row] - min)) * weight;
      });
    }
    return Vector::flat(std::move(indexes));
  }

  size_t size_ = 1;
  Vector indexes_;
};
}  // namespace

Assignment Grouper::assignRuns(std::span<const Vector> keys, size_t rows) {
  if (rows < kMinDirectRows) return {.groups = assignEach(keys, rows)};
  KeyRuns runs(keys, rows);
  if (runs.heads().size() > rows / 4 * 3) return {.groups = assignEach(keys, rows)};
  Selection groups = assignEach(gather(Block{{keys.begin(), keys.end()}}, runs.heads()).columns, runs.heads().size());
  return {std::move(runs), std::move(groups)};
}

void Grouper::restart(bool probing) {
  table_.clear();
  probing_ = probing;
  hits_ = probes_ = 0;
}

Selection Grouper::assignEach(std::span<const Vector> keys, size_t rows) {
  Selection groups(rows);
  if (rows < kMinDirectRows || !assignDirectly(keys, groups)) assignByHash(keys, groups);
  return groups;
}

bool Grouper::assignDirectly(std::span<const Vector> keys, std::span<UInt32> groups) {
  const DirectIndex index(keys, groups.size());
  if (!index) return false;
  const UInt32* __restrict index_of = index.ofRows();
  // First a row that has each index, then that row's group.
  Buffer<UInt32> array(index.size(), kNoRow);
  UInt32* __restrict by_index = array.data();
  for (UInt32 row = 0; row < groups.size(); ++row) by_index[index_of[row]] = row;
  Selection samples(index.size());
  size_t count = 0;
  for (const UInt32 row : array) {
    samples[count] = row;
    count += row != kNoRow;
  }
  samples.resize(count);

  Selection sample_groups(count);
  Block sample_keys = gather(Block{{keys.begin(), keys.end()}}, samples);
  if (keys.size() == 1) sample_keys.columns[0] = flatten(sample_keys.columns[0]);  // No entry repeats.
  assignByHash(sample_keys.columns, sample_groups);
  for (size_t i = 0; i < count; ++i) by_index[index_of[samples[i]]] = sample_groups[i];
  UInt32* __restrict out = groups.data();
  for (size_t row = 0; row < groups.size(); ++row) out[row] = by_index[index_of[row]];
  return true;
}

void Grouper::assignByHash(std::span<const Vector> keys, std::span<UInt32> groups) {
  const KeyLayout::Prepared prepared = layout_.prepare(keys);
  const size_t first_new_group = table_.size();
  if (!probing_) table_.reserveRows(groups.size());
  packed_.resize(std::min(kBatchRows, groups.size()) * layout_.keyWords());
  for (size_t first = 0; first < groups.size(); first += kBatchRows) {
    const size_t count = std::min(kBatchRows, groups.size() - first);
    layout_.pack(prepared, first, count, packed_.data());
    lookUp(count, groups.data() + first);
  }
  keepStrings(prepared, first_new_group);
}

void Grouper::lookUp(size_t count, UInt32* groups) {
  if (!probing_) return table_.append(packed_.data(), layout_.keyWords(), count, groups);
  UInt32 found[kBatchRows];
  const size_t step = count <= kMaxOrderedKeys ? 1 : count;
  for (size_t i = 0; i < count; i += step) {
    hits_ += table_.findOrInsert(packed_.data() + i * layout_.keyWords(), layout_.keyWords(), step, groups + i, found);
  }
  probes_ += count;
}

void Grouper::keepStrings(const KeyLayout::Prepared& keys, size_t first_new_group) {
  const bool may_pin = table_.size() - first_new_group >= kMinKeysPerPin;
  size_t string = 0;
  for (const Vector& key : keys.values) {
    if (key.type() != PhysicalType::String) continue;
    if (Owner pin = may_pin ? pinPages(key) : nullptr) {
      memory_.pinned_bytes += pinnedBytes(key);
      memory_.pinned_pages.push_back(std::move(pin));
    } else {
      for (size_t group = first_new_group; group < table_.size(); ++group) {
        UInt64* row = table_.row(group);
        row[layout_.fixedWords() + string] =
            std::bit_cast<UInt64>(memory_.copies.copy(layout_.stringAt(row, string)).data());
      }
    }
    ++string;
  }
}
}  // namespace stoa
