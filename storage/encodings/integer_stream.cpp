#include "storage/encodings/integer_stream.h"
#include <algorithm>
#include "common/simd/bit_packing.h"
#include "common/simd/runs.h"
#include "common/simd/selection.h"
#include "storage/encodings/integer_encoding.h"

namespace stoa {
namespace {
constexpr int kMaxDepth = 3;

template <class T>
using StreamPtr = std::unique_ptr<IntegerStream<T>>;

/// Whether decoding all that lies between the rows is cheaper than finding each.
bool areDense(Rows rows) { return rows.size() * 16 > rows.back() - rows.front() + 64; }

template <class T>
void fetchByDecoding(const IntegerStream<T>& stream, Rows rows, T* __restrict out) {
  const Buffer<T> range = stream.decode(rows.front(), rows.back() + 1);
  const T* values = range.data();
  const UInt32 first = rows.front();
  for (size_t i = 0; i < rows.size(); ++i) out[i] = values[rows[i] - first];
}

size_t readKeptCount(BinaryReader& in, size_t size) {
  const UInt64 count = in.readVarint();
  if (count == 0 || count > size) in.fail("a stream keeps more values than it has rows, or none");
  return count;
}

/// Ascending row numbers that begin with 0, followed by `size`.
Buffer<UInt32> readKeptRows(BinaryReader& in, size_t size, int depth) {
  const size_t count = readKeptCount(in, size);
  Buffer<UInt32> rows(count + 1);
  IntegerStream<UInt32>::open(in, count, depth)->decode(0, count, rows.data());
  rows[count] = static_cast<UInt32>(size);
  if (rows[0] != 0 || std::adjacent_find(rows.begin(), rows.end(), std::greater_equal()) != rows.end()) {
    in.fail("a stream's row numbers are out of order");
  }
  return rows;
}

/// For each row, the index of the last of `kept` (see above) that is not after it.
Selection locate(const Buffer<UInt32>& kept, Rows rows) {
  Selection indexes(rows.size());
  const UInt32* at = kept.begin();
  for (size_t i = 0; i < rows.size(); ++i) {
    for (int steps = 0; at[1] <= rows[i]; ++steps) {
      at = steps < 8 ? at + 1 : std::upper_bound(at, kept.end(), rows[i]) - 1;
    }
    indexes[i] = static_cast<UInt32>(at - kept.begin());
  }
  return indexes;
}

template <class T>
class PackedStream final : public IntegerStream<T> {
 public:
  PackedStream(BinaryReader& in, size_t size)
      : packing_{sizeof(T), in.readFixed<UInt8>(), in.readFixed<T>()}, packed_rows_(size - size % kPackedBlockValues) {
    if (packing_.bits > 8 * sizeof(T)) in.fail("a stream has too many bits");
    if (packing_.bits == 0) return;
    packed_ = in.readBytes(size / kPackedBlockValues * packedBlockBytes(packing_.bits)).data();
    plain_ = in.readBytes((size - packed_rows_) * sizeof(T)).data();
  }

  bool isConstant() const override { return packing_.bits == 0; }

  void decode(size_t begin, size_t end, T* out) const override {
    if (isConstant()) return void(std::fill(out, out + (end - begin), static_cast<T>(packing_.base)));
    while (begin < std::min(end, packed_rows_)) {
      const char* block = packed_ + begin / kPackedBlockValues * packedBlockBytes(packing_.bits);
      const size_t skipped = begin % kPackedBlockValues;
      size_t count = (end - begin) / kPackedBlockValues * kPackedBlockValues;
      if (skipped == 0 && count > 0) {
        unpackBlocks(packing_, block, count / kPackedBlockValues, out);
      } else {
        T whole[kPackedBlockValues];
        unpackBlocks(packing_, block, 1, whole);
        count = std::min(end - begin, kPackedBlockValues - skipped);
        std::copy_n(whole + skipped, count, out);
      }
      begin += count;
      out += count;
    }
    if (begin < end) std::memcpy(out, plain_ + (begin - packed_rows_) * sizeof(T), (end - begin) * sizeof(T));
  }

  void fetch(Rows rows, T* __restrict out) const override {
    if (isConstant()) return decode(0, rows.size(), out);
    if (areDense(rows)) return fetchByDecoding(*this, rows, out);
    size_t i = 0;
    for (; i < rows.size() && rows[i] < packed_rows_; ++i) out[i] = unpackOne<T>(packing_, packed_, rows[i]);
    for (; i < rows.size(); ++i) std::memcpy(out + i, plain_ + (rows[i] - packed_rows_) * sizeof(T), sizeof(T));
  }

 private:
  Packing packing_;
  size_t packed_rows_;
  const char* packed_ = nullptr;
  const char* plain_ = nullptr;
};

template <class T>
class SparseStream final : public IntegerStream<T> {
 public:
  SparseStream(BinaryReader& in, size_t size, int depth)
      : usual_(in.readFixed<T>()),
        rows_(readKeptRows(in, size, depth)),
        values_(IntegerStream<T>::open(in, rows_.size() - 1, depth)) {}

