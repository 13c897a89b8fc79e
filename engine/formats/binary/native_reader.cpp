// Native input. Inserts always have the layout without a protocol version.
#include <algorithm>
#include "common/io/file_system.h"
#include "common/text/escaping.h"
#include "common/vectors/vector_ops.h"
#include "engine/formats/binary/binary_formats.h"
#include "engine/formats/binary/binary_stream.h"
#include "engine/formats/binary/fixed_bytes.h"
#include "engine/formats/binary/native_layout.h"
#include "engine/formats/input/typed/block_fitter.h"
#include "engine/functions/casts/number_vectors.h"

namespace stoa {
namespace {
Vector readColumn(const DataType& type, UInt64 rows, ByteCursor& bytes);

/// `nulls` is empty, or says which slots to clear.
Vector readScalars(const DataType& type, UInt64 rows, std::span<const UInt8> nulls, ByteCursor& bytes) {
  if (!type.isString()) return readFixed(type, bytes.take(rows, fixedSizeOf(type)), nulls);
  Buffer<std::string_view> views(rows);
  for (std::string_view& view : views) view = bytes.sized();
  for (size_t row = 0; row < nulls.size(); ++row) views[row] = nulls[row] ? views[row].substr(0, 0) : views[row];
  return Vector::strings(std::move(views), {bytes.owner()});
}

Vector readNullable(const DataType& type, Buffer<UInt8> nulls, ByteCursor& bytes) {
  const Vector values = readScalars(type, nulls.size(), nulls, bytes);
  const bool any = std::find(nulls.begin(), nulls.end(), 1) != nulls.end();
  return any ? values.withNulls(Vector::flat(std::move(nulls))) : values;
}

Vector readEntries(const DataType& type, ByteCursor& bytes) {
  const UInt64 count = bytes.word();
  bytes.expect(count);
  Buffer<UInt8> nulls(count, 0);
  if (count > 0) nulls[0] = type.isNullable();
  return readNullable(type, std::move(nulls), bytes);
}

void readCodes(size_t size_logarithm, UInt64 count, size_t entries, ByteCursor& bytes, Buffer<UInt32>& codes) {
  const DataType type = DataType::of(static_cast<PhysicalType>(size_logarithm));
  const Vector sent = convertNumbers(readScalars(type, count, {}, bytes), PhysicalType::UInt64);
  for (const UInt64 code : sent.span<UInt64>()) {
    if (code >= entries) {
      throw Error(ErrorCode::INCORRECT_DATA, "the code {} lies outside a dictionary of {} entries", code, entries);
    }
    codes.append(static_cast<UInt32>(code));
  }
}

/// The rows may come in several runs, each with a dictionary of its own.
Vector readDictionary(const DataType& type, UInt64 rows, ByteCursor& bytes) {
  std::vector<Vector> runs;
  while (rows > 0) {
    const UInt64 flags = bytes.word();
    const UInt64 kind = flags & ~(native::kCodeSizeMask | native::kReplacesEntries);
    if (kind != native::kHasOwnEntries || (flags & native::kCodeSizeMask) > 3) {
      throw Error(ErrorCode::INCORRECT_DATA, "a dictionary has the unknown flags {:#x}", flags);
    }
    const Vector entries = readEntries(type, bytes);
    const UInt64 count = bytes.word();
    if (count == 0 || count > rows) throw Error(ErrorCode::INCORRECT_DATA, "it has {} codes for {} rows", count, rows);
    Buffer<UInt32> codes;
    readCodes(flags & native::kCodeSizeMask, count, entries.size(), bytes, codes);
    runs.push_back(Vector::dictionary(Vector::flat(std::move(codes)), entries));
    rows -= count;
  }
  return runs.size() == 1 ? runs[0] : concatenate(runs);
}

Vector readLists(const DataType& type, UInt64 rows, ByteCursor& bytes) {
  bytes.expect(rows, sizeof(UInt64));
  Buffer<ListRef> lists(rows);
  UInt64 start = 0;
  for (ListRef& list : lists) {
    const UInt64 end = bytes.word();
    if (end < start) throw Error(ErrorCode::INCORRECT_DATA, "an array ends at {} but starts at {}", end, start);
    if (end > UINT32_MAX) throw Error(ErrorCode::TOO_LARGE_ARRAY_SIZE, "the arrays claim {} elements", end);
    list = {static_cast<UInt32>(start), static_cast<UInt32>(end - start)};
    start = end;
  }
  return Vector::list(std::move(lists), readColumn(type.children()[0], start, bytes));
}

Vector readColumn(const DataType& type, UInt64 rows, ByteCursor& bytes) {
  if (rows == 0) return Vector::fromValues(type, {});
  bytes.expect(rows);
  if (type.isLowCardinality()) return readDictionary(type, rows, bytes);
  if (type.physical() == PhysicalType::List) return readLists(type, rows, bytes);
  if (type.physical() == PhysicalType::Struct) {
    std::vector<Vector> fields;
    for (const DataType& field : type.children()) fields.push_back(readColumn(field, rows, bytes));
    if (fields.empty()) bytes.take(rows);
    return Vector::structure(std::move(fields), rows);
  }
  if (!type.isNullable()) return readScalars(type, rows, {}, bytes);
  Buffer<UInt8> nulls(rows);
  std::ranges::transform(bytes.take(rows), nulls.begin(), [](char flag) { return flag != 0; });
  return readNullable(type, std::move(nulls), bytes);
}

struct NativeBlock {
  Schema schema;
  Block block;

