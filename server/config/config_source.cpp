#include "server/config/config_source.h"
#include <Poco/File.h>
#include <Poco/Path.h>
#include <Poco/String.h>
#include <Poco/Util/XMLConfiguration.h>
#include <sys/stat.h>
#include <algorithm>
#include "common/error.h"
#include "engine/context/setting_table.h"
#include "server/config/log.h"

namespace stoa {
namespace {
using Tree = Poco::Util::AbstractConfiguration;
constexpr std::string_view kProfilesKey = "profiles.";

/// Lists the innermost elements in the order of the file, under keys such as `logger.level`.
void listLeaves(const Tree& tree, const std::string& key, std::vector<SettingChange>& leaves) {
  Tree::Keys children;
  tree.keys(key, children);
  if (children.empty() && !key.empty()) leaves.push_back({key, Poco::trim(tree.getRawString(key))});
  const std::string prefix = key.empty() ? "" : key + ".";
  for (const std::string& child : children) listLeaves(tree, prefix + child, leaves);
}

void readFile(const std::string& path, std::vector<SettingChange>& leaves) {
  try {
    const Poco::AutoPtr<Tree> tree(new Poco::Util::XMLConfiguration(path));
    listLeaves(*tree, "", leaves);
  } catch (const Poco::Exception& error) {
    throw Error(ErrorCode::CANNOT_LOAD_CONFIG, "Cannot load {}: {}", path, error.displayText());
  }
}

/// Files `profiles.NAME.SETTING` under its profile. False for any other key.
bool addToProfile(const SettingChange& leaf, Configuration& configuration) {
  if (!leaf.name.starts_with(kProfilesKey)) return false;
  const std::string path = leaf.name.substr(kProfilesKey.size());
  const size_t dot = path.find('.');
  std::vector<SettingChange>& profile = configuration.profiles[path.substr(0, dot)];
  if (dot != std::string::npos) profile.push_back({path.substr(dot + 1), leaf.value});
  return true;
}

/// A fault in a profile that nobody has asked for yet is a fault of the file all the same.
void checkProfiles(const Configuration& configuration) {
  for (const auto& [profile, changes] : configuration.profiles) {
    Settings settings;
    for (const auto& [name, value] : configuration.expandProfiles(changes)) requireSetting(name).set(settings, value);
  }
}
}  // namespace

ConfigSource::ConfigSource(std::optional<std::string> path, const std::vector<std::string>& overrides)
    : path_(std::move(path)) {
  for (const std::string& text : overrides) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) throw Error(ErrorCode::BAD_ARGUMENTS, "--set takes KEY=VALUE, not '{}'", text);
    overrides_.push_back({text.substr(0, equals), text.substr(equals + 1)});
  }
}

Configuration ConfigSource::load() const {
  std::vector<SettingChange> leaves;
  for (const std::string& path : files()) readFile(path, leaves);
  leaves.insert(leaves.end(), overrides_.begin(), overrides_.end());

  Configuration configuration;
  std::erase_if(leaves, [&](const SettingChange& leaf) {
    const bool empty_section =
        leaf.value.empty() && (leaf.name == "profiles" || leaf.name == "logger" || leaf.name == "query_log");
    return empty_section || addToProfile(leaf, configuration);
  });
  checkProfiles(configuration);
  configuration.set({std::string(kProfileSetting), std::string(kDefaultProfile)});
  for (SettingChange& leaf : leaves) {
    std::replace(leaf.name.begin(), leaf.name.end(), '.', '_');
    configuration.set(leaf);
  }
  parseLogLevel(configuration.server.logger_level);
  return configuration;
}

std::vector<std::string> ConfigSource::files() const {
  if (!path_) return {};
  const std::string folder = Poco::Path(*path_).setFileName("config.d").toString();
  std::vector<std::string> paths;
  try {
    if (Poco::File(folder).exists()) Poco::File(folder).list(paths);
  } catch (const Poco::Exception& error) {
    throw Error(ErrorCode::CANNOT_LOAD_CONFIG, "Cannot list {}: {}", folder, error.displayText());
  }
  std::erase_if(paths, [](const std::string& name) { return name.starts_with('.') || !name.ends_with(".xml"); });
  std::sort(paths.begin(), paths.end());
  for (std::string& name : paths) name.insert(0, folder + "/");
  paths.insert(paths.begin(), *path_);
  return paths;
}

std::string ConfigSource::fingerprint() const {
  std::string print;
  for (const std::string& path : files()) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) continue;
    print += fmt::format("{} {} {} {}.{}\n", path, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                         status.st_ctim.tv_nsec);
  }
  return print;
}
}  // namespace stoa
