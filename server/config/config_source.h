// Reads a Configuration from its layers: an XML file, config.d beside it, users.xml and users.d, and the command line.
#pragma once
#include <optional>
#include "engine/context/configuration.h"
#include "server/config/watched_files.h"
#include "server/config/xml_layers.h"

namespace stoa {
class ConfigSource {
 public:
  /// `overrides` are KEY=VALUE, and win over the files. `default_password` is as for addUsers().
  ConfigSource(std::optional<std::string> path, const std::vector<std::string>& overrides,
               std::string default_password = "");

  /// Throws on any fault, an unknown element included. Even then, `watched` has gained the files that it looked for.
  Configuration load(WatchedFiles& watched) const;
  Configuration load() const;

 private:
  void readUsersFiles(WatchedFiles& watched, XmlLeaves& leaves) const;

  std::optional<std::string> path_;
  XmlLeaves overrides_;
  std::string default_password_;
};
}  // namespace stoa
