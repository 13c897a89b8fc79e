// RowBinary input, with its variants.
#include <algorithm>
#include "common/io/file_system.h"
#include "common/text/escaping.h"
#include "engine/formats/binary/binary_formats.h"
#include "engine/formats/binary/binary_stream.h"
#include "engine/formats/binary/fixed_bytes.h"
#include "engine/formats/input/column_matcher.h"
#include "engine/formats/input/typed/block_fitter.h"

namespace stoa {
namespace {
enum class Variant : UInt8 { Plain, WithNames, WithNamesAndTypes, WithDefaults };

bool readFlag(ByteCursor& bytes, std::string_view meaning) {
  const UInt8 flag = bytes.byte();
  if (flag > 1) throw Error(ErrorCode::INCORRECT_DATA, "the byte that marks {} is {}, not 0 or 1", meaning, flag);
  return flag;
}

/// Collects the values of one column.
class ValueReader {
 public:
  explicit ValueReader(const DataType& type) : type_(type), physical_(type.physical()) {
    // No amount of data would bound the length of an array of these.
    if (type.isNested() && type.children().empty())
      throw Error(ErrorCode::NOT_IMPLEMENTED, "RowBinary cannot read Tuple()");
    for (const DataType& child : type.children()) children_.emplace_back(child);
    if (!type.isNested() && physical_ != PhysicalType::String) width_ = fixedSizeOf(type);
  }

  void read(ByteCursor& bytes) {
    if (type_.isNullable() && readFlag(bytes, "NULL")) return addNull();
    if (width_ > 0) {
      fixed_.append(std::span(bytes.take(width_)));
    } else if (physical_ == PhysicalType::String) {
      strings_.append(type_.isString() ? bytes.sized() : bytes.take(type_.length()));
    } else if (physical_ == PhysicalType::List) {
      readList(bytes);
    } else {
      for (ValueReader& field : children_) field.read(bytes);
    }
    nulls_.append(0);
  }

  void addNull() {
    if (width_ > 0) {
      std::memset(fixed_.extend(width_), 0, width_);
    } else if (physical_ == PhysicalType::String) {
      strings_.append("");
    } else if (physical_ == PhysicalType::List) {
      lists_.append({static_cast<UInt32>(children_[0].nulls_.size()), 0});
    } else {
      for (ValueReader& field : children_) field.addNull();
    }
    nulls_.append(1);
  }

  /// The first `rows` values. What follows them is of a row that was not whole.
  Vector finish(size_t rows, const Owner& bytes) {
    nulls_.resize(rows);
    const Vector values = finishValues(rows, bytes);
    const bool any_null = std::find(nulls_.begin(), nulls_.end(), 1) != nulls_.end();
    return any_null ? values.withNulls(Vector::flat(std::move(nulls_))) : values;
  }

 private:
  void readList(ByteCursor& bytes) {
    const UInt64 size = bytes.varint();
    const size_t offset = children_[0].nulls_.size();
    if (size > UINT32_MAX - offset) throw Error(ErrorCode::TOO_LARGE_ARRAY_SIZE, "an array claims {} elements", size);
    bytes.expect(size);
    for (UInt64 index = 0; index < size; ++index) children_[0].read(bytes);
    lists_.append({static_cast<UInt32>(offset), static_cast<UInt32>(size)});
  }

  Vector finishValues(size_t rows, const Owner& bytes) {
    if (width_ > 0) return readFixed(type_, {fixed_.data(), rows * width_}, {});
    if (physical_ == PhysicalType::String) {
      strings_.resize(rows);
      return Vector::strings(std::move(strings_), {bytes});
    }
    if (physical_ == PhysicalType::List) {
      lists_.resize(rows);
      const Vector elements = children_[0].finish(rows == 0 ? 0 : lists_.back().offset + lists_.back().size, bytes);
      return Vector::list(std::move(lists_), elements);
    }
    std::vector<Vector> fields;
    fields.reserve(children_.size());
    for (ValueReader& field : children_) fields.push_back(field.finish(rows, bytes));
    return Vector::structure(std::move(fields), rows);
  }

  DataType type_;
  PhysicalType physical_;
  size_t width_ = 0;
  std::vector<ValueReader> children_;
  Buffer<UInt8> nulls_;
  Buffer<char> fixed_;
  Buffer<std::string_view> strings_;
  Buffer<ListRef> lists_;
};

Schema readNames(ByteCursor& bytes) {
  Schema schema;
  for (size_t left = bytes.columnCount(); left > 0; --left) schema.push_back({bytes.name()});
  return schema;
}

Schema readNamesAndTypes(ByteCursor& bytes) {
  Schema schema = readNames(bytes);
  for (NamedType& column : schema) column.type = bytes.type();
  return schema;
}

class RowBinarySyntax final : public BinarySyntax {
 public:
  RowBinarySyntax(std::shared_ptr<const InputFile> file, Variant variant) : file_(std::move(file)), variant_(variant) {
    if (variant != Variant::Plain && variant != Variant::WithDefaults) return;
    schema_ = file_->target->columns;
    fitter_ = std::make_shared<BlockFitter>(file_);
  }

