// The system tables that show the settings of the query that reads them, and those of the server.
#include "engine/context/configuration.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/context/setting_table.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
void listSettings(const Context& context, const AddRow& add) {
  const std::shared_ptr<const Settings> settings = context.settings();
  const std::vector<SettingChange> changes = context.changedSettings();
  const UserPtr user = context.user();
  const Settings initial;
  const SettingConstraints::Bounds unbounded;
  const auto bound = [](const std::optional<std::string>& text) { return text ? Value(*text) : Value(); };
  for (const SettingRow<Settings>& row : settingRows()) {
    std::string value = row.get(*settings);
    bool changed = value != row.get(initial);
    for (const SettingChange& change : changes) {
      if (change.name != row.name) continue;
      changed = true;
      if (value.empty()) value = change.value;  // A setting without effect stores nothing.
    }
    const SettingConstraints::Bounds* found = user->constraints.find(row.name);
    const SettingConstraints::Bounds& bounds = found ? *found : unbounded;
    add({Value(row.name), Value(value), Value(changed), Value(row.help),
         Value(isReadOnly(row, *settings) || bounds.is_fixed), Value(row.type), Value(row.get(initial)),
         bound(bounds.min), bound(bounds.max)});
  }
}

void listServerSettings(const Context& context, const AddRow& add) {
  const std::shared_ptr<const Configuration> configuration = context.shared().configuration();
  const ServerSettings initial;
  for (const bool live : {false, true}) {
    for (const SettingRow<ServerSettings>& row : live ? liveServerSettingRows() : fixedServerSettingRows()) {
      const std::string value = row.get(configuration->server);
      add({Value(row.name), Value(value), Value(row.get(initial)), Value(value != row.get(initial)), Value(row.help),
           Value(row.type), Value(live ? "Yes" : "No")});
    }
  }
}
}  // namespace

void registerSettingTables(SystemTableRegistry& registry) {
  registry.add(
      "settings", "Every setting that a query may have, with its value for this one.",
      "name String, value String, changed UInt8, description String, readonly UInt8, type String, `default` String, "
      "min Nullable(String), max Nullable(String)",
      listSettings);
  registry.add("server_settings", "The settings of the server as a whole.",
               "name String, value String, `default` String, changed UInt8, description String, type String, "
               "changeable_without_restart String",
               listServerSettings);
}
}  // namespace stoa
