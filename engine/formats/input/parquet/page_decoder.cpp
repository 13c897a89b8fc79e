// Decodes the pages of a Parquet column into vectors, with the library's low-level column readers.
#include "engine/formats/input/parquet/page_decoder.h"
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <numeric>
#include "common/memory/arena.h"
#include "common/time/calendar.h"
#include "engine/import/decompression_limit.h"

namespace stoa {
namespace {
/// Tells how the current page is encoded, which a column reader keeps to itself, and counts the pages' bytes.
class WatchedPages final : public parquet::PageReader {
 public:
  WatchedPages(std::unique_ptr<PageReader> pages, DecompressionLimit& limit)
      : pages_(std::move(pages)), limit_(limit) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    auto page = pages_->NextPage();
    if (page) limit_.countDecompressed(page->size());
    if (const auto* data = dynamic_cast<const parquet::DataPage*>(page.get())) encoding_ = data->encoding();
    return page;
  }
  void set_max_page_header_size(uint32_t size) override { pages_->set_max_page_header_size(size); }

  bool isPlain() const { return encoding_ == parquet::Encoding::PLAIN; }
  bool usesDictionary() const {
    return encoding_ == parquet::Encoding::RLE_DICTIONARY || encoding_ == parquet::Encoding::PLAIN_DICTIONARY;
  }

 private:
  const std::unique_ptr<PageReader> pages_;
  DecompressionLimit& limit_;
  parquet::Encoding::type encoding_ = parquet::Encoding::UNKNOWN;
};

/// Walks the pages and keeps track of NULLs. Parquet stores no value for a NULL, so subclasses gather the others.
template <class Stored>
class PageDecoder : public ParquetColumnReader {
 public:
  PageDecoder(const parquet::ColumnDescriptor& column, DataType type, std::unique_ptr<WatchedPages> pages,
              arrow::MemoryPool& pool)
      : type_(std::move(type)),
        pages_(*pages),
        reader_(std::static_pointer_cast<Reader>(parquet::ColumnReader::Make(&column, std::move(pages), &pool))) {}

  SentValues read(size_t rows) final {
    const bool optional = reader_->descr()->max_definition_level() > 0;
    Buffer<Int16> levels(optional ? rows : 0);
    begin(rows);
    size_t values = 0;
    for (size_t done = 0; done < rows;) {
      Batch batch{static_cast<int64_t>(rows - done), optional ? levels.data() + done : nullptr};
      const int64_t read_rows = reader_->HasNext() ? readBatch(batch) : 0;
      if (read_rows <= 0 || batch.values != countValues(batch.levels, read_rows)) {
        throw Error(ErrorCode::INCORRECT_DATA, "the column has fewer values than the file has rows");
      }
      done += read_rows;
      values += batch.values;
    }
    if (values == rows) return {type_, finish({}).reinterpret(type_.physical())};
    Buffer<UInt8> nulls(rows);
    std::transform(levels.begin(), levels.end(), nulls.begin(), [](Int16 level) { return level != 1; });
    const Vector slots = finish(nulls).reinterpret(type_.physical());
    return {type_, slots.withNulls(Vector::flat(std::move(nulls)))};
  }

 protected:
  using Reader = parquet::TypedColumnReader<Stored>;
  struct Batch {
    int64_t max_rows;
    Int16* levels;
    int64_t values = 0;
  };

  virtual void begin(size_t rows) = 0;
  /// Reads from the current page only. Sets `batch.values`, and returns the number of rows.
  virtual int64_t readBatch(Batch& batch) = 0;
  /// `nulls` is empty if there are none.
  virtual Vector finish(std::span<const UInt8> nulls) = 0;

  /// Moves the values to their rows, and puts zero or empty ones where the NULLs are.
  template <class T>
  static Buffer<T> spread(Buffer<T> values, std::span<const UInt8> nulls) {
    if (nulls.empty()) return values;
    size_t left = values.size();
    values.resize(nulls.size());
    for (size_t row = nulls.size(); row-- > 0;) values[row] = nulls[row] ? T() : values[--left];
    return values;
  }

