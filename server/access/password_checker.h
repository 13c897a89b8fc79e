// Checks slow password hashes on threads of its own, and remembers the passwords that were right.
#pragma once
#include <chrono>
#include <map>
#include <set>
#include <thread>
#include <vector>
#include "common/scheduler/task_group.h"
#include "server/access/password_hash.h"

namespace stoa {
/// Thread-safe. Addresses take turns, and so do the names tried from one address: guesses at one password hardly delay
/// someone else's first login. A hash takes memory only while a thread computes it.
class PasswordChecker {
 public:
  struct Attempt {
    std::string address;
    std::string name;
    std::string password;
    PasswordHash hash;
    bool is_hopeless;  ///< The hash is a decoy, and the name may be any text.
    /// Called when there is a verdict, unless the check has been withdrawn.
    Waker wake;
  };
  enum class Verdict : uint8_t { Waiting, Hashing, Right, Wrong };
  struct Check;

  explicit PasswordChecker(size_t threads);
  ~PasswordChecker();

  /// Quick. False also for a right password that has not been through submit() yet.
  bool isKnownRight(const PasswordHash& hash, std::string_view password) const STOA_EXCLUDES(mutex_);
  /// Whether many checks of this name from this address were withdrawn of late. Then a right password must wait for its
  /// turn too, or a guesser need only see which answer comes at once.
  bool isSuspect(const std::string& address, const std::string& name) const STOA_EXCLUDES(mutex_);
  std::shared_ptr<Check> submit(Attempt attempt) STOA_EXCLUDES(mutex_);
  Verdict verdictOf(const Check& check) const STOA_EXCLUDES(mutex_);
  /// For when nobody waits for the verdict any more.
  void withdraw(Check& check) STOA_EXCLUDES(mutex_);

 private:
  using Clock = std::chrono::steady_clock;
  using ChecksByName = std::multimap<std::string, std::shared_ptr<Check>>;
  struct Queue {
    ChecksByName checks;
    std::string last_name;
  };

  void work() STOA_EXCLUDES(mutex_);
  /// Null when it is time to stop.
  std::shared_ptr<Check> takeNext() STOA_EXCLUDES(mutex_);
  void unqueue(Check& check) STOA_REQUIRES(mutex_);
  bool isRight(const Attempt& attempt) STOA_EXCLUDES(mutex_);

  const PasswordHash::Digest key_ = PasswordHash::randomDigest();
  mutable Mutex mutex_;
  Condition changed_;
  /// Only right passwords come in, so there is one for each hash that has been configured and used.
  std::set<PasswordHash::Digest> right_ STOA_GUARDED_BY(mutex_);
  std::map<std::string, Queue> by_address_ STOA_GUARDED_BY(mutex_);
  /// By address and name: when the checks that were withdrawn unhashed will all have been forgiven.
  std::map<std::pair<std::string, std::string>, Clock::time_point> forgiven_at_ STOA_GUARDED_BY(mutex_);
  std::string last_address_ STOA_GUARDED_BY(mutex_);
  bool stopping_ STOA_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};
}  // namespace stoa
