#include "server/api/sessions.h"
#include "common/error.h"
#include "common/text/escaping.h"
#include "engine/access/user.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "metrics/gauges.h"

namespace stoa {
namespace {
using Clock = std::chrono::steady_clock;
constexpr size_t kMaxIdBytes = 1024;

void requireRoom(size_t sessions, size_t most, std::string_view limit) {
  if (sessions < most) return;
  throw Error(ErrorCode::TOO_MANY_SIMULTANEOUS_QUERIES,
              "There are {} sessions ({}). Close some, or lower session_timeout", sessions, limit);
}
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
  const UserPtr user = fresh.user();
  const LockGuard lock(mutex_);
  auto& [sessions, memory] = by_user_[user->name];
  const std::shared_ptr<MemoryBudget>& server_memory = fresh.shared().memory();
  if (!memory) {
    memory = std::make_shared<MemoryBudget>("max_server_memory_usage, of which a user's sessions get a sixteenth", 0,
                                            server_memory);
  }
  memory->setLimit(user->is_admin ? 0 : server_memory->effectiveLimit() / 16);
  auto found = sessions.find(use.id);
  if (found == sessions.end() || found->second->hasExpired(Clock::now())) {
    if (use.must_exist) throw Error(ErrorCode::SESSION_NOT_FOUND, "Session {} not found", quoteExcerpt(use.id));
    const bool is_new = found == sessions.end();
    if (is_new) requireRoom(count_, max_sessions, "max_sessions");
    if (is_new && !user->is_admin) {
      requireRoom(sessions.size(), std::max<size_t>(max_sessions / 10, 1), "a user's tenth of max_sessions");
    }
    found = sessions.insert_or_assign(use.id, std::make_shared<Session>(fresh)).first;
    found->second->context.chargeSettingsTo(memory);
    count_ += is_new;
  }
  std::shared_ptr<Context> context(std::make_shared<Lease>(found->second, use.timeout_seconds),
                                   &found->second->context);
  if (use.is_last) count_ -= sessions.erase(use.id);
  return context;
}

void Sessions::sweep() {
  const Clock::time_point now = Clock::now();
  const LockGuard lock(mutex_);
  for (auto& [user, sessions] : by_user_) {
    count_ -= std::erase_if(sessions.by_id, [&](const auto& entry) { return entry.second->hasExpired(now); });
  }
}
}  // namespace stoa
