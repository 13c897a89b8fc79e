#include "engine/access/namespaces.h"
#include <algorithm>
#include "common/text/escaping.h"
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/access/visible_catalog.h"
#include "engine/catalog/merge_tree_table.h"
#include "engine/pipeline/pipeline.h"
#include "engine/retention/retention_key.h"
#include "storage/merges/merge_selector.h"

namespace stoa {
namespace {
bool isOwn(const User& user, const Value& name_space) {
  return user.confinement->namespaces.contains(namespaceText(name_space));
}

[[noreturn]] void denyNamespace(const User& user, const Table& table, const Value& name_space) {
  throw Error(ErrorCode::ACCESS_DENIED, "Not enough privileges for user {}: namespace {} of table {} is not its own",
              quoteExcerpt(user.name), quoteExcerpt(namespaceText(name_space)), visibleName(user, table));
}

class NamespaceGuard final : public Transform {
 public:
  NamespaceGuard(UserPtr user, TablePtr table, size_t column)
      : user_(std::move(user)), table_(std::move(table)), column_(column) {}

  std::string name() const override { return "NamespaceGuard"; }

  Flow apply(Block& block) override {
    const Vector names = flatten(block.columns[column_]);
    for (size_t row = 0; row < block.rows; ++row) {
      if (row > 0 && compareRows(names, row, names, row - 1) == 0) continue;
      if (const Value name = names.valueAt(row); !isOwn(*user_, name)) denyNamespace(*user_, *table_, name);
    }
    return Flow::More;
  }

 private:
  const UserPtr user_;
  const TablePtr table_;
  const size_t column_;
};
}  // namespace

std::optional<size_t> namespaceColumn(const Table& table) {
  const auto* merge_tree = dynamic_cast<const MergeTreeTable*>(&table);
  if (!merge_tree || merge_tree->layout().partition_key.empty()) return std::nullopt;
  const Expression& first = *merge_tree->layout().partition_key[0];
  const bool fits = first.isColumn() && !first.type.isNullable() && (first.type.isString() || first.type.isInteger());
  return fits ? std::optional<size_t>(first.column) : std::nullopt;
}

bool seesAllRows(const User& user, const Table& table) {
  return !user.confinement || user.confinement->shared_tables.contains({table.database(), table.name()});
}

bool seesNamespace(const User& user, const Table& table, const Value& name_space) {
  return seesAllRows(user, table) || (namespaceColumn(table) && isOwn(user, name_space));
}

bool seesPartition(const User& user, const Table& table, const Value::List& partition) {
  return seesNamespace(user, table, partition.empty() ? Value() : partition[0]);
}

std::vector<PartPtr> partsOfNamespace(const PartsSnapshot& parts, const Value& name_space) {
  return partsIn(parts, {parts.partitionPoint([&](const PartEntry& part) { return part.partition[0] < name_space; }),
                         parts.partitionPoint([&](const PartEntry& part) { return part.partition[0] <= name_space; })});
}

PartsSnapshot visibleParts(const User& user, const Table& table) {
  PartsSnapshot all = table.parts();
  if (seesAllRows(user, table)) return all;
  const std::optional<size_t> column = namespaceColumn(table);
  if (!column) return {};
  const DataType type = DataType::of(table.definition().columns[*column].type.physical());
  std::vector<PartPtr> own;
  for (const std::string& text : user.confinement->namespaces) {
    if (const std::optional<Value> name = namespaceOfText(type, text))
      std::ranges::move(partsOfNamespace(all, *name), std::back_inserter(own));
  }
  return PartsSnapshot().changed({}, std::move(own));
}

bool hasOwnRows(const User& user, const Table& table) { return !seesAllRows(user, table) && namespaceColumn(table); }

void requireWritableRows(const User& user, const Table& table) {
  if (!user.confinement || hasOwnRows(user, table)) return;
  throw Error(ErrorCode::ACCESS_DENIED,
              "Not enough privileges for user {}: it is confined to namespaces, and has none in table {}",
              quoteExcerpt(user.name), visibleName(user, table));
}

void requireOwnNamespace(const User& user, const Table& table, const Value& name_space) {
  requireWritableRows(user, table);
  if (user.confinement && !isOwn(user, name_space)) denyNamespace(user, table, name_space);
}

std::shared_ptr<Transform> makeNamespaceGuard(UserPtr user, TablePtr table) {
  const std::optional<size_t> column = namespaceColumn(*table);
  STOA_CHECK(column && user->confinement);
  return std::make_shared<NamespaceGuard>(std::move(user), std::move(table), column.value_or(0));
}
}  // namespace stoa