  const DataType& type() const { return type_; }
  const WatchedPages& pages() const { return pages_; }
  Reader& reader() { return *reader_; }

 private:
  static int64_t countValues(const Int16* levels, int64_t rows) {
    return levels ? std::count(levels, levels + rows, Int16{1}) : rows;
  }

  const DataType type_;
  const WatchedPages& pages_;
  const std::shared_ptr<Reader> reader_;
};

template <class T>
Vector toVector(Buffer<T> values, const DataType& /*type*/) {
  return Vector::flat(std::move(values));
}

/// Nanoseconds within the day, then a Julian day.
Vector toVector(Buffer<parquet::Int96> times, const DataType& type) {
  const auto nanoseconds_per_tick = static_cast<Int64>(powerOfTen(9 - type.scale()));
  Buffer<Int64> ticks(times.size());
  std::transform(times.begin(), times.end(), ticks.begin(), [&](const parquet::Int96& time) -> Int64 {
    if (time.value == parquet::Int96().value) return 0;
    const auto nanoseconds = static_cast<Int64>(UInt64{time.value[1]} << 32 | time.value[0]);
    const Int128 day = Int128{time.value[2]} - parquet::kJulianToUnixEpochDays;
    const Int128 total =
        day * (parquet::kNanosecondsPerDay / nanoseconds_per_tick) + floorDivide(nanoseconds, nanoseconds_per_tick);
    if (total == static_cast<Int64>(total)) return static_cast<Int64>(total);
    throw Error(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                "a time is too far off for DateTime64({}). One with fewer digits reaches further", type.scale());
  });
  return Vector::flat(std::move(ticks));
}

template <class Stored>
class NumberDecoder final : public PageDecoder<Stored> {
 public:
  using PageDecoder<Stored>::PageDecoder;

 private:
  void begin(size_t rows) override { values_.reserve(rows); }

  int64_t readBatch(PageDecoder<Stored>::Batch& batch) override {
    const int64_t rows = this->reader().ReadBatch(batch.max_rows, batch.levels, nullptr, values_.end(), &batch.values);
    values_.extend(batch.values);
    return rows;
  }

  Vector finish(std::span<const UInt8> nulls) override {
    return toVector(this->spread(std::move(values_), nulls), this->type());
  }

  Buffer<typename Stored::c_type> values_;
};

/// Rows that all come from the file's dictionary stay a dictionary. The library reuses a page's memory for the next,
/// so all bytes are copied once.
template <class Stored>
class StringDecoder final : public PageDecoder<Stored> {
 public:
  using PageDecoder<Stored>::PageDecoder;

 private:
  using Bytes = Stored::c_type;
  using Batch = PageDecoder<Stored>::Batch;
  struct Storage {
    Arena bytes;
    Vector dictionary;
  };

  void begin(size_t /*rows*/) override { storage_ = std::make_shared<Storage>(); }

  int64_t readBatch(Batch& batch) override {
    if (this->pages().usesDictionary()) return readCodes(batch);
    expandCodes();
    Buffer<Bytes> stored(batch.max_rows);
    const int64_t rows = this->reader().ReadBatch(batch.max_rows, batch.levels, nullptr, stored.data(), &batch.values);
    stored.resize(batch.values);
    views_.reserve(views_.size() + batch.max_rows);
    copy(stored, this->pages().isPlain(), storage_->bytes, views_);
    return rows;
  }

  int64_t readCodes(Batch& batch) {
    const Bytes* entries = nullptr;
    int32_t entry_count = 0;
    codes_.reserve(codes_.size() + batch.max_rows);
    const int64_t rows = this->reader().ReadBatchWithDictionary(batch.max_rows, batch.levels, nullptr,
                                                                reinterpret_cast<int32_t*>(codes_.end()), &batch.values,
                                                                &entries, &entry_count);
    if (!dictionary_) keepDictionary({entries, static_cast<size_t>(entry_count)});
    const UInt32* codes = codes_.extend(batch.values);
    const UInt32 highest =
        std::accumulate(codes, codes + batch.values, 0U, [](UInt32 a, UInt32 b) { return std::max(a, b); });
    if (batch.values > 0 && highest >= dictionary_.size()) {
      throw Error(ErrorCode::INCORRECT_DATA, "a value lies outside the column's dictionary");
    }
    return rows;
  }

