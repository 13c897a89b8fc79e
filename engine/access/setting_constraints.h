// The bounds within which a user may change settings.
#pragma once
#include <map>
#include <optional>
#include "engine/context/setting_types.h"
#include "engine/context/settings.h"

namespace stoa {
/// How a profile's constraints begin among its settings: `constraints.max_memory_usage.max`.
constexpr std::string_view kConstraintsKey = "constraints";
bool isConstraint(const SettingChange& entry);

/// A limit is a setting named max_* or http_max_*. Its 0 is no limit, and so lies above every maximum.
class SettingConstraints {
 public:
  struct Bounds {
    std::optional<std::string> min;
    std::optional<std::string> max;
    bool is_fixed = false;
  };

  /// Takes `constraints.NAME.min`, `.max`, and `.readonly` or `.const`. Throws for anything else.
  void add(const SettingChange& entry);
  /// If the setting is a limit without a maximum, makes its value in `settings` that.
  void holdLimit(const SettingRow<Settings>& row, const Settings& settings);
  /// Brings unlimited settings down to their maxima, and throws if any other is out of its bounds.
  void settle(Settings& settings);

  /// Throws SETTING_CONSTRAINT_VIOLATION if the setting may not go from its value in `before` to that in `after`.
  void check(const SettingRow<Settings>& row, const Settings& before, const Settings& after) const;
  /// Null if the setting is free.
  const Bounds* find(std::string_view name) const;

 private:
  std::map<std::string, Bounds, std::less<>> bounds_;
};
}  // namespace stoa