  void decode(size_t begin, size_t end, T* __restrict out) const override {
    if (usual_ == 0) {
      std::memset(out, 0, (end - begin) * sizeof(T));  // With the widest stores that the CPU has.
    } else {
      std::fill(out, out + (end - begin), T{usual_});
    }
    const UInt32* first = std::lower_bound(rows_.begin(), rows_.end(), begin);
    const UInt32* last = std::lower_bound(first, rows_.end(), end);
    for (const T value : values_->decode(first - rows_.begin(), last - rows_.begin())) out[*first++ - begin] = value;
  }

  void fetch(Rows rows, T* __restrict out) const override {
    if (areDense(rows)) return fetchByDecoding(*this, rows, out);
    const Selection indexes = locate(rows_, rows);
    values_->fetch(indexes, out);
    for (size_t i = 0; i < rows.size(); ++i) out[i] = rows_[indexes[i]] == rows[i] ? out[i] : usual_;
  }

  std::optional<Selection> select(size_t begin, size_t end, const IntegerStream<T>::Test& test) const override {
    const UInt32* first = std::lower_bound(rows_.begin(), rows_.end(), begin);
    const size_t count = std::lower_bound(first, rows_.end(), end) - first;
    if (count == end - begin) return std::nullopt;
    Buffer<T> values(count + 1);
    if (count > 0) values_->decode(first - rows_.begin(), first - rows_.begin() + count, values.data());
    values[count] = usual_;
    Selection passing = test(std::move(values));
    if (passing.empty() || passing.back() != count) {
      for (UInt32& row : passing) row = first[row] - begin;
      return passing;
    }
    Buffer<UInt8> marks(end - begin, 1);
    for (const UInt32 row : Rows(first, count)) marks[row - begin] = 0;
    for (const UInt32 kept : Rows(passing).first(passing.size() - 1)) marks[first[kept] - begin] = 1;
    Selection rows(marks.size());
    rows.resize(selectNonZero(marks, rows.data()));
    return rows;
  }

 private:
  T usual_;
  Buffer<UInt32> rows_;
  StreamPtr<T> values_;
};

template <class T>
class LongRunsStream final : public IntegerStream<T> {
 public:
  LongRunsStream(BinaryReader& in, size_t size, int depth)
      : starts_(readKeptRows(in, size, depth)), values_(IntegerStream<T>::open(in, starts_.size() - 1, depth)) {}

  void decode(size_t begin, size_t end, T* out) const override {
    using Splat __attribute__((vector_size(kBufferPadding))) = T;
    const UInt32* first = std::upper_bound(starts_.begin(), starts_.end(), begin) - 1;
    const UInt32* last = std::lower_bound(first, starts_.end(), end);
    T* at = out;
    for (const T value : values_->decode(first - starts_.begin(), last - starts_.begin())) {
      T* run_end = out + (std::min<size_t>(*++first, end) - begin);
      const Splat splat = Splat{} + value;
      for (; at < run_end; at += sizeof(Splat) / sizeof(T)) std::memcpy(at, &splat, sizeof(Splat));
      at = run_end;
    }
  }

  void fetch(Rows rows, T* out) const override {
    if (areDense(rows)) return fetchByDecoding(*this, rows, out);
    values_->fetch(locate(starts_, rows), out);
  }

  std::optional<Selection> select(size_t begin, size_t end, const IntegerStream<T>::Test& test) const override {
    using Eight __attribute__((vector_size(8 * sizeof(UInt32)))) = UInt32;
    const UInt32* first = std::upper_bound(starts_.begin(), starts_.end(), begin) - 1;
    const UInt32* last = std::lower_bound(first, starts_.end(), end);
    Selection rows(end - begin);
    UInt32* out = rows.data();
    for (const UInt32 run : test(values_->decode(first - starts_.begin(), last - starts_.begin()))) {
      const auto first_row = static_cast<UInt32>(std::max<size_t>(first[run], begin) - begin);
      UInt32* run_end = out + (std::min<size_t>(first[run + 1], end) - begin - first_row);
      for (Eight next = Eight{0, 1, 2, 3, 4, 5, 6, 7} + first_row; out < run_end; out += 8, next += 8)
        std::memcpy(out, &next, sizeof next);
      out = run_end;
    }
    rows.resize(out - rows.data());
    return rows;
  }

 private:
  Buffer<UInt32> starts_;
  StreamPtr<T> values_;
};

template <class T>
class ShortRunsStream final : public IntegerStream<T> {
 public:
  ShortRunsStream(BinaryReader& in, size_t size, int depth) : starts_((size + 63) / 64), runs_before_(starts_.size()) {
    const size_t runs = readKeptCount(in, size);
    const std::string_view bitmap = in.readBytes(starts_.size() * sizeof(UInt64));
    std::memcpy(starts_.data(), bitmap.data(), bitmap.size());
    UInt32 seen = 0;
    for (size_t word = 0; word < starts_.size(); ++word) {
      runs_before_[word] = std::exchange(seen, seen + std::popcount(starts_[word]));
    }
    if (seen != runs || (starts_[0] & 1) == 0) in.fail("a stream's runs do not add up");
    values_ = IntegerStream<T>::open(in, runs, depth);
  }

