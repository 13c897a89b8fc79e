// Native output: blocks, column by column.
#include <bit>
#include "common/vectors/vector_ops.h"
#include "engine/formats/binary/dictionary_coder.h"
#include "engine/formats/binary/fixed_bytes.h"
#include "engine/formats/binary/native_layout.h"
#include "engine/formats/output/format_writer.h"
#include "engine/functions/casts/number_vectors.h"

namespace stoa {
namespace {
// The protocol versions from which a DateTime names its zone, and a column says that it is not sparse.
constexpr UInt64 kVersionWithZones = 54337;
constexpr UInt64 kVersionWithLayoutFlag = 54454;
/// Field 1: not an overflow block. Field 2: no bucket. Then the end of the fields.
constexpr std::string_view kBlockInfo("\x01\x00\x02\xFF\xFF\xFF\xFF\x00", 8);

void writeWord(UInt64 word, TextBuffer& out) { out.append(bytesOf<UInt64>({&word, 1})); }

void writeColumn(const DataType& type, const Vector& column, TextBuffer& out);

void writeDictionary(const DataType& type, const Vector& column, TextBuffer& out) {
  DictionaryCoder coder(type);
  const Vector codes = Vector::flat(coder.code(column));
  const Vector entries = coder.entries();
  const PhysicalType narrowest = entries.size() <= 1U << 8    ? PhysicalType::UInt8
                                 : entries.size() <= 1U << 16 ? PhysicalType::UInt16
                                                              : PhysicalType::UInt32;
  writeWord(native::kHasOwnEntries | native::kReplacesEntries | std::countr_zero(widthOf(narrowest)), out);
  writeWord(entries.size(), out);
  writeColumn(type.plain(), entries, out);
  writeWord(codes.size(), out);
  writeFixed(DataType::of(narrowest), convertNumbers(codes, narrowest), out);
}

void writeColumn(const DataType& type, const Vector& column, TextBuffer& out) {
  if (column.size() == 0) return;
  if (type.isLowCardinality()) return writeDictionary(type, column, out);
  const Vector flat = type.physical() == PhysicalType::List ? packLists(column) : flatten(column);
  if (type.isNullable()) {
    flat.nulls() ? out.append(bytesOf<UInt8>({flat.nulls(), flat.size()})) : out.repeat({"\0", 1}, flat.size());
  }
  if (type.physical() == PhysicalType::List) {
    for (const ListRef list : flat.span<ListRef>()) writeWord(UInt64{list.offset} + list.size, out);
  }
  if (type.isString()) {
    for (size_t row = 0; row < flat.size(); ++row)
      writeSized(flat.isNull(row) ? "" : flat.data<std::string_view>()[row], out);
  } else if (!type.isNested()) {
    writeFixed(type, flat, out);
  } else if (type.children().empty()) {
    writeFixed(TypeId::Nothing, flat, out);
  }
  for (size_t child = 0; child < type.children().size(); ++child) {
    writeColumn(type.children()[child], flat.children()[child], out);
  }
}

class NativeWriter final : public FormatWriter {
 public:
  NativeWriter(Schema schema, UInt64 version) : schema_(std::move(schema)), version_(version) {}

  bool takesWholeBlocks() const override { return true; }

  void writeRows(const Block& block, TextBuffer& out) override {
    if (version_ > 0) out.append(kBlockInfo);
    writeVarint(schema_.size(), out);
    writeVarint(block.rows, out);
    for (size_t column = 0; column < schema_.size(); ++column) {
      const auto& [name, type] = schema_[column];
      const bool hides_zone = version_ < kVersionWithZones && type.id() == TypeId::DateTime && type == type.plain();
      writeSized(name, out);
      writeSized(hides_zone ? "DateTime" : type.name(), out);
      if (version_ >= kVersionWithLayoutFlag) out.append('\0');
      for (size_t left = native::countDictionaries(type); left > 0; --left) writeWord(native::kDictionaryVersion, out);
      writeColumn(type, block.columns[column], out);
    }
  }

 private:
  Schema schema_;
  UInt64 version_;
};
}  // namespace

void addNativeFormat(OutputFormats& formats) {
  formats.push_back({"Native", kOctetStream, [](const Schema& schema, const FormatOptions& options) {
                       return std::make_unique<NativeWriter>(schema, options.client_protocol_version);
                     }});
}
}  // namespace stoa
