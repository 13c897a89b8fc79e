// RowBinary and RawBLOB output: rows, value by value.
#include "common/vectors/vector_ops.h"
#include "engine/formats/binary/fixed_bytes.h"
#include "engine/formats/output/format_writer.h"

namespace stoa {
namespace {
enum class Variant : UInt8 { Plain, WithNames, WithNamesAndTypes, Raw };

/// Writes the rows of one vector.
class ValueWriter {
 public:
  ValueWriter(const DataType& type, const Vector& column)
      : type_(type), values_(type.physical() == PhysicalType::List ? packLists(column) : flatten(column)) {
    for (const DataType& child : type.children()) children_.emplace_back(child, values_.children()[children_.size()]);
    if (type.isNested() || type.isString()) return;
    fixed_size_ = fixedSizeOf(type);
    writeFixed(type, values_, fixed_);
  }

  void write(size_t row, TextBuffer& out) const {
    if (type_.isNullable()) {
      out.append(static_cast<char>(values_.isNull(row)));
      if (values_.isNull(row)) return;
    }
    if (fixed_size_ > 0) {
      writeRaw(row, out);
    } else if (type_.isString()) {
      writeSized(values_.data<std::string_view>()[row], out);
    } else if (values_.type() == PhysicalType::List) {
      const ListRef list = values_.data<ListRef>()[row];
      writeVarint(list.size, out);
      for (size_t index = 0; index < list.size; ++index) children_[0].write(list.offset + index, out);
    } else {
      for (const ValueWriter& field : children_) field.write(row, out);
    }
  }

  /// With no length and no mark for NULL.
  void writeRaw(size_t row, TextBuffer& out) const {
    out.append(fixed_size_ > 0 ? fixed_.view().substr(row * fixed_size_, fixed_size_)
                               : values_.data<std::string_view>()[row]);
  }
  bool isNull(size_t row) const { return values_.isNull(row); }

 private:
  DataType type_;
  Vector values_;
  std::vector<ValueWriter> children_;
  size_t fixed_size_ = 0;
  TextBuffer fixed_;
};

class RowBinaryWriter final : public FormatWriter {
 public:
  RowBinaryWriter(Schema schema, Variant variant) : schema_(std::move(schema)), variant_(variant) {
    for (const NamedType& column : schema_) {
      if (variant != Variant::Raw || !column.type.isNested()) continue;
      throw Error(ErrorCode::NOT_IMPLEMENTED, "RawBLOB cannot write {}", column.type.name());
    }
  }

  void writePrefix(TextBuffer& out) override {
    if (variant_ == Variant::Plain || variant_ == Variant::Raw) return;
    writeVarint(schema_.size(), out);
    for (const NamedType& column : schema_) writeSized(column.name, out);
    if (variant_ == Variant::WithNames) return;
    for (const NamedType& column : schema_) writeSized(column.type.name(), out);
  }

  void writeRows(const Block& block, TextBuffer& out) override {
    std::vector<ValueWriter> writers;
    writers.reserve(schema_.size());
    for (const NamedType& column : schema_) writers.emplace_back(column.type, block.columns[writers.size()]);
    for (size_t row = 0; row < block.rows; ++row) {
      for (const ValueWriter& writer : writers) {
        if (variant_ != Variant::Raw) {
          writer.write(row, out);
        } else if (!writer.isNull(row)) {
          writer.writeRaw(row, out);
        }
      }
    }
  }

 private:
  Schema schema_;
  Variant variant_;
};
}  // namespace

void addRowBinaryFormats(OutputFormats& formats) {
  const auto add = [&](std::string name, const char* content_type, Variant variant) {
    formats.push_back({std::move(name), content_type, [variant](const Schema& schema, const FormatOptions&) {
                         return std::make_unique<RowBinaryWriter>(schema, variant);
                       }});
  };
  add("RowBinary", kOctetStream, Variant::Plain);
  add("RowBinaryWithNames", kOctetStream, Variant::WithNames);
  add("RowBinaryWithNamesAndTypes", kOctetStream, Variant::WithNamesAndTypes);
  add("RawBLOB", kPlainText, Variant::Raw);
}
}  // namespace stoa
