// The right side of a hash join: its columns, and an index of their rows by key.
#pragma once
#include <array>
#include "engine/operators/grouping/key_layout.h"
#include "engine/pipeline/tasks.h"

namespace stoa {
class KeyFilter;

/// Which columns of one side's blocks a join reads.
struct JoinColumns {
  std::vector<size_t> keys;
  std::vector<size_t> never_null;  ///< A row with NULL in one of these matches nothing.
};

/// The index is an array of entries, each a packed key and a row number, ordered by the high bits of the key's hash
/// and then by row. A directory says where the entries of each hash prefix begin, so there are no chains to follow.
///
/// Any thread may prepare() and add() blocks. The jobs of indexTasks() then build it, and after them it is read-only.
class JoinTable {
 public:
  struct Options {
    std::vector<DataType> key_types;
    JoinColumns columns;
    std::vector<std::shared_ptr<KeyFilter>> filters;  ///< For each key; null where none is wanted.
    std::vector<size_t> kept;                         ///< The columns that the join goes on to read.
    std::vector<DataType> kept_types;
  };
  static constexpr unsigned kPartitionBits = 8;
  static constexpr size_t kPartitions = size_t{1} << kPartitionBits;

  /// One block, with its entries split by partition.
  struct Chunk {
    UInt64 sequence = 0;
    Block block;               ///< Only the columns that the join reads.
    std::vector<Vector> keys;  ///< For the filters, and for the entries to point into.
    Buffer<UInt64> entries;
    std::array<UInt32, kPartitions + 1> starts{};
    UInt32 first_row = 0;
    std::vector<Owner> pins;

    size_t bytes() const;
  };
  /// Entries, by number.
  struct Range {
    UInt32 begin;
    UInt32 end;
  };

  explicit JoinTable(Options options);

  Chunk prepare(const Block& block) const;
  /// Rows are numbered in the order of their chunks' `sequence`, and then of arrival.
  void add(std::vector<Chunk> chunks) STOA_EXCLUDES(mutex_);
  /// Gives back all that was added.
  std::vector<Chunk> take() STOA_EXCLUDES(mutex_);
  Tasks indexTasks() STOA_EXCLUDES(mutex_);

  const Options& options() const { return options_; }
  const KeyLayout& layout() const { return layout_; }
  size_t rows() const { return rows_; }
  /// A flat vector of rows() values and then its type's default.
  const Vector& column(size_t index) const { return columns_[index]; }

  /// The entries that may equal each of `count` packed keys.
  Buffer<Range> findRanges(const UInt64* keys, size_t count) const;
  size_t entryWords() const { return layout_.keyWords() + 1; }
  const UInt64* entry(size_t number) const { return entries_.data() + number * entryWords(); }
  UInt32 rowOf(const UInt64* entry) const { return static_cast<UInt32>(entry[layout_.keyWords()]); }

 private:
  void gatherColumn(size_t index);
  void fillFilter(size_t key) const;
  void indexPartition(size_t partition, UInt32 first_entry);

  const Options options_;
  const KeyLayout layout_;
  Mutex mutex_;
  std::vector<Chunk> added_ STOA_GUARDED_BY(mutex_);

  std::vector<Chunk> chunks_;
  size_t rows_ = 0;
  std::vector<Vector> columns_;
  Buffer<UInt64> entries_;
  Buffer<UInt32> directory_;  ///< Slot i's entries are from [i] to [i + 1].
  unsigned slot_shift_ = 0;
};

/// 1 for the rows that have a NULL in one of these columns; empty if none can.
Buffer<UInt8> markNullKeys(const Block& block, std::span<const size_t> columns);
}  // namespace stoa
