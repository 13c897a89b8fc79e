#include "engine/context/configuration.h"
#include <array>
#include "common/error.h"
#include "common/suggest.h"
#include "common/text/escaping.h"
#include "engine/access/user_definition.h"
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

/// Constraints count only inside a profile: anywhere else they are unknown settings.
void expand(const Configuration& configuration, std::span<const SettingChange> changes, size_t depth,
            std::vector<SettingChange>& expanded, std::vector<SettingChange>& constraints) {
  for (const SettingChange& change : changes) {
    if (change.name != kProfileSetting) {
      (depth > 0 && isConstraint(change) ? constraints : expanded).push_back(change);
    } else if (depth > configuration.profiles.size()) {
      throw Error(ErrorCode::TOO_DEEP_RECURSION, "Settings profile {} includes itself", quoteExcerpt(change.value));
    } else {
      expand(configuration, requireProfile(configuration, change.value), depth + 1, expanded, constraints);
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
  std::vector<SettingChange> constraints;
  expand(*this, changes, 0, expanded, constraints);
  return expanded;
}

std::vector<SettingChange> Configuration::constraintsOf(std::span<const SettingChange> changes) const {
  std::vector<SettingChange> expanded;
  std::vector<SettingChange> constraints;
  expand(*this, changes, 0, expanded, constraints);
  return constraints;
}

void Configuration::checkProfiles() const {
  for (const auto& profile : profiles) {
    const SettingChange choice{std::string(kProfileSetting), profile.first};
    Settings settings;
    SettingConstraints constraints;
    for (const auto& [name, value] : expandProfiles({&choice, 1})) requireSetting(name).set(settings, value);
    for (const SettingChange& entry : constraintsOf({&choice, 1})) constraints.add(entry);
  }
}

void Configuration::addUser(const std::string& name, std::span<const SettingChange> elements,
                            std::shared_ptr<const Login> login) {
  User user = defineUser(name, elements, *this);
  user.login = std::move(login);
  users[name] = std::make_shared<const User>(std::move(user));
}

UserPtr Configuration::findUser(std::string_view name) const {
  const auto found = users.find(name);
  return found == users.end() ? nullptr : found->second;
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
