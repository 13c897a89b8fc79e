#include "storage/store/store_state.h"

#include <algorithm>
#include "storage/store/stored_part.h"

namespace stoa {
namespace {
void requireParts(const StoredTable& table, std::span<const PartPtr> parts) {
  if (parts.empty()) return;
  const PartsSnapshot snapshot = table.parts.snapshot();
  for (const PartPtr& part : parts) {
    if (snapshot.contains(*part)) continue;
    throw Error(ErrorCode::NO_SUCH_DATA_PART, "Part {} of table {} was dropped or replaced meanwhile", part->id,
                table.folder->tableName());
  }
}

bool hasToken(const Commit& commit, const StoredTable& table, UInt128 hash) {
  return std::any_of(commit.tables.begin(), commit.tables.end(), [&](const TableChange& change) {
    return change.table.get() == &table && std::any_of(change.tokens.begin(), change.tokens.end(),
                                                       [&](const InsertToken& token) { return token.hash == hash; });
  });
}
}  // namespace

void StoreState::check(const Commit& commit) const {
  for (const TableChange& change : commit.tables) {
    const TableFolder& folder = *change.table->folder;
    if (!tables.contains(folder.id()) && !(change.name && change.definition)) {
      throw Error(ErrorCode::TABLE_IS_DROPPED, "Table {} was dropped or replaced meanwhile, so nothing was changed",
                  folder.tableName());
    }
    STOA_CHECK(!change.remove_all_parts || change.removed.empty());
    requireParts(*change.table, change.removed);
    if (change.check) change.check();
  }
}

bool StoreState::repeats(const Commit& commit, std::span<const Commit* const> pending) const {
  for (const TableChange& change : commit.tables) {
    const auto state = tables.find(change.table->folder->id());
    if (state == tables.end()) continue;
    const std::deque<UInt128>& seen = state->second.tokens;
    for (const InsertToken& token : change.tokens) {
      const auto has_it = [&](const Commit* other) { return hasToken(*other, *change.table, token.hash); };
      if (std::find(seen.begin(), seen.end(), token.hash) != seen.end()) return true;
      if (std::any_of(pending.begin(), pending.end(), has_it)) return true;
    }
  }
  return false;
}

void StoreState::assignSequences(Commit& commit) {
  for (TableChange& change : commit.tables) {
    if (change.added.empty()) continue;
    const auto found = tables.find(change.table->folder->id());
    UInt64 next = found == tables.end() ? TableState().next_sequence : found->second.next_sequence;
    for (PartEntry& part : change.added) {
      if (part.first_sequence == 0) part.first_sequence = part.last_sequence = next++;
    }
    change.next_sequence = next;
    if (found != tables.end()) found->second.next_sequence = next;
  }
}

void StoreState::apply(Commit& commit, RecordNumber record) {
  databases.insert(commit.created_databases.begin(), commit.created_databases.end());
  for (TableChange& change : commit.tables) {
    TableFolder& folder = *change.table->folder;
    TableState& state = tables[folder.id()];
    state.table = change.table;
    state.changed_at = change.manifest.value_or(record);
    if (change.manifest) state.checkpointed_at = *change.manifest;
    if (change.name) {
      state.name = *change.name;
      folder.setTableName(state.name.database + '.' + state.name.table);
    }
    applyContent(state, change);
    folder.setKept(!change.drop);
    if (change.drop) tables.erase(folder.id());
  }
  for (const std::string& name : commit.dropped_databases) databases.erase(name);
}

Commit StoreState::catalog() const {
  Commit commit{.created_databases = {databases.begin(), databases.end()}};
  for (const auto& [id, state] : tables) {
    commit.tables.push_back({.table = state.table, .name = state.name, .manifest = state.changed_at});
  }
  return commit;
}

void applyContent(TableState& state, TableChange& change) {
  if (change.definition) state.definition = *change.definition;
  state.next_sequence = std::max(state.next_sequence, change.next_sequence.value_or(0));
  if (change.remove_all_parts) state.tokens.clear();
  for (const InsertToken& token : change.tokens) {
    state.tokens.push_back(token.hash);
    while (state.tokens.size() > token.window) state.tokens.pop_front();
  }

  ActiveParts& parts = change.table->parts;
  std::vector<PartPtr> removed = std::move(change.removed);
  if (change.remove_all_parts) parts.snapshot().forEach([&](const PartPtr& part) { removed.push_back(part); });
  std::vector<PartPtr> added;
  added.reserve(change.added.size());
  for (PartEntry& part : change.added) {
    StoredPart::of(part).setKept(true);
    added.push_back(std::make_shared<const PartEntry>(std::move(part)));
  }
  if (removed.empty() && added.empty()) return;

  parts.change(removed, std::move(added));
  for (const PartPtr& part : removed) {
    if (part->file) StoredPart::of(*part).setKept(false);  // A replayed removal leaves the file to the sweep.
  }
}
}  // namespace stoa
