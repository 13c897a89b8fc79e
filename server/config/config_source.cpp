#include "server/config/config_source.h"
#include <Poco/StringTokenizer.h>
#include <algorithm>
#include <filesystem>
#include <utility>
#include "common/error.h"
#include "server/config/log.h"
#include "server/config/users_config.h"

namespace stoa {
namespace {
using std::filesystem::path;

/// ClickHouse's names for settings that have another here.
constexpr std::pair<std::string_view, std::string_view> kOtherNames[] = {
    {"openSSL_server_certificateFile", "https_certificate_file"},
    {"openSSL_server_privateKeyFile", "https_private_key_file"},
    {"user_directories_users_xml_path", "users_config"}};

/// What asks for nothing: an empty section, or what Stoa does anyway. A star stands for any value.
// clang-format off
constexpr std::pair<std::string_view, std::string_view> kWithoutEffect[] = {
    {"profiles", ""}, {"logger", ""}, {"query_log", ""}, {"openSSL", ""}, {"openSSL_server", ""},
    {"openSSL_server_verificationMode", "none"}, {"openSSL_server_disableProtocols", "sslv2,sslv3"},
    {"openSSL_server_loadDefaultCAFile", "*"}, {"openSSL_server_cacheSessions", "*"},
    {"openSSL_server_preferServerCiphers", "*"}};
// clang-format on

std::string settingNameOf(const XmlLeaf& leaf) {
  std::string name = leaf.name();
  std::ranges::replace(name, '.', '_');
  for (const auto& [other, own] : kOtherNames) {
    if (name == other) return std::string(own);
  }
  return name;
}

bool hasNoEffect(const XmlLeaf& leaf) {
  return std::ranges::any_of(kWithoutEffect, [&, name = settingNameOf(leaf)](const auto& known) {
    return name == known.first && (known.second == "*" || leaf.value == known.second);
  });
}

/// ClickHouse's own users.xml has a quota that limits nothing.
void requireNoQuota(const XmlLeaf& leaf) {
  if (leaf.path.back() == "duration" || leaf.value.empty() || leaf.value == "0") return;
  throw Error(ErrorCode::NOT_IMPLEMENTED, "Quotas are not implemented, so <{}> would limit nothing", leaf.name());
}

/// ClickHouse reads these too, so one may hold a password or a limit that the operator counts on.
void warnOfOtherFormats(const path& folder, std::string_view stem = {}) {
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    const path extension = entry.path().extension();
    if (extension != ".yaml" && extension != ".yml" && extension != ".conf") continue;
    if (!stem.empty() && entry.path().stem() != stem) continue;
    writeLog(LogLevel::Warning, fmt::format("{} is ignored: Stoa reads only .xml files", entry.path().string()));
  }
}

Configuration interpret(const XmlLeaves& leaves, const std::string& default_password) {
  Configuration configuration;
  XmlLeaves users;
  std::vector<SettingChange> settings{{std::string(kProfileSetting), std::string(kDefaultProfile)}};
  for (const XmlLeaf& leaf : leaves) {
    if (leaf.path[0] == "users") {
      users.push_back(leaf);
    } else if (leaf.path[0] == "quotas") {
      requireNoQuota(leaf);
    } else if (leaf.path[0] == "profiles" && leaf.path.size() > 1) {
      std::vector<SettingChange>& profile = configuration.profiles[leaf.path[1]];
      if (leaf.path.size() > 2) profile.push_back({leaf.name(2), leaf.value});
    } else if (leaf.path[0].starts_with("tcp_port")) {
      throw Error(ErrorCode::UNKNOWN_SETTING, "Stoa serves only HTTP and HTTPS: remove <{}>", leaf.path[0]);
    } else if (!hasNoEffect(leaf)) {
      settings.push_back({settingNameOf(leaf), leaf.value});
    }
  }
  configuration.checkProfiles();
  for (const SettingChange& setting : settings) configuration.set(setting);
  parseLogLevel(configuration.server.logger_level);
  addUsers(users, default_password, configuration);
  return configuration;
}
}  // namespace

ConfigSource::ConfigSource(std::optional<std::string> path, const std::vector<std::string>& overrides,
                           std::string default_password)
    : path_(std::move(path)), default_password_(std::move(default_password)) {
  for (const std::string& text : overrides) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "--set takes KEY=VALUE, not '{}'", text.substr(0, equals));
    }
    const Poco::StringTokenizer names(text.substr(0, equals), ".");
    overrides_.push_back({{names.begin(), names.end()}, text.substr(equals + 1)});
  }
}

Configuration ConfigSource::load(WatchedFiles& watched) const {
  XmlLeaves leaves;
  if (path_) {
    watched.add(*path_);
    readXmlLayer(*path_, leaves);
    const path folder = path(*path_).replace_filename("config.d");
    warnOfOtherFormats(folder);
    for (const std::string& file : watched.addFolder(folder)) readXmlLayer(file, leaves);
  }
  readUsersFiles(watched, leaves);
  addLayer(overrides_, leaves);
  return interpret(leaves, default_password_);
}

Configuration ConfigSource::load() const {
  WatchedFiles unused;
  return load(unused);
}

void ConfigSource::readUsersFiles(WatchedFiles& watched, XmlLeaves& leaves) const {
  std::optional<std::string> named;
  for (const XmlLeaves* layer : {&std::as_const(leaves), &overrides_}) {
    for (const XmlLeaf& leaf : *layer) {
      if (settingNameOf(leaf) == "users_config") named = leaf.value;
    }
  }
  if (!named && !path_) return;
  if (named && named->empty()) throw Error(ErrorCode::INVALID_CONFIG_PARAMETER, "users_config names no file");
  const path main = path(path_.value_or("")).parent_path() / named.value_or(ServerSettings().users_config);
  // ClickHouse's way to keep users in the configuration itself is to name that file, which has been read.
  if (path_ && main.lexically_normal() == path(*path_).lexically_normal()) return leaves.push_back({{"users"}});
  const path folder = path(main).replace_extension(".d");
  warnOfOtherFormats(folder);
  warnOfOtherFormats(std::filesystem::absolute(main).parent_path(), main.stem().string());
  std::vector<std::string> files = watched.addFolder(folder);
  if (watched.add(main) || named) files.insert(files.begin(), main);
  for (const std::string& file : files) readXmlLayer(file, leaves);
  // A file that has been emptied must not pass for none at all, which leaves the server open.
  if (!files.empty()) leaves.push_back({{"users"}});
}
}  // namespace stoa
