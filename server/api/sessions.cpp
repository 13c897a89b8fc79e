#include "server/api/sessions.h"
#include "common/error.h"
#include "common/text/escaping.h"
#include "engine/access/user.h"
#include "engine/context/context.h"
#include "metrics/gauges.h"

namespace stoa {
namespace {
using Clock = std::chrono::steady_clock;
constexpr size_t kMaxIdBytes = 1024;
}  // namespace

struct Sessions::Session {
  explicit Session(const Context& fresh) : context(fresh) {}
  bool hasExpired(Clock::time_point now) const { return users == 0 && expires_at.load() <= now; }

  Context context;
  std::atomic<size_t> users = 0;
  std::atomic<Clock::time_point> expires_at{};
  const GaugeIncrement counted{Gauge::NamedSessions};
};

class Sessions::Lease {
 public:
  Lease(std::shared_ptr<Session> session, double timeout_seconds)
      : session_(std::move(session)),
        timeout_(std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(timeout_seconds))) {
    ++session_->users;
  }
  ~Lease() {
    session_->expires_at = Clock::now() + timeout_;
    --session_->users;
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

 private:
  const std::shared_ptr<Session> session_;
  const Clock::duration timeout_;
};

std::shared_ptr<Context> Sessions::open(const Use& use, const Context& fresh, size_t max_sessions) {
  if (use.id.size() > kMaxIdBytes)
    throw Error(ErrorCode::BAD_ARGUMENTS, "session_id is longer than {} bytes", kMaxIdBytes);
  const std::string key = fresh.user()->name + '\0' + use.id;  // No name has that byte.
  const LockGuard lock(mutex_);
  auto found = sessions_.find(key);
  if (found == sessions_.end() || found->second->hasExpired(Clock::now())) {
    if (use.must_exist) throw Error(ErrorCode::SESSION_NOT_FOUND, "Session {} not found", quoteExcerpt(use.id));
    if (found == sessions_.end() && sessions_.size() >= max_sessions) {
      throw Error(ErrorCode::TOO_MANY_SIMULTANEOUS_QUERIES,
                  "There are {} sessions (max_sessions). Close some, or lower session_timeout", sessions_.size());
    }
    found = sessions_.insert_or_assign(key, std::make_shared<Session>(fresh)).first;
  }
  std::shared_ptr<Context> context(std::make_shared<Lease>(found->second, use.timeout_seconds),
                                   &found->second->context);
  if (use.is_last) sessions_.erase(found);
  return context;
}

void Sessions::sweep() {
  const Clock::time_point now = Clock::now();
  const LockGuard lock(mutex_);
  std::erase_if(sessions_, [&](const auto& entry) { return entry.second->hasExpired(now); });
}
}  // namespace stoa
