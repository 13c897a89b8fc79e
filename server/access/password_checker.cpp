#include "server/access/password_checker.h"
#include <pthread.h>
#include "metrics/profile_events.h"
#include "server/config/log.h"

namespace stoa {
/// All that can change in it is behind the checker's mutex.
struct PasswordChecker::Check {
  Attempt attempt;
  Verdict verdict = Verdict::Waiting;
  /// Only while it is waiting.
  ChecksByName::iterator place;
};

namespace {
constexpr std::chrono::seconds kTimeToForgiveOne{1};
constexpr std::chrono::minutes kTimeToForgiveAll{5};
constexpr int kWithdrawalsAllowed = 20;

/// The first entry whose key follows `last`, going round. That key becomes `last`.
template <class Map>
auto& nextInTurn(Map& map, std::string& last) {
  auto next = map.upper_bound(last);
  if (next == map.end()) next = map.begin();
  last = next->first;
  return next->second;
}
}  // namespace

PasswordChecker::PasswordChecker(size_t threads) {
  while (threads_.size() < threads) threads_.emplace_back([this] { work(); });
}

PasswordChecker::~PasswordChecker() {
  {
    const LockGuard lock(mutex_);
    stopping_ = true;
    changed_.notifyAll();
  }
  for (std::thread& thread : threads_) thread.join();
}

bool PasswordChecker::isSuspect(const std::string& address, const std::string& name) const {
  const LockGuard lock(mutex_);
  const auto debt = forgiven_at_.find({address, name});
  return debt != forgiven_at_.end() && debt->second > Clock::now() + kWithdrawalsAllowed * kTimeToForgiveOne;
}

bool PasswordChecker::isKnownRight(const PasswordHash& hash, std::string_view password) const {
  if (!hash.isSlow()) return hash.matches(password);
  const PasswordHash::Digest sealed = hash.seal(key_, password);
  const LockGuard lock(mutex_);
  return right_.contains(sealed);
}

std::shared_ptr<PasswordChecker::Check> PasswordChecker::submit(Attempt attempt) {
  auto check = std::make_shared<Check>(Check{std::move(attempt)});
  const LockGuard lock(mutex_);
  check->place = by_address_[check->attempt.address].checks.emplace(check->attempt.name, check);
  changed_.notifyOne();
  return check;
}

PasswordChecker::Verdict PasswordChecker::verdictOf(const Check& check) const {
  const LockGuard lock(mutex_);
  return check.verdict;
}

void PasswordChecker::withdraw(Check& check) {
  const LockGuard lock(mutex_);
  if (check.verdict == Verdict::Waiting) {
    if (!check.attempt.is_hopeless) {
      const Clock::time_point now = Clock::now();
      Clock::time_point& forgiven_at = forgiven_at_[{check.attempt.address, check.attempt.name}];
      forgiven_at = std::clamp(forgiven_at, now, now + kTimeToForgiveAll) + kTimeToForgiveOne;
    }
    unqueue(check);
  }
  check.verdict = Verdict::Wrong;
}

void PasswordChecker::work() {
  pthread_setname_np(pthread_self(), "stoa-password");
  while (const std::shared_ptr<Check> check = takeNext()) {
    const bool is_right = isRight(check->attempt);
    const LockGuard lock(mutex_);
    if (check->verdict != Verdict::Hashing) continue;
    check->verdict = is_right ? Verdict::Right : Verdict::Wrong;
    check->attempt.wake();  // Under the lock, so that none comes after withdraw().
  }
}

std::shared_ptr<PasswordChecker::Check> PasswordChecker::takeNext() {
  const LockGuard lock(mutex_);
  while (!stopping_ && by_address_.empty()) changed_.wait(mutex_);
  if (stopping_) return nullptr;
  std::erase_if(forgiven_at_, [now = Clock::now()](const auto& debt) { return debt.second < now; });
  Queue& queue = nextInTurn(by_address_, last_address_);
  std::shared_ptr<Check> check = nextInTurn(queue.checks, queue.last_name);
  unqueue(*check);
  check->verdict = Verdict::Hashing;
  return check;
}

void PasswordChecker::unqueue(Check& check) {
  const auto queue = by_address_.find(check.attempt.address);
  queue->second.checks.erase(check.place);
  if (queue->second.checks.empty()) by_address_.erase(queue);
}

bool PasswordChecker::isRight(const Attempt& attempt) {
  try {
    // Connections that open together all bring the same password, and the first has paid for the rest.
    if (isKnownRight(attempt.hash, attempt.password)) return true;
    countEvent(ProfileEvent::PasswordHashes);
    if (!attempt.hash.matches(attempt.password)) return false;
    const PasswordHash::Digest sealed = attempt.hash.seal(key_, attempt.password);
    const LockGuard lock(mutex_);
    right_.insert(sealed);
    return true;
  } catch (const std::exception& error) {
    writeLog(LogLevel::Error, error.what());
    return false;
  }
}
}  // namespace stoa
