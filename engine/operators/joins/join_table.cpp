#include "engine/operators/joins/join_table.h"
#include <algorithm>
#include <numeric>
#include "common/vectors/columns_at.h"
#include "common/vectors/vector_ops.h"
#include "engine/expressions/masks.h"
#include "engine/operators/grouping/packed_rows.h"
#include "engine/operators/joins/key_filter.h"
#include "engine/operators/spilling/spill_space.h"

namespace stoa {
namespace {
constexpr size_t kMaxRows = size_t{1} << 31;
constexpr size_t kRowsPerJob = 16384;
/// Fewer strings than this are not worth keeping a page in memory for.
constexpr size_t kMinRowsPerPin = 4096;

/// Flat, and keeping little more than its own rows alive.
Vector keep(const Vector& column, std::vector<Owner>& pins) {
  if (isFixedWidth(column.type())) return flatten(column);
  Owner pin = column.size() >= kMinRowsPerPin ? pinPages(column) : nullptr;
  if (!pin) return detach(column);
  pins.push_back(std::move(pin));
  return flatten(column);
}
}  // namespace

size_t JoinTable::Chunk::bytes() const { return sizeof(Chunk) + byteSize(block) + entries.size() * sizeof(UInt64); }

JoinTable::JoinTable(Options options)
    : options_(std::move(options)), layout_(options_.key_types), columns_(options_.kept.size()) {}

JoinTable::Chunk JoinTable::prepare(const Block& block) const {
  Block flat{std::vector<Vector>(block.columns.size()), block.rows};
  std::vector<Owner> pins;
  for (const std::vector<size_t>* positions : {&options_.kept, &options_.columns.keys}) {
    for (const size_t position : *positions) {
      if (!flat.columns[position]) flat.columns[position] = keep(block.columns[position], pins);
    }
  }
  KeyLayout::Prepared keys = layout_.prepare(columnsAt(flat, options_.columns.keys));
  const size_t key_words = layout_.keyWords();
  Buffer<UInt64> packed(block.rows * key_words);
  layout_.pack(keys, 0, block.rows, packed.data());

  Chunk chunk{.block = std::move(flat), .keys = std::move(keys.values), .pins = std::move(pins)};
  const Buffer<UInt8> left_out = markNullKeys(block, options_.columns.never_null);
  Buffer<UInt16> partitions(block.rows);
  std::array<UInt32, kPartitions + 1> next{};  // The last takes the rows that are left out.
  dispatchWords(layout_.fixedWords(), [&](auto words) {
    for (size_t row = 0; row < block.rows; ++row) {
      const UInt64 hash = hashWords(packed.data() + row * key_words, words);
      partitions[row] = !left_out.empty() && left_out[row] ? kPartitions : hash >> (64 - kPartitionBits);
      ++next[partitions[row]];
    }
  });
  std::exclusive_scan(next.begin(), next.end(), next.begin(), UInt32{0});
  chunk.starts = next;
  chunk.entries.resize(block.rows * entryWords());
  dispatchWords(key_words, [&](auto words) {
    for (size_t row = 0; row < block.rows; ++row) {
      UInt64* entry = chunk.entries.data() + next[partitions[row]]++ * (words + 1);
      for (size_t word = 0; word < words; ++word) entry[word] = packed[row * words + word];
      entry[words] = row;
    }
  });
  return chunk;
}

void JoinTable::add(std::vector<Chunk> chunks) {
  const LockGuard lock(mutex_);
  std::ranges::move(chunks, std::back_inserter(added_));
}

std::vector<JoinTable::Chunk> JoinTable::take() {
  const LockGuard lock(mutex_);
  return std::exchange(added_, {});
}

Tasks JoinTable::indexTasks() {
  chunks_ = take();
  std::ranges::stable_sort(chunks_, {}, &Chunk::sequence);
  std::array<UInt32, kPartitions + 1> firsts{};
  for (Chunk& chunk : chunks_) {
    chunk.first_row = static_cast<UInt32>(rows_);
    rows_ += chunk.block.rows;
    if (rows_ > kMaxRows) throw Error(ErrorCode::TOO_MANY_ROWS, "The right side of a join has over {} rows", kMaxRows);
    for (size_t i = 0; i <= kPartitions; ++i) firsts[i] += chunk.starts[i];
  }
  const size_t slots = std::max(kPartitions, std::bit_ceil<size_t>(firsts.back() * size_t{3} / 2));
  slot_shift_ = 64 - std::countr_zero(slots);
  entries_.resize(firsts.back() * entryWords());
  directory_.resize(slots + 1);
  directory_[0] = 0;

  Tasks tasks{.lanes = 1 + rows_ / kMaxBlockRows};
  for (size_t key = 0; key < options_.filters.size(); ++key) {
    if (options_.filters[key]) tasks.jobs.emplace_back([this, key] { fillFilter(key); });
  }
  for (size_t index = 0; index < columns_.size(); ++index)
    tasks.jobs.emplace_back([this, index] { gatherColumn(index); });
  // The job that ends last frees the chunks' entries.
  const std::shared_ptr<void> cleanup(nullptr, [this](void* /*unused*/) {
    for (Chunk& chunk : chunks_) chunk.entries = {};
  });
  const size_t step = kPartitions / std::min(kPartitions, std::bit_ceil(1 + rows_ / kRowsPerJob));
  for (size_t first = 0; first < kPartitions; first += step) {
    const std::vector<UInt32> starts(firsts.begin() + first, firsts.begin() + first + step);
    tasks.jobs.emplace_back([this, first, starts, held = cleanup]() mutable {
      for (size_t i = 0; i < starts.size(); ++i) indexPartition(first + i, starts[i]);
      held.reset();
    });
  }
  return tasks;
}

void JoinTable::gatherColumn(size_t index) {
  std::vector<Vector> pieces;
  pieces.reserve(chunks_.size() + 1);
  for (Chunk& chunk : chunks_) pieces.push_back(std::move(chunk.block.columns[options_.kept[index]]));
  const DataType& type = options_.kept_types[index];
  pieces.push_back(Vector::constant(type, type.defaultValue(), 1));
  columns_[index] = concatenate(pieces);
}

void JoinTable::fillFilter(size_t key) const {
  std::vector<Vector> values;
  values.reserve(chunks_.size());
  for (const Chunk& chunk : chunks_) values.push_back(chunk.keys[key]);
  options_.filters[key]->fill(values);
}

/// A counting sort by slot, within the partition's own stretch of the directory and of the entries.
void JoinTable::indexPartition(size_t partition, UInt32 first_entry) {
  const size_t slots = (directory_.size() - 1) / kPartitions;
  UInt32* ends = directory_.data() + 1;
  const std::span<UInt32> own(ends + partition * slots, slots);
  const size_t stride = entryWords();
  dispatchWords(layout_.fixedWords(), [&](auto words) {
    const auto for_each_entry = [&](const auto& visit) {
      for (const Chunk& chunk : chunks_) {
        for (size_t i = chunk.starts[partition]; i < chunk.starts[partition + 1]; ++i) {
          const UInt64* entry = chunk.entries.data() + i * stride;
          visit(ends[hashWords(entry, words) >> slot_shift_], entry, chunk.first_row);
        }
      }
    };
    std::ranges::fill(own, 0);
    for_each_entry([](UInt32& count, const UInt64* /*entry*/, UInt32 /*first_row*/) { ++count; });
    std::exclusive_scan(own.begin(), own.end(), own.begin(), first_entry);
    for_each_entry([&](UInt32& next, const UInt64* entry, UInt32 first_row) {
      UInt64* target = entries_.data() + next++ * stride;
      for (size_t word = 0; word < words; ++word) target[word] = entry[word];
      for (size_t word = words; word + 1 < stride; ++word) target[word] = entry[word];
      target[stride - 1] = entry[stride - 1] + first_row;
    });
  });
}

Buffer<JoinTable::Range> JoinTable::findRanges(const UInt64* keys, size_t count) const {
  constexpr size_t kPrefetchKeys = 32;
  Buffer<Range> ranges(count);
  Range* __restrict out = ranges.data();
  const size_t stride = layout_.keyWords();
  dispatchWords(layout_.fixedWords(), [&, shift = slot_shift_](auto words) {
    for (size_t i = 0; i < count; ++i) out[i].begin = static_cast<UInt32>(hashWords(keys + i * stride, words) >> shift);
  });
  const UInt32* directory = directory_.data();
  for (size_t i = 0; i < count; ++i) {
    if (i + kPrefetchKeys < count) __builtin_prefetch(directory + out[i + kPrefetchKeys].begin);
    out[i] = {directory[out[i].begin], directory[size_t{out[i].begin} + 1]};
  }
  return ranges;
}

Buffer<UInt8> markNullKeys(const Block& block, std::span<const size_t> columns) {
  Mask marks;
  for (const size_t position : columns) {
    if (!block.columns[position].mayHaveNulls()) continue;
    Mask nulls = markNulls(block.columns[position]);
    if (!marks.empty()) addMarks(nulls, marks.data());
    marks = std::move(nulls);
  }
  return marks;
}
}  // namespace stoa
