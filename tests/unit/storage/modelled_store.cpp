#include "tests/unit/storage/modelled_store.h"

#include <algorithm>
#include "storage/store/stored_part.h"

namespace stoa {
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
  Commit change{.tables = {{.table = store->draftTable(), .name = StoredName{"db", name}, .definition = "of " + name}}};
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

void ModelledStore::merge(const std::string& name) {
  Contents next = model;
  Commit change{.tables = {{.table = find(name)}}};
  find(name)->parts.snapshot().forEach([&](const PartPtr& part) { change.tables[0].removed.push_back(part); });
  addParts(change.tables[0], next[name] = {}, {1 + random_() % (2 * kSmallBytes)});
  commit(std::move(change), std::move(next));
}

void ModelledStore::truncate(const std::string& name) {
  Contents next = model;
  next[name].clear();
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
  const UInt64 choice = random_() % 12;
  if (choice == 0 || !model.contains(name)) return create(name, {sizes.begin() + 1, sizes.end()});
  if (choice == 1) return merge(name);
  if (choice == 2) return truncate(name);
  if (choice == 3) return drop(name);
  if (choice == 4) return toggleDatabase("other");
  if (choice <= 6) return store->checkpoint();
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
    STOA_CHECK(table.damage || table.definition == "of " + table.name.table);
    std::set<UInt64> sequences;
    table.table->parts.snapshot().forEach([&](const PartPtr& part) {
      std::string bytes(part->bytes, ' ');
      part->file->read(0, bytes);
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
