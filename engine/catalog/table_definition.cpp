#include "engine/catalog/table_definition.h"

#include "common/io/binary.h"
#include "common/suggest.h"
#include "common/types/type_parser.h"

namespace stoa {
namespace {
/// Later versions may add fields, and must still read every earlier one.
constexpr UInt64 kDefinitionVersion = 2;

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

void writeAdditionsOfVersion2(BinaryWriter& out, const TableDefinition& definition) {
  for (const ColumnDescription& column : definition.columns) out.writeFixed(column.kind);
  writeKey(out, definition.engine_arguments);
  out.writeVarint(definition.indexes.size());
  for (const IndexDescription& index : definition.indexes) {
    out.writeVarint(index.id);
    out.writeString(index.name);
    writeKey(out, index.elements);
    out.writeString(index.type);
    out.writeVarint(index.granularity);
  }
  out.writeString(definition.view.query);
  for (const ast::TableName& name : {definition.view.source, definition.view.target}) {
    out.writeString(name.database);
    out.writeString(name.table);
  }
}

void readAdditionsOfVersion2(BinaryReader& in, TableDefinition& definition) {
  for (ColumnDescription& column : definition.columns) {
    column.kind = in.readFixed<ColumnKind>();
    if (column.kind > ColumnKind::Ephemeral) in.fail("a column is of an unknown kind");
  }
  definition.engine_arguments = readKey(in);
  definition.indexes.resize(in.readCount());
  for (IndexDescription& index : definition.indexes) {
    index = {in.readVarint32(), std::string(in.readString()), readKey(in), std::string(in.readString()),
             in.readVarint()};
  }
  definition.view.query = in.readString();
  for (ast::TableName* name : {&definition.view.source, &definition.view.target}) {
    name->database = in.readString();
    name->table = in.readString();
  }
}
}  // namespace

std::string_view ColumnDescription::kindName() const {
  return kind == ColumnKind::Ordinary && default_expression.empty() ? "" : keywordOf(kind);
}

std::optional<size_t> TableDefinition::findColumn(std::string_view name) const {
  for (size_t position = 0; position < columns.size(); ++position) {
    if (columns[position].name == name) return position;
  }
  return std::nullopt;
}

size_t TableDefinition::requireColumn(std::string_view name, ErrorCode code) const {
  if (const std::optional<size_t> position = findColumn(name)) return *position;
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const ColumnDescription& column : columns) names.push_back(column.name);
  throw Error(code, "The table has no column {}{}", name, suggestNearest(name, names));
}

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
  writeAdditionsOfVersion2(out, definition);
  return std::move(out).finish();
}

TableDefinition decodeDefinition(std::string_view bytes, std::string_view source) {
  BinaryReader in(bytes, source);
  const UInt64 version = in.readVarint();
  if (version > kDefinitionVersion) {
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
  if (version >= 2) readAdditionsOfVersion2(in, definition);
  in.expectEnd();
  return definition;
}
}  // namespace stoa
