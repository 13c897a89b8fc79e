#include "server/config/users_config.h"
#include "common/error.h"
#include "common/text/escaping.h"
#include "engine/context/configuration.h"
#include "server/access/login.h"

namespace stoa {
namespace {
/// Gathers one user's elements. No error quotes what a password's element holds.
class UserReader {
 public:
  explicit UserReader(std::string name) : name_(std::move(name)) {}

  void read(const XmlLeaf& leaf) {
    const std::string element = leaf.name(2);
    if (element.starts_with("password") || element.starts_with("no_password")) {
      readPassword(element, leaf);
    } else if (element == "networks" || element.starts_with("networks.")) {
      readNetwork(element, leaf.value);
    } else if (!element.empty()) {
      others_.push_back({element, leaf.value});
    }
  }

  void addTo(Configuration& configuration, const std::string& default_password) {
    if (name_ == kDefaultUser && !login_.password && !default_password.empty()) setPlainPassword(default_password);
    if (!login_.password && !is_open_) fail("needs <password_scrypt>, as `stoa password` prints it, or <no_password/>");
    configuration.addUser(name_, others_, std::make_shared<Login>(login_));
  }

  void makeImplicit() { login_.is_implicit = is_open_ = true; }

 private:
  [[noreturn]] void fail(std::string_view fault) const {
    throw Error(ErrorCode::INVALID_CONFIG_PARAMETER, "The user {} {}", quoteString(name_), fault);
  }

  /// A hash wins over saying that there is no password, so that a later file can add one to an open user.
  void readPassword(const std::string& element, const XmlLeaf& leaf) {
    if (leaf.value.empty() && (element == "no_password" || element == "password")) {
      is_open_ = true;
      return;
    }
    if (login_.password)
      fail("has two passwords. A later file drops one with, for example, <password remove=\"remove\"/>");
    if (element == "password_scrypt") {
      login_.password = PasswordHash::parse(leaf.value);
      if (!login_.password) fail("has a <password_scrypt> that is not what `stoa password` prints");
      return;
    }
    if (element == "password") {
      setPlainPassword(leaf.value);
    } else if (element == "password_sha256_hex") {
      login_.password = PasswordHash::parseSha256(leaf.value);
      if (!login_.password) fail("has a <password_sha256_hex> that is not 64 hexadecimal digits");
    } else {
      fail(fmt::format("has <{}>, which is not supported. Use <password_scrypt>, or an empty <no_password/>", element));
    }
    login_.is_weakly_stored = !leaf.is_from_environment;
  }

  void setPlainPassword(const std::string& password) {
    if (password.size() > PasswordHash::kMaxPasswordBytes) {
      fail(fmt::format("has a password of more than {} bytes", PasswordHash::kMaxPasswordBytes));
    }
    login_.password = PasswordHash::ofPlain(password);
  }

  void readNetwork(const std::string& element, const std::string& value) {
    if (!login_.networks) login_.networks.emplace();
    if (element == "networks.ip") {
      const std::optional<Network> network = Network::parse(value);
      if (!network) fail(fmt::format("has the network {}. One looks like 10.0.0.0/8 or ::1", quoteExcerpt(value)));
      login_.networks->push_back(*network);
    } else if (element == "networks.host" && value == "localhost") {
      for (const char* loopback : {"127.0.0.1", "::1"}) login_.networks->push_back(*Network::parse(loopback));
    } else if (element != "networks" || !value.empty()) {
      fail(fmt::format("has <{}>, which is not supported. List addresses as <networks><ip>", element));
    }
  }

  std::string name_;
  Login login_;
  bool is_open_ = false;
  std::vector<SettingChange> others_;
};
}  // namespace

void addUsers(const XmlLeaves& leaves, const std::string& default_password, Configuration& configuration) {
  std::map<std::string, UserReader, std::less<>> users;
  const auto user = [&](const std::string& name) -> UserReader& { return users.try_emplace(name, name).first->second; };
  if (leaves.empty()) user(std::string(kDefaultUser)).makeImplicit();
  for (const XmlLeaf& leaf : leaves) {
    if (leaf.path.size() > 1) user(leaf.path[1]).read(leaf);
  }
  if (users.empty()) throw Error(ErrorCode::INVALID_CONFIG_PARAMETER, "<users> has no user, so nobody could log in");
  for (auto& [name, reader] : users) reader.addTo(configuration, default_password);
}
}  // namespace stoa
