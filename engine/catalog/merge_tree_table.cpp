#include "engine/catalog/merge_tree_table.h"

#include <algorithm>
#include "common/io/checksum.h"
#include "common/scheduler/task_group.h"
#include "engine/access/namespaces.h"
#include "engine/catalog/table_engines.h"
#include "engine/catalog/table_keys.h"
#include "engine/context/context.h"
#include "engine/scan/final_reader.h"
#include "engine/scan/merge_tree_reader.h"
#include "storage/store/store.h"

namespace stoa {
MergeTreeTable::MergeTreeTable(Store& store, std::shared_ptr<StoredTable> stored, std::string database,
                               std::string name, TableDefinition definition)
    : Table(std::move(stored), std::move(database), std::move(name)),
      store_(store),
      definition_(std::move(definition)),
      engine_(engineOf(definition_)),
      settings_(readTableSettings(definition_)),
      layout_(std::make_shared<MergeTreeLayout>(bindLayout(fullName(), definition_))) {}

std::shared_ptr<const MergeTreeTable> MergeTreeTable::from(const TablePtr& table) {
  if (!engineOf(table->definition()).hasParts()) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "Table {} has the engine {}, which does not support this",
                table->fullName(), table->definition().engine);
  }
  return std::static_pointer_cast<const MergeTreeTable>(table);
}

std::shared_ptr<TableReader> MergeTreeTable::read(const Context& context, bool final) const {
  const std::shared_ptr<const Settings> settings = context.settings();
  const UserPtr user = context.user();
  MergeTreeView view{layout_, visibleParts(*user, *this), &context.bufferPool(), settings->use_skip_indexes};
  if (!user->is_admin) view.cache_scope = checksum(user->name, 0);
  if (!layout_->folding || !(final || settings->final)) return makeMergeTreeReader(std::move(view));
  return makeFinalReader(std::move(view), settings->do_not_merge_across_partitions_select_final);
}

bool MergeTreeTable::acceptsFinal() const { return engine_.bind_folding != nullptr; }

PartsSnapshot MergeTreeTable::parts() const {
  PartsSnapshot present = stored()->parts.snapshot();
  // Not `?:`, which Clang compiles to reads of both: that of `last_parts_` would race with retire().
  if (retired_) present = last_parts_;
  return present;
}

void MergeTreeTable::retire() const {
  last_parts_ = stored()->parts.snapshot();
  retired_ = true;
}

TableChange MergeTreeTable::partsChange(std::vector<PartPtr> removed, std::vector<PartEntry> added) const {
  TableChange change{.table = stored(), .removed = std::move(removed), .added = std::move(added)};
  if (change.added.empty()) return change;
  change.check = [table = stored(), layout = layout_] {
    if (layout->schema_version >= table->oldest_writable_schema) return;
    throw Error(ErrorCode::ABORTED,
                "A column of table {} changed its type meanwhile, so nothing was written. Try again", layout->name);
  };
  return change;
}

void MergeTreeTable::replaceParts(std::vector<PartPtr> removed, std::vector<PartEntry> added) const {
  Commit commit;
  commit.tables.push_back(partsChange(std::move(removed), std::move(added)));
  store_.commit(std::move(commit));
}

void MergeTreeTable::dropParts(const std::function<std::vector<PartPtr>(const PartsSnapshot&)>& choose) const {
  while (true) {
    try {
      if (std::vector<PartPtr> chosen = choose(stored()->parts.snapshot()); !chosen.empty())
        replaceParts(std::move(chosen), {});
      return;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::NO_SUCH_DATA_PART) throw;
    }
    checkCancelled();
  }
}

void MergeTreeTable::truncate() const { store_.commit({.tables = {{.table = stored(), .remove_all_parts = true}}}); }

void addToCommit(NewParts added, Commit& commit, std::string_view token) {
  const MergeTreeTable& table = *added.table;
  TableChange change = table.partsChange({}, std::move(added.parts));
  if (const UInt64 window = table.settings().non_replicated_deduplication_window; window > 0 && !token.empty()) {
    change.tokens.push_back({UInt128{checksum(token, 1)} << 64 | checksum(token, 0), window});
  }
  if (change.added.empty() && change.tokens.empty()) return;
  const auto earlier = std::ranges::find(commit.tables, table.stored(), &TableChange::table);
  if (earlier == commit.tables.end()) return commit.tables.push_back(std::move(change));
  std::ranges::move(change.added, std::back_inserter(earlier->added));
  earlier->check = [checks = std::array{std::move(earlier->check), std::move(change.check)}] {
    for (const auto& check : checks) {
      if (check) check();
    }
  };
}
}  // namespace stoa
