#include "engine/binder/source_columns.h"
#include <algorithm>
#include "sql/formatter.h"

namespace stoa {
namespace {
std::shared_ptr<const Schema> schemaOf(const std::vector<SourceColumns::Column>& columns) {
  auto schema = std::make_shared<Schema>();
  for (const SourceColumns::Column& column : columns) schema->push_back(column.column);
  return schema;
}

std::vector<std::string> qualifiersOf(const SourceColumns::Table& table) {
  std::vector<std::string> parts{table.name.database, table.name.table};
  if (!table.alias.empty()) parts = {table.alias};
  std::erase(parts, "");
  return parts;
}
}  // namespace

SourceColumns::SourceColumns(const Schema& schema, BindColumn bind, ast::TableName table, std::string alias)
    : schema_(&schema),
      bind_(std::move(bind)),
      tables_{{std::move(table), std::move(alias)}},
      naming_(schema.size()),
      bound_(schema.size()) {}

SourceColumns::SourceColumns(List list)
    : own_schema_(schemaOf(list.columns)),
      schema_(own_schema_.get()),
      tables_(std::move(list.tables)),
      bound_(list.columns.size()) {
  for (const Column& column : list.columns) naming_.push_back(column.naming);
  bind_ = [columns = std::move(list.columns)](size_t position) { return columns[position].bind(); };
}

SourceColumns SourceColumns::byPosition(const Schema& schema) {
  return {schema, [&schema](size_t position) {
            return makeColumn(static_cast<ColumnId>(position), schema[position].name, schema[position].type);
          }};
}

void SourceColumns::hideLast(size_t count) {
  for (size_t position = naming_.size() - count; position < naming_.size(); ++position) hide(position);
}

SourceColumns::List SourceColumns::list() {
  List list{tables_};
  for (size_t position = 0; position < naming_.size(); ++position) {
    list.columns.push_back({schema()[position], naming_[position], [this, position] { return column(position); }});
  }
  return list;
}

std::optional<size_t> SourceColumns::find(std::string_view name) const {
  std::optional<size_t> found;
  for (size_t position = 0; position < naming_.size(); ++position) {
    if (schema()[position].name != name || !naming_[position].bare) continue;
    if (tables_.size() == 1) return position;
    if (found && naming_[*found].table != naming_[position].table) {
      throw Error(ErrorCode::AMBIGUOUS_IDENTIFIER, "{} is ambiguous: it could be {}{} or {}{}", name,
                  prefixOf(*found, true), name, prefixOf(position, true), name);
    }
    found = found.value_or(position);
  }
  return found;
}

std::optional<size_t> SourceColumns::find(Qualifiers table, std::string_view name) const {
  const std::optional<UInt16> index = findTable(table);
  for (size_t position = 0; index && position < naming_.size(); ++position) {
    if (naming_[position].table == index && schema()[position].name == name) return position;
  }
  return std::nullopt;
}

/// A table with an alias still goes by its own name, unless another has that.
std::optional<UInt16> SourceColumns::findTable(Qualifiers qualifiers) const {
  if (qualifiers.empty() || qualifiers.size() > 2) return std::nullopt;
  std::optional<UInt16> found;
  for (size_t index = 0; index < tables_.size(); ++index) {
    const Table& table = tables_[index];
    if (qualifiers.size() == 1 && qualifiers[0] == table.alias) return index;
    if (qualifiers.back() != table.name.table || (qualifiers.size() == 2 && qualifiers[0] != table.name.database)) {
      continue;
    }
    if (!found || (table.alias.empty() && !tables_[*found].alias.empty())) found = index;
  }
  return found;
}

const ExpressionPtr& SourceColumns::column(size_t position) {
  if (!bound_[position]) bound_[position] = bind_(position);
  return bound_[position];
}

std::vector<size_t> SourceColumns::expand(const ast::Expr& asterisk) const {
  const std::optional<UInt16> table = findTable(asterisk.qualifiers);
  if (!asterisk.qualifiers.empty() && !table) {
    throw Error(ErrorCode::UNKNOWN_IDENTIFIER, "{} names no table of this query", formatExpression(asterisk));
  }
  std::vector<size_t> positions;
  positions.reserve(naming_.size());
  for (size_t position = 0; position < naming_.size(); ++position) {
    const Naming& naming = naming_[position];
    if (table ? naming.table != table || !naming.in_table_star : !naming.in_star) continue;
    positions.push_back(position);
  }
  return positions;
}

bool SourceColumns::needsQualifier(size_t position) const {
  if (!own_schema_) return false;
  const UInt16 table = *naming_[position].table;
  for (size_t other = 0; other < naming_.size(); ++other) {
    const Naming& naming = naming_[other];
    if (naming.table == table || schema()[other].name != schema()[position].name) continue;
    if (naming.table ? !tables_[table].preferred : naming.bare && !naming.in_star) return true;
  }
  return false;
}

std::string SourceColumns::prefixOf(size_t position, bool hidden_by_alias, Qualifiers written) const {
  if (!naming_[position].table || !(hidden_by_alias || needsQualifier(position))) return {};
  const Table& table = tables_[*naming_[position].table];
  const std::vector<std::string> parts =
      written.empty() ? qualifiersOf(table) : std::vector(written.begin(), written.end());
  if (parts.empty()) return {};
  const auto has_its_name = [&](const Table& other) { return &other != &table && other.name.table == parts.back(); };
  const bool needs_database = parts.size() == 2 && !table.preferred && std::ranges::any_of(tables_, has_its_name);
  return (needs_database ? parts[0] + '.' : "") + parts.back() + '.';
}
}  // namespace stoa
