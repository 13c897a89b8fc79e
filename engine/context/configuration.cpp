#include "engine/context/configuration.h"
#include <array>
#include "common/error.h"
#include "common/suggest.h"
#include "common/text/escaping.h"
#include "engine/context/setting_table.h"

namespace stoa {
namespace {
#define STOA_ROW(type, name, initial, help) STOA_SETTING_ROW(ServerSettings, type, name, name, help)
constexpr std::array kFixedRows{STOA_FIXED_SERVER_SETTINGS(STOA_ROW)};
constexpr std::array kLiveRows{STOA_LIVE_SERVER_SETTINGS(STOA_ROW)};
#undef STOA_ROW

const std::vector<SettingChange>& requireProfile(const Configuration& configuration, std::string_view name) {
  const auto found = configuration.profiles.find(name);
  if (found != configuration.profiles.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(configuration.profiles.size());
  for (const auto& profile : configuration.profiles) names.push_back(profile.first);
  throw Error(ErrorCode::THERE_IS_NO_PROFILE, "There is no settings profile {}{}", quoteExcerpt(name),
              suggestNearest(name, names));
}

void expand(const Configuration& configuration, std::span<const SettingChange> changes, size_t depth,
            std::vector<SettingChange>& expanded) {
  for (const SettingChange& change : changes) {
    if (change.name != kProfileSetting) {
      expanded.push_back(change);
    } else if (depth > configuration.profiles.size()) {
      throw Error(ErrorCode::TOO_DEEP_RECURSION, "Settings profile {} includes itself", quoteExcerpt(change.value));
    } else {
      expand(configuration, requireProfile(configuration, change.value), depth + 1, expanded);
    }
  }
}
}  // namespace

std::span<const SettingRow<ServerSettings>> fixedServerSettingRows() { return kFixedRows; }
std::span<const SettingRow<ServerSettings>> liveServerSettingRows() { return kLiveRows; }

void Configuration::set(const SettingChange& change) {
  std::vector<std::string> server_names;
  for (const auto rows : {fixedServerSettingRows(), liveServerSettingRows()}) {
    for (const auto& row : rows) {
      if (row.name == change.name) return row.set(server, change.value);
      server_names.emplace_back(row.name);
    }
  }
  for (const auto& [name, value] : expandProfiles({&change, 1}))
    requireSetting(name, server_names).set(defaults, value);
}

std::vector<SettingChange> Configuration::expandProfiles(std::span<const SettingChange> changes) const {
  std::vector<SettingChange> expanded;
  expand(*this, changes, 0, expanded);
  return expanded;
}

std::vector<std::string_view> Configuration::keepFixedSettings(const ServerSettings& running) {
  std::vector<std::string_view> differed;
  for (const auto& row : kFixedRows) {
    if (row.get(server) == row.get(running)) continue;
    row.set(server, row.get(running));
    differed.push_back(row.name);
  }
  return differed;
}
}  // namespace stoa
