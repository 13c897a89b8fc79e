#include "tests/unit/storage/modelled_store.h"

#include <algorithm>
#include "storage/store/stored_part.h"

namespace stoa {
namespace {
// In Contents, these begin what is no part. A definition is listed once it has been altered.
constexpr char kToken = '#';
constexpr char kDefinition = '@';
constexpr const char* kFirstDefinition = "as created";

std::string bytesOf(const PartEntry& part) {
  std::string bytes(part.bytes, ' ');
  part.file->read(0, bytes);
  return bytes;
}
}  // namespace

void ModelledStore::open() {
  store =
      std::make_unique<Store>(disk, StoreOptions{.path = "data",
                                                 .warn = [this](const std::string& text) { warnings.push_back(text); },
                                                 .max_open_part_files = 2,
                                                 .max_small_part_bytes = kSmallBytes,
                                                 .max_small_parts_memory_bytes = 5 * kSmallBytes,
                                                 .checkpoint_log_bytes = 2000,
                                                 .background_thread = false});
}

void ModelledStore::kill() {
  disk.failAfter(0, SimulatedDisk::kForever);
  close();
  disk.heal();
}

PartEntry ModelledStore::writePart(const StoredTable& table, std::string_view bytes) {
  PartFileWriter writer(table.folder);
  writer.write(bytes.substr(0, bytes.size() / 2));
  writer.write(bytes.substr(bytes.size() / 2));
  PartEntry part = writer.finish();
  part.rows = 1;
  part.partition = {Value(bytes.size() % 3)};
  part.source_bounds = {{Value(bytes.substr(0, 1)), Value(bytes.substr(0, 2))}};
  return part;
}

void ModelledStore::addParts(TableChange& change, std::multiset<std::string>& parts, const std::vector<size_t>& sizes) {
  for (const size_t size : sizes) {
    std::string bytes(size, ' ');
    for (char& byte : bytes) byte = static_cast<char>('a' + random_() % 26);
    change.added.push_back(writePart(*change.table, bytes));
    parts.insert(bytes);
  }
}

void ModelledStore::commit(Commit commit, Contents next) {
  try {
    store->commit(std::move(commit));
  } catch (const Error& error) {
    if (error.message().ends_with("may appear after a crash")) in_doubt.push_back(std::move(next));
    throw;
  }
  model = std::move(next);
  in_doubt.clear();
}

void ModelledStore::create(const std::string& name, const std::vector<size_t>& part_sizes) {
  Contents next = model;
  Commit change{
      .tables = {{.table = store->draftTable(), .name = StoredName{"db", name}, .definition = kFirstDefinition}}};
  addParts(change.tables[0], next[name] = {}, part_sizes);
  if (model.contains(name)) change.tables.push_back({.table = find(name), .drop = true});
  commit(std::move(change), std::move(next));
}

void ModelledStore::insert(const std::string& name, const std::vector<size_t>& part_sizes) {
  Contents next = model;
  Commit change{.tables = {{.table = find(name)}}};
  addParts(change.tables[0], next[name], part_sizes);
  commit(std::move(change), std::move(next));
}

void ModelledStore::insertOnce(const std::string& name, UInt64 token) {
  Contents next = model;
  Commit change{.tables = {{.table = find(name), .tokens = {{hashOf(token), 100}}}}};
  addParts(change.tables[0], next[name], {1 + random_() % (2 * kSmallBytes)});
  const std::string mark = kToken + std::to_string(token);
  next[name].insert(mark);
  const bool repeats = model[name].contains(mark);
  const std::vector<Contents> still_in_doubt = in_doubt;
  commit(std::move(change), repeats ? model : next);
  if (repeats) in_doubt = still_in_doubt;  // The log was not touched.
}

void ModelledStore::replaceParts(TableChange& change, std::multiset<std::string>& contents) {
  change.table->parts.snapshot().forEach([&](const PartPtr& part) { change.removed.push_back(part); });
  std::erase_if(contents, [](const std::string& item) { return item[0] != kToken && item[0] != kDefinition; });
  addParts(change, contents, {1 + random_() % (2 * kSmallBytes)});
}

void ModelledStore::merge(const std::string& name) {
  Contents next = model;
  Commit change{.tables = {{.table = find(name)}}};
  replaceParts(change.tables[0], next[name]);
  commit(std::move(change), std::move(next));
}

void ModelledStore::alter(const std::string& name, bool rewrites) {
  Contents next = model;
  const std::string definition = kDefinition + std::to_string(random_());
  Commit change{.tables = {{.table = find(name), .definition = definition}}};
  std::erase_if(next[name], [](const std::string& item) { return item[0] == kDefinition; });
  next[name].insert(definition);
  if (rewrites) replaceParts(change.tables[0], next[name]);
  commit(std::move(change), std::move(next));
}

void ModelledStore::expire(const std::string& name, const std::string& log) {
  const PartsSnapshot parts = find(name)->parts.snapshot();
  if (parts.empty()) return;
  Contents next = model;
  Commit change{.tables = {{.table = find(name), .removed = {parts.at(0)}}, {.table = find(log)}}, .frees_space = true};
  next[name].erase(next[name].find(bytesOf(*parts.at(0))));
  addParts(change.tables[1], next[log], {kSmallBytes / 10});
  commit(std::move(change), std::move(next));
}

void ModelledStore::exchange(const std::string& first, const std::string& second) {
  Contents next = model;
  next[first].swap(next[second]);
  commit({.tables = {{.table = find(first), .name = StoredName{"db", second}},
                     {.table = find(second), .name = StoredName{"db", first}}}},
         std::move(next));
}

void ModelledStore::truncate(const std::string& name) {
  Contents next = model;
  std::erase_if(next[name], [](const std::string& item) { return item[0] != kDefinition; });
  commit({.tables = {{.table = find(name), .remove_all_parts = true}}}, std::move(next));
}

void ModelledStore::drop(const std::string& name) {
  Contents next = model;
  next.erase(name);
  commit({.tables = {{.table = find(name), .drop = true}}}, std::move(next));
}

void ModelledStore::toggleDatabase(const std::string& name) {
  Contents next = model;
  if (next.erase(name + '.') > 0) return commit({.dropped_databases = {name}}, std::move(next));
  next.try_emplace(name + '.');
  commit({.created_databases = {name}}, std::move(next));
}

void ModelledStore::changeAtRandom() {
  const std::string name = random_() % 2 == 0 ? "a" : "b";
  std::vector<size_t> sizes(1 + random_() % 3);
  for (size_t& size : sizes) size = 1 + random_() % (kSmallBytes * 3 / 2);
  const UInt64 choice = random_() % 16;
  if (choice == 0 || !model.contains(name)) return create(name, {sizes.begin() + 1, sizes.end()});
  if (choice == 1) return merge(name);
  if (choice == 2) return truncate(name);
  if (choice == 3) return drop(name);
  if (choice == 4) return toggleDatabase("other");
  if (choice <= 7) return store->checkpoint();
  if (choice == 8) return alter(name, random_() % 2 == 0);
  if (choice <= 10) return insertOnce(name, random_() % 2);
  const std::string other = name == "a" ? "b" : "a";
  if (choice == 11 && model.contains(other)) return expire(name, other);
  if (choice == 12 && model.contains(other)) return exchange(name, other);
  insert(name, sizes);
}

std::shared_ptr<StoredTable> ModelledStore::find(const std::string& name) const {
  for (const auto& [id, state] : store->state().tables) {
    if (state.name.table == name) return state.table;
  }
  return nullptr;
}

Contents ModelledStore::read() const {
  const StoreState state = store->state();
  Contents contents;
  for (const std::string& name : state.databases) contents.try_emplace(name + '.');
  for (const auto& [id, table] : state.tables) {
    std::multiset<std::string>& parts = contents[table.name.table];
    if (table.damage) parts.insert("damaged");
    if (!table.damage && table.definition != kFirstDefinition) parts.insert(table.definition);
    for (const UInt128 hash : table.tokens) {
      const auto token = static_cast<UInt64>(hash >> 64);
      STOA_CHECK(hash == hashOf(token));
      parts.insert(kToken + std::to_string(token));
    }
    std::set<UInt64> sequences;
    table.table->parts.snapshot().forEach([&](const PartPtr& part) {
      const std::string bytes = bytesOf(*part);
      STOA_CHECK(part->partition == Value::List{Value(bytes.size() % 3)});
      STOA_CHECK(part->source_bounds.at(0).max == Value(bytes.substr(0, 2)));
      STOA_CHECK(sequences.insert(part->first_sequence).second);
      parts.insert(bytes);
    });
  }
  return contents;
}

std::vector<std::string> ModelledStore::expectedFiles() const {
  std::vector<std::string> paths;
  for (const auto& [id, state] : store->state().tables) {
    const TableFolder& folder = *state.table->folder;
    paths.push_back(folder.pathOf(kManifestName));
    state.table->parts.snapshot().forEach(
        [&](const PartPtr& part) { paths.push_back(folder.pathOf(partFileName(part->id))); });
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}
}  // namespace stoa
