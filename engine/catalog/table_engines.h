// The registry of table engines.
#pragma once
#include "engine/catalog/table.h"

namespace stoa {
class RowFolding;
class Store;
struct FunctionContext;
struct MergeTreeLayout;
struct StoredName;
namespace ast {
struct CreateTable;
}

constexpr std::string_view kViewEngine = "View";
/// Of a materialized view with TO.
constexpr std::string_view kMaterializedViewEngine = "MaterializedView";

struct TableEngine {
  /// A table that takes inserts is a MergeTreeTable, whatever becomes of its parts.
  enum class Parts : UInt8 { OnDisk, InMemory, Discarded, None };
  using Make = TablePtr(Store&, std::shared_ptr<StoredTable>, const StoredName&, TableDefinition);

  std::string_view name;
  std::string_view help;
  Make* make;
  Parts parts = Parts::OnDisk;
  /// Whether it takes keys, indexes, a TTL, retention and settings.
  bool has_keys = false;
  size_t max_arguments = 0;
  /// What becomes of rows with equal keys; null if they all stay. Throws if the arguments do not suit the columns.
  std::shared_ptr<const RowFolding> (*bind_folding)(const TableDefinition&, const MergeTreeLayout&) = nullptr;
  /// If not null, finishes a new definition that has its columns.
  void (*define)(TableDefinition&, const ast::CreateTable&, const FunctionContext&) = nullptr;

  bool hasParts() const { return parts != Parts::None; }
};

std::span<const TableEngine> tableEngines();
/// Throws NOT_IMPLEMENTED for an engine that only ClickHouse has, and else UNKNOWN_STORAGE.
const TableEngine& findEngine(std::string_view name);
inline const TableEngine& engineOf(const TableDefinition& definition) { return findEngine(definition.engine); }
}  // namespace stoa
