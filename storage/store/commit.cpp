#include "storage/store/commit.h"

#include "storage/store/stored_part.h"

namespace stoa {
namespace {
/// A commit is a list of items, each a tag and its fields. Only append, and raise kStoreFormatVersion when you do.
enum class Tag : UInt8 {
  NextId = 1,
  CreateDatabase,
  DropDatabase,
  Table,  ///< Says which table the items below are about.
  Name,
  Definition,
  RemoveAllParts,
  RemovePart,
  AddPart,
  DropTable,
  NextSequence,
  Manifest,
  Token,
};

void writeItem(BinaryWriter& out, Tag tag, UInt64 number) {
  out.writeFixed(tag);
  out.writeVarint(number);
}

void writeItem(BinaryWriter& out, Tag tag, std::string_view text) {
  out.writeFixed(tag);
  out.writeString(text);
}

/// The fields by which a snapshot finds a part.
void writePartKey(BinaryWriter& out, const PartEntry& part) {
  out.writeVarint(part.id);
  out.writeVarint(part.first_sequence);
  out.writeValues(part.partition);
}

PartEntry readPartKey(BinaryReader& in) {
  return {.id = in.readVarint(), .first_sequence = in.readVarint(), .partition = in.readValues()};
}

PartEntry readAddedPart(BinaryReader& in, const std::shared_ptr<TableFolder>& folder) {
  PartEntry part = readPartFields(in);
  const std::string_view small_bytes = in.readString();
  if (!small_bytes.empty() && small_bytes.size() != part.bytes) in.fail("a part in it has the wrong size");
  folder->directory().forceSmallPart(small_bytes.size());
  const auto file = std::make_shared<StoredPart>(folder, part.id, part.bytes, std::string(small_bytes));
  file->setKept(true);
  part.file = file;
  return part;
}

InsertToken readToken(BinaryReader& in) {
  const UInt64 window = in.readVarint();
  const auto low = in.readFixed<UInt64>();
  return {UInt128{in.readFixed<UInt64>()} << 64 | low, window};
}

void writeTableChange(BinaryWriter& out, const TableChange& change) {
  writeItem(out, Tag::Table, change.table->folder->id());
  if (change.name) {
    writeItem(out, Tag::Name, change.name->database);
    out.writeString(change.name->table);
  }
  if (change.definition) writeItem(out, Tag::Definition, *change.definition);
  if (change.drop) out.writeFixed(Tag::DropTable);
  if (change.manifest) writeItem(out, Tag::Manifest, *change.manifest);
  if (change.table->folder->partMemory()) return;
  if (change.remove_all_parts) out.writeFixed(Tag::RemoveAllParts);
  for (const PartPtr& part : change.removed) {
    out.writeFixed(Tag::RemovePart);
    writePartKey(out, *part);
  }
  for (const PartEntry& part : change.added) writeAddedPart(out, part);
  for (const InsertToken& token : change.tokens) {
    writeItem(out, Tag::Token, token.window);
    out.writeFixed(static_cast<UInt64>(token.hash));
    out.writeFixed(static_cast<UInt64>(token.hash >> 64));
  }
  if (change.next_sequence) writeItem(out, Tag::NextSequence, *change.next_sequence);
}

void readTableItem(BinaryReader& in, Tag tag, TableChange& change) {
  switch (tag) {
    case Tag::Name:
      change.name = {std::string(in.readString()), std::string(in.readString())};
      break;
    case Tag::Definition:
      change.definition = in.readString();
      break;
    case Tag::RemoveAllParts:
      change.remove_all_parts = true;
      break;
    case Tag::RemovePart:
      change.removed.push_back(std::make_shared<PartEntry>(readPartKey(in)));
      break;
    case Tag::AddPart:
      change.added.push_back(readAddedPart(in, change.table->folder));
      break;
    case Tag::DropTable:
      change.drop = true;
      break;
    case Tag::NextSequence:
      change.next_sequence = in.readVarint();
      break;
    case Tag::Manifest:
      change.manifest = in.readVarint();
      break;
    case Tag::Token:
      change.tokens.push_back(readToken(in));
      break;
    default:
      in.fail(fmt::format("it has an item of the unknown kind {}", static_cast<int>(tag)));
  }
}
}  // namespace

void writePartFields(BinaryWriter& out, const PartEntry& part) {
  writePartKey(out, part);
  out.writeVarint(part.last_sequence);
  out.writeVarint(part.rows);
  out.writeVarint(part.bytes);
  out.writeVarint(part.source_bounds.size());
  for (const ColumnBounds& bounds : part.source_bounds) bounds.write(out);
}

PartEntry readPartFields(BinaryReader& in) {
  PartEntry part = readPartKey(in);
  part.last_sequence = in.readVarint();
  part.rows = in.readVarint();
  part.bytes = in.readVarint();
  part.source_bounds.resize(in.readCount());
  for (ColumnBounds& bounds : part.source_bounds) bounds = ColumnBounds::read(in);
  return part;
}

void writeAddedPart(BinaryWriter& out, const PartEntry& part) {
  out.writeFixed(Tag::AddPart);
  writePartFields(out, part);
  const auto small_bytes = StoredPart::of(part).smallBytes();
  out.writeString(small_bytes ? *small_bytes : std::string_view());
}

void writeCommit(BinaryWriter& out, const Commit& commit) {
  if (commit.next_id != 0) writeItem(out, Tag::NextId, commit.next_id);
  for (const std::string& name : commit.created_databases) writeItem(out, Tag::CreateDatabase, name);
  for (const TableChange& change : commit.tables) writeTableChange(out, change);
  for (const std::string& name : commit.dropped_databases) writeItem(out, Tag::DropDatabase, name);
}

Commit readCommit(BinaryReader& in, const FindTable& find_table) {
  Commit commit;
  while (!in.atEnd()) {
    const auto tag = in.readFixed<Tag>();
    if (tag == Tag::NextId) {
      commit.next_id = in.readVarint();
    } else if (tag == Tag::CreateDatabase) {
      commit.created_databases.emplace_back(in.readString());
    } else if (tag == Tag::DropDatabase) {
      commit.dropped_databases.emplace_back(in.readString());
    } else if (tag == Tag::Table) {
      commit.tables.push_back({.table = find_table(in.readVarint())});
    } else {
      if (commit.tables.empty()) in.fail("it has an item that belongs to no table");
      readTableItem(in, tag, commit.tables.back());
    }
  }
  return commit;
}
}  // namespace stoa