  /// After a failure, the last of `schema` is the column at fault.
  void read(ByteCursor& bytes) {
    const size_t columns = bytes.columnCount();
    block.rows = bytes.varint();
    if (columns == 0 && block.rows > 0) throw Error(ErrorCode::INCORRECT_DATA, "it has rows but no columns");
    while (schema.size() < columns) {
      NamedType& column = schema.emplace_back(NamedType{bytes.name()});
      column.type = bytes.type();
      for (size_t left = block.rows > 0 ? native::countDictionaries(column.type) : 0; left > 0; --left) {
        if (bytes.word() != native::kDictionaryVersion)
          throw Error(ErrorCode::INCORRECT_DATA, "a dictionary has an unknown version");
      }
      block.columns.push_back(readColumn(column.type, block.rows, bytes));
    }
  }
};

class NativeSyntax final : public BinarySyntax {
 public:
  explicit NativeSyntax(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {}

  std::unique_ptr<Morsel> decode(ByteCursor& bytes) override {
    column_.clear();
    NativeBlock sent;
    try {
      sent.read(bytes);
    } catch (...) {
      if (!sent.schema.empty()) column_ = ", column " + quoteExcerpt(sent.schema.back().name);
      throw;
    }
    const size_t rows = sent.block.rows;
    auto fitter = rows > 0 ? std::make_shared<BlockFitter>(file_, namesOf(sent.schema)) : nullptr;
    ++blocks_before_;
    if (!fitter) return nullptr;
    return makeFittingMorsel(
        std::move(fitter), rows, std::exchange(rows_before_, rows_before_ + rows),
        [sent = std::move(sent)](size_t source, size_t offset, size_t count) {
          return SentColumn{{sent.schema[source].type, sent.block.columns[source].slice(offset, count)}};
        });
  }

  std::string place() const override { return fmt::format("block {}{}", blocks_before_ + 1, column_); }

 private:
  const std::shared_ptr<const InputFile> file_;
  UInt64 blocks_before_ = 0;
  UInt64 rows_before_ = 0;
  std::string column_;
};
}  // namespace

std::unique_ptr<FormatReader> openNative(std::shared_ptr<const InputFile> file) {
  auto syntax = std::make_unique<NativeSyntax>(file);
  return makeBinaryReader(std::move(file), std::move(syntax));
}

Schema nativeSchema(const InputFile& file, std::unique_ptr<File> whole) {
  return decodeSchema(file, *whole, [](ByteCursor& bytes) {
    NativeBlock first;
    first.read(bytes);
    return first.schema;
  });
}
}  // namespace stoa
