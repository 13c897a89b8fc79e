// All that a server is configured with: its own settings, its queries' defaults, profiles of settings, and users.
#pragma once
#include <map>
#include <span>
#include <vector>
#include "engine/access/user.h"
#include "engine/context/server_settings.h"
#include "engine/context/setting_types.h"

namespace stoa {
/// `profile = 'name'` stands for all of that profile's changes, wherever a setting can be changed.
constexpr std::string_view kProfileSetting = "profile";
constexpr std::string_view kDefaultProfile = "default";

struct Configuration {
  ServerSettings server;
  Settings defaults;
  std::map<std::string, std::vector<SettingChange>, std::less<>> profiles{{std::string(kDefaultProfile), {}}};
  /// Those who can log in.
  std::map<std::string, UserPtr, std::less<>> users;

  /// Changes a setting of the server, or else a default of its queries. Throws as Context::changeSettings() does.
  void set(const SettingChange& change);
  /// `changes` with each profile replaced by its content. Throws THERE_IS_NO_PROFILE.
  std::vector<SettingChange> expandProfiles(std::span<const SettingChange> changes) const;
  /// The constraints of the profiles among `changes`, which expandProfiles() leaves out.
  std::vector<SettingChange> constraintsOf(std::span<const SettingChange> changes) const;
  /// Throws for a fault in any profile, though nobody may have asked for it yet.
  void checkProfiles() const;
  /// See defineUser(). The defaults and the profiles must be complete.
  void addUser(const std::string& name, std::span<const SettingChange> elements, std::shared_ptr<const Login> login);
  /// Null if there is none.
  UserPtr findUser(std::string_view name) const;
  /// Takes over the settings that only a restart can change. Returns the names of those that differed.
  std::vector<std::string_view> keepFixedSettings(const ServerSettings& running);
};

std::span<const SettingRow<ServerSettings>> fixedServerSettingRows();
std::span<const SettingRow<ServerSettings>> liveServerSettingRows();
}  // namespace stoa
