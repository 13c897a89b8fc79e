// A detached part is a record among its table's extras, which changes in the same commit as the list of parts, and a
// second name for its file. Only the record counts: a name that a crash leaves without one goes with the table.
#include "engine/backup/detached_parts.h"
#include "engine/catalog/catalog.h"
#include "storage/part/part_check.h"
#include "storage/store/commit.h"
#include "storage/store/stored_part.h"

namespace stoa {
namespace {
constexpr std::string_view kKeyPrefix = "detached/";

/// Keys name the table's folder, so that a copy of the definition in another table lists nothing.
std::string keyPrefix(const Table& table) { return fmt::format("{}{}/", kKeyPrefix, table.stored()->folder->id()); }
std::string keyOf(const Table& table, UInt64 id) { return keyPrefix(table) + std::to_string(id); }
std::string fileName(UInt64 id) { return std::to_string(id).append(kDetachedSuffix); }

std::string encodeRecord(const PartEntry& part, const TableDefinition& definition) {
  BinaryWriter out;
  writePartFields(out, part);
  for (const ColumnDescription& column : definition.columns) {
    out.writeVarint(column.id);
    out.writeString(column.type.name());
  }
  return std::move(out).finish();
}

/// Throws unless the table has this part detached, and could read it now.
PartEntry findAttachable(const Table& table, UInt64 id) {
  const TableDefinition& definition = table.definition();
  const auto record = definition.extras.find(keyOf(table, id));
  if (record == definition.extras.end()) {
    throw Error(ErrorCode::BAD_DATA_PART_NAME, "Table {} has no detached part {}. See system.detached_parts",
                table.fullName(), id);
  }
  BinaryReader in(record->second, record->first);
  PartEntry part = readPartFields(in);
  while (!in.atEnd()) {
    const UInt32 column_id = in.readVarint32();
    const std::string_view type = in.readString();
    for (const ColumnDescription& column : definition.columns) {
      if (column.id != column_id || column.type.name() == type) continue;
      throw Error(ErrorCode::TYPE_MISMATCH, "Column {} is {} in table {}, but {} in its detached part {}", column.name,
                  column.type.name(), table.fullName(), type, id);
    }
  }
  return part;
}

PartPtr findActive(const Table& table, UInt64 id) {
  PartPtr found;
  table.parts().forEach([&](const PartPtr& part) {
    if (part->id == id) found = part;
  });
  if (!found) throw Error(ErrorCode::NO_SUCH_DATA_PART, "Table {} has no part {}", table.fullName(), id);
  return found;
}

void keepBytes(TableFolder& folder, const PartEntry& part) {
  FileSystem& files = folder.directory().files();
  const std::string name = fileName(part.id);
  files.remove(folder.pathOf(name));
  if (const auto bytes = StoredPart::of(part).smallBytes()) {
    folder.createFile(name)->write(0, *bytes);
    folder.sync({&name, 1});
  } else if (const std::string path = folder.pathOf(partFileName(part.id)); files.exists(path)) {
    files.link(path, folder.pathOf(name));
    folder.sync({});
  }
}
}  // namespace

std::vector<DetachedPart> detachedParts(const Table& table) {
  const std::string prefix = keyPrefix(table);
  std::vector<DetachedPart> parts;
  for (const auto& [key, record] : table.definition().extras) {
    if (!key.starts_with(prefix)) continue;
    BinaryReader in(record, key);
    const PartEntry entry = readPartFields(in);
    parts.push_back({entry, table.stored()->folder->pathOf(fileName(entry.id))});
  }
  return parts;
}

void forgetDetachedParts(TableDefinition& definition) {
  std::erase_if(definition.extras, [](const auto& extra) { return extra.first.starts_with(kKeyPrefix); });
}

void detachPart(Catalog& catalog, const Table& table, UInt64 id) {
  catalog.alterTable(table.database(), table.name(), [&](const TablePtr& present) {
    const PartPtr part = findActive(*present, id);
    keepBytes(*present->stored()->folder, *part);
    Alteration change{.definition = present->definition(), .removed = {part}};
    change.definition.extras[keyOf(*present, id)] = encodeRecord(*part, present->definition());
    return change;
  });
}

void attachPart(Catalog& catalog, const Table& table, UInt64 id) {
  const std::shared_ptr<TableFolder>& folder = table.stored()->folder;
  FileSystem& files = folder->directory().files();
  PartEntry part = findAttachable(table, id);
  part.id = folder->directory().newId();
  part.first_sequence = part.last_sequence = 0;
  files.link(folder->pathOf(fileName(id)), folder->pathOf(partFileName(part.id)));
  part.file = std::make_shared<StoredPart>(folder, part.id, part.bytes, "");
  try {
    checkPart(part.file, part.rows, table.definition().next_column_id);
  } catch (const Error& error) {
    throw Error(error.code(), "Cannot attach {}: {}", folder->pathOf(fileName(id)), error.message());
  }

  catalog.alterTable(table.database(), table.name(), [&](const TablePtr& present) {
    findAttachable(*present, id);  // It may have changed during the check.
    Alteration change{.definition = present->definition(), .added = {part}};
    change.definition.extras.erase(keyOf(*present, id));
    return change;
  });
  folder->directory().background().post([&files, path = folder->pathOf(fileName(id))] { files.remove(path); });
}
}  // namespace stoa
