#include "storage/store/manifest.h"

#include "common/io/checksum.h"
#include "storage/store/preamble.h"
#include "storage/store/stored_part.h"

namespace stoa {
namespace {
constexpr std::string_view kMagic = "STOA.TBL";

void writeSmallParts(TableFolder& folder, const PartsSnapshot& parts) {
  std::vector<const StoredPart*> written;
  std::vector<std::string> names;
  parts.forEach([&](const PartPtr& entry) {
    const StoredPart& part = StoredPart::of(*entry);
    if (const auto bytes = part.smallBytes()) {
      names.push_back(partFileName(part.id()));
      folder.createFile(names.back())->write(0, *bytes);
      written.push_back(&part);
    }
  });
  if (written.empty()) return;
  folder.sync(names);
  for (const StoredPart* part : written) part->forgetSmallBytes();
}
}  // namespace

void writeManifest(const TableState& state, const PartsSnapshot& all_parts) {
  TableFolder& folder = *state.table->folder;
  const PartsSnapshot parts = folder.partMemory() ? PartsSnapshot() : all_parts;
  writeSmallParts(folder, parts);

  BinaryWriter out;
  writePreamble(out, kMagic);
  out.writeFixed(state.changed_at);
  // The name is only for someone who has to rescue the files: the log's catalog is the one that counts.
  TableChange table{
      .table = state.table, .name = state.name, .definition = state.definition, .next_sequence = state.next_sequence};
  for (const UInt128 hash : state.tokens) table.tokens.push_back({hash, state.tokens.size()});
  writeCommit(out, {.tables = {std::move(table)}});
  parts.forEach([&](const PartPtr& part) { writeAddedPart(out, *part); });
  out.writeFixed(checksum(out.view()));

  const std::unique_ptr<File> file = folder.createFile(kNewManifestName);
  file->write(0, out.view());
  file->sync();
  file->rename(folder.pathOf(kManifestName));
  folder.sync({});
}

Manifest readManifest(const std::shared_ptr<StoredTable>& table) {
  const TableFolder& folder = *table->folder;
  const std::string path = folder.pathOf(kManifestName);
  const std::string source = "The manifest " + path;
  const std::string bytes = folder.directory().files().open(path, OpenMode::Read)->readAll();

  BinaryReader file(bytes, source);
  readPreamble(file, kMagic, path);
  BinaryReader in(file.readBytes(std::max(file.rest().size(), sizeof(UInt64)) - sizeof(UInt64)), source);
  const auto expected = file.readFixed<UInt64>();
  if (checksum({bytes.data(), bytes.size() - sizeof(UInt64)}) != expected) file.fail("its checksum does not match");

  const auto record = in.readFixed<RecordNumber>();
  Commit commit = readCommit(in, [&](TableId id) {
    if (id != folder.id()) in.fail("it belongs to another table");
    return table;
  });
  if (commit.tables.size() != 1 || !commit.tables[0].definition) in.fail("it does not describe one table");
  return {record, std::move(commit.tables[0])};
}
}  // namespace stoa
