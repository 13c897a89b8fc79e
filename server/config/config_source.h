// Reads a Configuration from its layers: an XML file, the files in config.d beside it, and the command line.
#pragma once
#include <optional>
#include "engine/context/configuration.h"

namespace stoa {
class ConfigSource {
 public:
  /// `overrides` are KEY=VALUE, and win over the files.
  ConfigSource(std::optional<std::string> path, const std::vector<std::string>& overrides);

  /// Throws on any fault, an unknown element included.
  Configuration load() const;
  /// Differs whenever one of the files has been changed, added or removed.
  std::string fingerprint() const;

 private:
  /// The later ones win.
  std::vector<std::string> files() const;

  std::optional<std::string> path_;
  std::vector<SettingChange> overrides_;
};
}  // namespace stoa