  void decode(size_t begin, size_t end, T* __restrict out) const override {
    const size_t first_run = runOf(begin);
    const Buffer<T> values = values_->decode(first_run, runOf(end - 1) + 1);
    for (; begin % 8 != 0 && begin < end; ++begin) *out++ = values[runOf(begin) - first_run];
    if (begin == end) return;
    const auto* starts = reinterpret_cast<const UInt8*>(starts_.data());
    expandRuns(sizeof(T), &values[runOf(begin) - first_run], starts + begin / 8, end - begin, out);
  }

  void fetch(Rows rows, T* out) const override {
    if (rows.size() * 8 > rows.back() - rows.front()) return fetchByDecoding(*this, rows, out);
    Selection runs(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) runs[i] = runOf(rows[i]);
    values_->fetch(runs, out);
  }

 private:
  UInt32 runOf(size_t row) const {
    return runs_before_[row / 64] + std::popcount(starts_[row / 64] << (63 - row % 64)) - 1;
  }

  Buffer<UInt64> starts_;
  Buffer<UInt32> runs_before_;
  StreamPtr<T> values_;
};

template <class T>
class DeltaStream final : public IntegerStream<T> {
 public:
  DeltaStream(BinaryReader& in, size_t size, int depth) {
    T value = in.readFixed<T>();
    if (size == 0) in.fail("a stream of deltas is empty");
    deltas_ = IntegerStream<T>::open(in, size - 1, depth);
    const Buffer<T> deltas = deltas_->decode(0, size - 1);
    for (size_t row = 0; row < size; ++row) {
      if (row > 0) value += deltas[row - 1];
      if (row % kAnchorRows == 0) anchors_.append(value);
    }
  }

  void decode(size_t begin, size_t end, T* __restrict out) const override {
    const size_t anchor = begin - begin % kAnchorRows;
    const Buffer<T> deltas = deltas_->decode(anchor, end - 1);
    const T* delta = deltas.data();
    T value = anchors_[anchor / kAnchorRows];
    for (size_t row = anchor; row < begin; ++row) value += *delta++;
    out[0] = value;
    for (size_t i = 1; i < end - begin; ++i) out[i] = value += *delta++;
  }

  void fetch(Rows rows, T* out) const override {
    if (rows.size() * kAnchorRows > rows.back() - rows.front()) return fetchByDecoding(*this, rows, out);
    for (const UInt32 row : rows) decode(row, row + 1, out++);
  }

 private:
  static constexpr size_t kAnchorRows = kPackedBlockValues;
  StreamPtr<T> deltas_;
  Buffer<T> anchors_;  ///< Every kAnchorRows-th value, so that decoding can start anywhere.
};

template <class T>
class DictionaryStream final : public IntegerStream<T> {
 public:
  DictionaryStream(BinaryReader& in, size_t size, int depth) {
    const size_t entries = readKeptCount(in, size);
    entries_ = IntegerStream<T>::open(in, entries, depth)->decode(0, entries);
    codes_ = IntegerStream<UInt16>::open(in, size, depth);
    UInt16 highest = 0;
    for (const UInt16 code : codes_->decode(0, size)) highest = std::max(highest, code);
    if (highest >= entries) in.fail("a code lies outside its dictionary");
  }

  void decode(size_t begin, size_t end, T* out) const override { lookUp(codes_->decode(begin, end), out); }
  void fetch(Rows rows, T* out) const override { lookUp(codes_->fetch(rows), out); }

 private:
  void lookUp(const Buffer<UInt16>& codes, T* __restrict out) const {
    const T* entries = entries_.data();
    for (const UInt16 code : codes) *out++ = entries[code];
  }

  Buffer<T> entries_;
  StreamPtr<UInt16> codes_;
};
}  // namespace

template <class T>
StreamPtr<T> IntegerStream<T>::open(BinaryReader& in, size_t size, int depth) {
  if (++depth > kMaxDepth) in.fail("its streams nest too deeply");
  switch (in.readFixed<IntegerEncoding>()) {
    case IntegerEncoding::Packed:
      return std::make_unique<PackedStream<T>>(in, size);
    case IntegerEncoding::Sparse:
      return std::make_unique<SparseStream<T>>(in, size, depth);
    case IntegerEncoding::LongRuns:
      return std::make_unique<LongRunsStream<T>>(in, size, depth);
    case IntegerEncoding::ShortRuns:
      return std::make_unique<ShortRunsStream<T>>(in, size, depth);
    case IntegerEncoding::Delta:
      return std::make_unique<DeltaStream<T>>(in, size, depth);
    case IntegerEncoding::Dictionary:
      return std::make_unique<DictionaryStream<T>>(in, size, depth);
  }
  in.fail("a stream has an unknown encoding");
}

template class IntegerStream<UInt8>;
template class IntegerStream<UInt16>;
template class IntegerStream<UInt32>;
template class IntegerStream<UInt64>;
}  // namespace stoa
