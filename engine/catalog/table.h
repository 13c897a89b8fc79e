// A table of the catalog.
#pragma once
#include "engine/catalog/table_definition.h"
#include "engine/catalog/table_reader.h"
#include "storage/snapshot/parts_snapshot.h"

namespace stoa {
class Context;
struct StoredTable;

/// Its name and definition never change. Thread-safe. It stays readable after a drop for those who still hold it.
class Table {
 public:
  Table(std::shared_ptr<StoredTable> stored, std::string database, std::string name)
      : stored_(std::move(stored)), database_(std::move(database)), name_(std::move(name)) {}
  virtual ~Table() = default;

  /// What commits know it by.
  const std::shared_ptr<StoredTable>& stored() const { return stored_; }
  const std::string& database() const { return database_; }
  const std::string& name() const { return name_; }
  /// For people: `database.name`, each quoted if need be.
  std::string fullName() const;

  /// A damaged table could not be loaded. It can be listed and dropped, and the calls below throw the reason.
  virtual bool isDamaged() const { return false; }
  virtual const TableDefinition& definition() const = 0;
  virtual PartsSnapshot parts() const = 0;
  /// Reads the rows that the table has now: with `final`, as they would be once all are merged.
  virtual std::shared_ptr<TableReader> read(const Context& context, bool final) const = 0;
  /// Whether a query may write FINAL after it.
  virtual bool acceptsFinal() const { return true; }

  /// Called when an ALTER or RENAME puts a new Table in this one's place.
  virtual void retire() const {}

  /// As SQL.
  virtual std::vector<std::string> engineArguments() const { return definition().engine_arguments; }

 private:
  const std::shared_ptr<StoredTable> stored_;
  const std::string database_;
  const std::string name_;
};

/// A table that has a definition and nothing else.
class RowlessTable : public Table {
 public:
  RowlessTable(std::shared_ptr<StoredTable> stored, std::string database, std::string name, TableDefinition definition)
      : Table(std::move(stored), std::move(database), std::move(name)), definition_(std::move(definition)) {}

  const TableDefinition& definition() const override { return definition_; }
  PartsSnapshot parts() const override { return {}; }
  /// Throws NOT_IMPLEMENTED: the binder reads a view by its query.
  std::shared_ptr<TableReader> read(const Context& context, bool final) const override;

 private:
  const TableDefinition definition_;
};

using TablePtr = std::shared_ptr<const Table>;
}  // namespace stoa
