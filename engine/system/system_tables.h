// The tables of the `system` database.
#pragma once
#include <map>
#include "engine/system/listed_rows.h"

namespace stoa {
class Context;
struct User;

constexpr std::string_view kSystemDatabase = "system";

struct SystemTable {
  std::string help;
  Schema schema;
  std::function<std::shared_ptr<TableReader>(const Context&)> open;
};

class SystemTableRegistry {
 public:
  /// Every system table. Never changes.
  static const SystemTableRegistry& instance();

  /// A table whose rows `fill` lists when a scan starts. `columns` reads as in CREATE TABLE: "name String, n UInt64".
  void add(std::string_view name, std::string help, std::string_view columns,
           std::function<void(const Context&, const AddRow&)> fill);
  void add(std::string_view name, SystemTable table);

  const std::map<std::string, SystemTable, std::less<>>& tables() const { return tables_; }

 private:
  std::map<std::string, SystemTable, std::less<>> tables_;
};

void registerCatalogTables(SystemTableRegistry& registry);
void registerFunctionTables(SystemTableRegistry& registry);
void registerMergesTable(SystemTableRegistry& registry);
void registerMetricTables(SystemTableRegistry& registry);
void registerPartTables(SystemTableRegistry& registry);
void registerProfilerTables(SystemTableRegistry& registry);
void registerQueryTables(SystemTableRegistry& registry);
void registerRetentionTables(SystemTableRegistry& registry);
void registerSettingTables(SystemTableRegistry& registry);
void registerUsersTable(SystemTableRegistry& registry);
void registerVocabularyTables(SystemTableRegistry& registry);

/// Whether the user may read `system.name`.
bool seesSystemTable(const User& user, std::string_view name);
/// Reads `system.name`. Throws UNKNOWN_TABLE or ACCESS_DENIED.
std::shared_ptr<TableReader> openSystemTable(std::string_view name, const Context& context);
}  // namespace stoa
