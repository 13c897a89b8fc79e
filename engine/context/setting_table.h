// Finds a query's settings by name.
#pragma once
#include <span>
#include <vector>
#include "engine/context/setting_types.h"
#include "engine/context/settings.h"

namespace stoa {
/// Every setting that is accepted, sorted by name.
std::span<const SettingRow<Settings>> settingRows();
/// Null if there is none.
const SettingRow<Settings>* findSetting(std::string_view name);
/// Throws UNKNOWN_SETTING, with a suggestion from the settings' names and `other_names`.
const SettingRow<Settings>& requireSetting(std::string_view name, std::span<const std::string> other_names = {});

/// Whether the setting `readonly`, as `settings` have it, forbids a change to this one.
bool isReadOnly(const SettingRow<Settings>& row, const Settings& settings);
}  // namespace stoa