  std::unique_ptr<Morsel> decode(ByteCursor& bytes) override {
    if (fitter_) return readRows(bytes);
    readHeader(bytes);
    return nullptr;
  }

  std::string place() const override {
    return fitter_ ? fmt::format("row {}, column {}", rows_ + 1, quoteExcerpt(schema_[column_].name)) : "its header";
  }

 private:
  void readHeader(ByteCursor& bytes) {
    schema_ = variant_ == Variant::WithNames ? readNames(bytes) : readNamesAndTypes(bytes);
    const std::vector<std::string> names = namesOf(schema_);
    if (variant_ == Variant::WithNames) takeTypesOfTable(names);
    fitter_ = std::make_shared<BlockFitter>(file_, names);
  }

  void takeTypesOfTable(std::span<const std::string> names) {
    const Schema& columns = file_->target->columns;
    const auto matches = ColumnMatcher(columns).matchAll(names, true);
    for (size_t source = 0; source < names.size(); ++source) {
      const std::optional<size_t> match = matches[source];
      if (!match) {
        throw Error(ErrorCode::INCORRECT_DATA, "the table has no column {}, which cannot be skipped without its type",
                    quoteExcerpt(names[source]));
      }
      schema_[source].type = columns[*match].type;
    }
  }

  std::unique_ptr<Morsel> readRows(ByteCursor& bytes) {
    std::vector<ValueReader> readers;
    for (column_ = 0; column_ < schema_.size(); ++column_) readers.emplace_back(schema_[column_].type);
    std::vector<Buffer<UInt8>> omitted(schema_.size());
    const UInt64 rows_before = rows_;
    ByteCursor ahead = bytes;
    size_t left = bytes.left();
    try {
      for (; left > 0 && rows_ - rows_before < kMaxBlockRows; ++rows_, left = ahead.left())
        readRow(ahead, readers, omitted);
    } catch (const OutOfBytes&) {
      if (rows_ == rows_before) throw;
    }
    bytes.take(bytes.left() - left);
    column_ = 0;
    const size_t rows = rows_ - rows_before;
    std::vector<SentColumn> columns;
    for (size_t column = 0; column < schema_.size(); ++column) {
      columns.push_back({{schema_[column].type, readers[column].finish(rows, bytes.owner())}});
      if (variant_ == Variant::WithDefaults)
        columns.back().omitted = Vector::flat(std::move(omitted[column])).slice(0, rows);
    }
    return makeFittingMorsel(fitter_, rows, rows_before,
                             [columns = std::move(columns)](size_t source, size_t, size_t) { return columns[source]; });
  }

  void readRow(ByteCursor& bytes, std::span<ValueReader> readers, std::span<Buffer<UInt8>> omitted) {
    for (size_t column = 0; column < readers.size(); ++column) {
      column_ = column;
      const bool takes_default = variant_ == Variant::WithDefaults && readFlag(bytes, "a default");
      if (variant_ == Variant::WithDefaults) omitted[column].append(takes_default);
      takes_default ? readers[column].addNull() : readers[column].read(bytes);
    }
  }

  const std::shared_ptr<const InputFile> file_;
  const Variant variant_;
  Schema schema_;
  /// Null until the header has been read.
  std::shared_ptr<const BlockFitter> fitter_;
  UInt64 rows_ = 0;
  size_t column_ = 0;
};

std::unique_ptr<FormatReader> open(std::shared_ptr<const InputFile> file, Variant variant) {
  auto syntax = std::make_unique<RowBinarySyntax>(file, variant);
  return makeBinaryReader(std::move(file), std::move(syntax));
}
}  // namespace

std::unique_ptr<FormatReader> openRowBinary(std::shared_ptr<const InputFile> file) {
  return open(std::move(file), Variant::Plain);
}

std::unique_ptr<FormatReader> openRowBinaryWithNames(std::shared_ptr<const InputFile> file) {
  return open(std::move(file), Variant::WithNames);
}

std::unique_ptr<FormatReader> openRowBinaryWithTypes(std::shared_ptr<const InputFile> file) {
  return open(std::move(file), Variant::WithNamesAndTypes);
}

std::unique_ptr<FormatReader> openRowBinaryWithDefaults(std::shared_ptr<const InputFile> file) {
  return open(std::move(file), Variant::WithDefaults);
}

Schema rowBinarySchema(const InputFile& file, std::unique_ptr<File> whole) {
  return decodeSchema(file, *whole, readNamesAndTypes);
}
}  // namespace stoa
