#include "engine/catalog/table_definition.h"

#include "common/io/binary.h"
#include "common/types/type_parser.h"

namespace stoa {
namespace {
/// Later versions may add fields, and must still read every earlier one.
constexpr UInt64 kDefinitionVersion = 1;

void writeKey(BinaryWriter& out, const KeyText& key) {
  out.writeVarint(key.size());
  for (const std::string& element : key) out.writeString(element);
}

KeyText readKey(BinaryReader& in) {
  KeyText key(in.readCount());
  for (std::string& element : key) element = in.readString();
  return key;
}

void writeColumn(BinaryWriter& out, const ColumnDescription& column) {
  out.writeVarint(column.id);
  out.writeString(column.name);
  out.writeString(column.type.name());
  out.writeString(column.default_expression);
  out.writeString(column.comment);
  out.writeString(column.codec);
  out.writeVarint(column.added_at);
}

ColumnDescription readColumn(BinaryReader& in) {
  return {.id = in.readVarint32(),
          .name = std::string(in.readString()),
          .type = parseDataType(in.readString()),
          .default_expression = std::string(in.readString()),
          .comment = std::string(in.readString()),
          .codec = std::string(in.readString()),
          .added_at = in.readVarint32()};
}
}  // namespace

Schema TableDefinition::schema() const {
  Schema schema;
  schema.reserve(columns.size());
  for (const ColumnDescription& column : columns) schema.push_back({column.name, column.type});
  return schema;
}

std::string joinKey(const KeyText& key) {
  std::string text;
  for (const std::string& element : key) text.append(text.empty() ? "" : ", ").append(element);
  return text;
}

std::string encodeDefinition(const TableDefinition& definition) {
  BinaryWriter out;
  out.writeVarint(kDefinitionVersion);
  out.writeVarint(definition.schema_version);
  out.writeVarint(definition.next_column_id);
  out.writeVarint(definition.columns.size());
  for (const ColumnDescription& column : definition.columns) writeColumn(out, column);
  out.writeString(definition.engine);
  writeKey(out, definition.partition_key);
  writeKey(out, definition.sorting_key);
  writeKey(out, definition.primary_key);
  out.writeFixed(definition.names_primary_key);
  out.writeString(definition.time_zone);
  out.writeVarint(definition.settings.size());
  for (const auto& [name, value] : definition.settings) {
    out.writeString(name);
    out.writeString(value);
  }
  out.writeString(definition.comment);
  out.writeVarint(definition.extras.size());
  for (const auto& [name, bytes] : definition.extras) {
    out.writeString(name);
    out.writeString(bytes);
  }
  return std::move(out).finish();
}

TableDefinition decodeDefinition(std::string_view bytes, std::string_view source) {
  BinaryReader in(bytes, source);
  if (const UInt64 version = in.readVarint(); version > kDefinitionVersion) {
    throw Error(ErrorCode::UNKNOWN_FORMAT_VERSION,
                "{} is in format version {}, and this release of Stoa reads only up to version {}. Use a newer release",
                source, version, kDefinitionVersion);
  }
  TableDefinition definition;
  definition.schema_version = in.readVarint32();
  definition.next_column_id = in.readVarint32();
  definition.columns.resize(in.readCount());
  for (ColumnDescription& column : definition.columns) column = readColumn(in);
  definition.engine = in.readString();
  definition.partition_key = readKey(in);
  definition.sorting_key = readKey(in);
  definition.primary_key = readKey(in);
  definition.names_primary_key = in.readFixed<bool>();
  definition.time_zone = in.readString();
  definition.settings.resize(in.readCount());
  for (auto& [name, value] : definition.settings) {
    name = in.readString();
    value = in.readString();
  }
  definition.comment = in.readString();
  for (size_t count = in.readCount(); count > 0; --count) {
    const std::string name(in.readString());
    definition.extras[name] = in.readString();
  }
  in.expectEnd();
  return definition;
}
}  // namespace stoa
