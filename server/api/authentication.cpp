#include "server/api/authentication.h"
#include <algorithm>
#include <utility>
#include "common/text/escaping.h"
#include "engine/context/configuration.h"
#include "engine/context/context_shared_part.h"
#include "metrics/profile_events.h"
#include "server/access/credentials.h"
#include "server/access/login.h"
#include "server/access/password_checker.h"
#include "server/access/web_pages.h"
#include "server/config/log.h"

namespace stoa {
namespace {
using Verdict = PasswordChecker::Verdict;

bool mayComeFrom(const Login& login, const std::string& address) {
  if (!login.networks) return true;
  const std::optional<Network> peer = Network::ofSocket(address);
  return peer && std::ranges::any_of(*login.networks, [&](const Network& network) { return network.contains(*peer); });
}

/// Only the log tells why. It leaves out an unknown name, which may be a password in the wrong place.
void logFailure(const HttpCall& call, std::string_view about_password) {
  const std::string& address = call.channel.peerAddress();
  std::string cause = "there is no such user";
  if (call.user) {
    cause =
        fmt::format("{} for the user {}", mayComeFrom(*call.user->login, address) ? about_password : "wrong network",
                    quoteString(call.user->name));
  }
  countEvent(ProfileEvent::AuthenticationFailures);
  writeLog(LogLevel::Warning, fmt::format("Authentication failed from {}: {}", address, cause));
}

[[noreturn]] void refuse(const HttpCall& call, const Credentials& credentials) {
  if (!credentials.are_given) {
    throw Error(ErrorCode::REQUIRED_PASSWORD, "Authentication failed: the request needs a user and a password");
  }
  logFailure(call, "wrong password");
  throw Error(ErrorCode::AUTHENTICATION_FAILED,
              "Authentication failed: the password is incorrect, or there is no such user for this address");
}

/// What to check a password against when the refusal is certain, so that it takes as long as any other.
std::optional<PasswordHash> decoyFor(const Configuration& configuration) {
  for (const auto& [name, user] : configuration.users) {
    if (const auto& hash = user->login->password; hash && hash->isSlow()) return hash->decoy();
  }
  return std::nullopt;
}

bool mustQueue(const HttpCall& call, const PasswordHash& hash) {
  return hash.isSlow() && call.channel.proven_user != call.user->name &&
         call.passwords.isSuspect(call.channel.peerAddress(), call.user->name);
}

/// Holds a request back while its password is hashed, and then passes all on to the exchange that serves it.
class AwaitedLogin final : public Exchange {
 public:
  AwaitedLogin(HttpCall call, Handler serve, Credentials credentials, const PasswordHash& hash, bool is_decoy)
      : call_(std::move(call)),
        serve_(serve),
        credentials_(std::move(credentials)),
        check_(call_.passwords.submit({call_.channel.peerAddress(), credentials_.user, credentials_.password, hash,
                                       is_decoy, call_.channel.waker()})) {}
  ~AwaitedLogin() override { call_.passwords.withdraw(*check_); }
  AwaitedLogin(const AwaitedLogin&) = delete;
  AwaitedLogin& operator=(const AwaitedLogin&) = delete;

  // The connection offers the body, or its end, each time that it is woken.
  size_t takeBody(std::string_view bytes) override { return isAdmitted() ? served_->takeBody(bytes) : 0; }
  bool endBody() override { return isAdmitted() && served_->endBody(); }
  std::optional<ResponsePiece> nextPiece() override { return served_ ? served_->nextPiece() : std::nullopt; }

  /// Guesses that nobody waits for would otherwise pile up, each with its connection.
  void abandon() override {
    if (served_) return served_->abandon();
    if (call_.passwords.verdictOf(*check_) == Verdict::Waiting) {
      throw Error(ErrorCode::QUERY_WAS_CANCELLED, "The client has disconnected before its password was checked");
    }
    is_abandoned_ = true;
  }
  void abort(const Error& reason) override {
    if (served_) return served_->abort(reason);
    if (!std::exchange(is_logged_, true) && call_.passwords.verdictOf(*check_) != Verdict::Right)
      logFailure(call_, "no wait for the check of the password");
    call_.passwords.withdraw(*check_);
  }
  bool isBusy() const override { return served_ && served_->isBusy(); }

 private:
  bool isAdmitted() {
    if (served_) return true;
    const Verdict verdict = call_.passwords.verdictOf(*check_);
    if (verdict == Verdict::Wrong) {
      is_logged_ = true;
      refuse(call_, credentials_);
    }
    if (verdict != Verdict::Right) return false;
    call_.channel.proven_user = credentials_.user;
    served_ = serve_(call_);
    if (is_abandoned_) served_->abandon();
    return true;
  }

  const HttpCall call_;
  const Handler serve_;
  const Credentials credentials_;
  const std::shared_ptr<PasswordChecker::Check> check_;
  std::unique_ptr<Exchange> served_;
  bool is_abandoned_ = false;
  bool is_logged_ = false;
};
}  // namespace

std::unique_ptr<Exchange> serveUser(HttpCall call, Handler serve) {
  call.configuration = call.shared.configuration();
  const ServerSettings& settings = call.configuration->server;
  refuseOtherOrigins(call.head, settings);
  Credentials credentials = credentialsOf(call.head);
  call.user = call.configuration->findUser(credentials.user);
  const Login* login =
      call.user && mayComeFrom(*call.user->login, call.channel.peerAddress()) ? call.user->login.get() : nullptr;
  if (login && !login->password && credentials.password.empty()) {
    refuseDisguisedPages(call.head, settings);
    return serve(call);
  }
  if (credentials.password.empty() || credentials.password.size() > PasswordHash::kMaxPasswordBytes) {
    refuse(call, credentials);
  }
  std::optional<PasswordHash> hash = login ? login->password : std::nullopt;
  if (hash && call.passwords.isKnownRight(*hash, credentials.password) && !mustQueue(call, *hash)) {
    call.channel.proven_user = credentials.user;
    return serve(call);
  }
  const bool needs_decoy = !hash || !hash->isSlow();
  if (needs_decoy) hash = decoyFor(*call.configuration);
  if (!hash) refuse(call, credentials);
  return std::make_unique<AwaitedLogin>(std::move(call), serve, std::move(credentials), *hash, needs_decoy);
}
}  // namespace stoa