  void keepDictionary(std::span<const Bytes> entries) {
    auto bytes = std::make_shared<Arena>();
    Buffer<std::string_view> views(0);
    copy(entries, false, *bytes, views);
    dictionary_ = Vector::strings(std::move(views), {std::move(bytes)});
  }

  /// Turns the codes read so far into views of the dictionary.
  void expandCodes() {
    if (codes_.empty()) return;
    const auto* entries = dictionary_.data<std::string_view>();
    std::transform(codes_.begin(), codes_.end(), views_.extend(codes_.size()),
                   [&](UInt32 code) { return entries[code]; });
    codes_.clear();
    storage_->dictionary = dictionary_;
  }

  Vector finish(std::span<const UInt8> nulls) override {
    if (views_.empty() && nulls.empty()) return Vector::dictionary(Vector::flat(std::move(codes_)), dictionary_);
    expandCodes();
    return Vector::strings(this->spread(std::move(views_), nulls), {std::move(storage_)});
  }

  /// Values that lie `in_order` in one page are copied in one go, with the lengths between them.
  void copy(std::span<const Bytes> values, bool in_order, Arena& arena, Buffer<std::string_view>& views) {
    if (values.empty()) return;
    std::string_view* view = views.extend(values.size());
    if (!in_order) {
      for (const Bytes& value : values) *view++ = arena.copy(textOf(value));
      return;
    }
    const char* first = textOf(values.front()).begin();
    const char* copied = arena.copy({first, textOf(values.back()).end()}).data();
    for (const Bytes& value : values) *view++ = {copied + (textOf(value).begin() - first), textOf(value).size()};
  }

  static std::string_view textOf(const parquet::ByteArray& value) {
    return {reinterpret_cast<const char*>(value.ptr), value.len};
  }
  std::string_view textOf(const parquet::FixedLenByteArray& value) {
    return {reinterpret_cast<const char*>(value.ptr), static_cast<size_t>(this->reader().descr()->type_length())};
  }

  Vector dictionary_;
  // The rows being read: first `views_`, then `codes_`.
  std::shared_ptr<Storage> storage_;
  Buffer<std::string_view> views_;
  Buffer<UInt32> codes_;
};
}  // namespace

std::unique_ptr<ParquetColumnReader> makePageDecoder(const parquet::ColumnDescriptor& column, const DataType& type,
                                                     std::unique_ptr<parquet::PageReader> pages,
                                                     arrow::MemoryPool& pool, DecompressionLimit& limit) {
  const auto make = [&]<class Decoder>(std::type_identity<Decoder>) -> std::unique_ptr<ParquetColumnReader> {
    return std::make_unique<Decoder>(column, type, std::make_unique<WatchedPages>(std::move(pages), limit), pool);
  };
  switch (column.physical_type()) {
    case parquet::Type::BOOLEAN:
      return make(std::type_identity<NumberDecoder<parquet::BooleanType>>());
    case parquet::Type::INT32:
      return make(std::type_identity<NumberDecoder<parquet::Int32Type>>());
    case parquet::Type::INT64:
      return make(std::type_identity<NumberDecoder<parquet::Int64Type>>());
    case parquet::Type::INT96:
      return make(std::type_identity<NumberDecoder<parquet::Int96Type>>());
    case parquet::Type::FLOAT:
      return make(std::type_identity<NumberDecoder<parquet::FloatType>>());
    case parquet::Type::DOUBLE:
      return make(std::type_identity<NumberDecoder<parquet::DoubleType>>());
    case parquet::Type::BYTE_ARRAY:
      return make(std::type_identity<StringDecoder<parquet::ByteArrayType>>());
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return make(std::type_identity<StringDecoder<parquet::FLBAType>>());
    default:
      throw Error(ErrorCode::INCORRECT_DATA, "the column has an unknown physical type");
  }
}
}  // namespace stoa
