// Fails each file operation of a random history in turn, and compares what is left with the model.
#include <algorithm>
#include "tests/unit/catch.h"
#include "tests/unit/storage/modelled_store.h"

namespace stoa {
namespace {
constexpr int kSeeds = 4;
constexpr int kChanges = 20;

/// Returns whether `action` succeeded. Our own broken invariants are no excuse.
bool attempt(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::LOGICAL_ERROR) throw;
    return false;
  }
}

enum class AfterFault : UInt8 { Stop, GoOn };

/// Opens a new store and changes it.
void runHistory(ModelledStore& subject, AfterFault after_fault) {
  if (!attempt([&] { subject.open(); })) return;
  for (int change = 0; change < kChanges; ++change) {
    attempt([&] { subject.changeAtRandom(); });
    subject.tidy();
    if (after_fault == AfterFault::Stop && subject.disk.failures() > 0) return;
  }
}

/// Takes what is found as the model from now on.
void requireRecovers(ModelledStore& subject) {
  subject.open();
  const Contents found = subject.read();
  if (std::find(subject.in_doubt.begin(), subject.in_doubt.end(), found) == subject.in_doubt.end()) {
    REQUIRE(found == subject.model);
  }
  subject.model = found;
  subject.in_doubt.clear();
}

void requireWorksAndLeavesNothingBehind(ModelledStore& subject) {
  for (int change = 0; change < 3; ++change) subject.changeAtRandom();
  subject.store->checkpoint();
  subject.tidy();
  REQUIRE(subject.disk.filesUnder("data/tables") == subject.expectedFiles());
  subject.kill();
  subject.disk.cutPower();
  requireRecovers(subject);
}

/// Calls `check` after a history in which `bad` operations failed, starting at each one in turn.
void forEachFault(size_t bad, AfterFault after_fault, const std::function<void(ModelledStore&)>& check) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    for (size_t step = 0;; ++step) {
      CAPTURE(seed, step, bad);
      ModelledStore subject(seed);
      subject.disk.failAfter(step, bad);
      runHistory(subject, after_fault);
      if (subject.disk.failures() == 0) break;
      check(subject);
    }
  }
}
}  // namespace

TEST_CASE("a power cut leaves each commit whole or absent, and whole once acknowledged") {
  forEachFault(SimulatedDisk::kForever, AfterFault::Stop, [](ModelledStore& subject) {
    subject.close();
    subject.disk.cutPower();
    requireRecovers(subject);
    requireWorksAndLeavesNothingBehind(subject);
  });
}

TEST_CASE("what a restart after a kill shows survives a later power cut") {
  const bool checkpoints = GENERATE(false, true);
  forEachFault(GENERATE(size_t{2}, SimulatedDisk::kForever), AfterFault::Stop, [&](ModelledStore& subject) {
    subject.kill();
    requireRecovers(subject);
    subject.tidy();
    if (checkpoints) subject.store->checkpoint();
    subject.kill();
    subject.disk.cutPower();
    requireRecovers(subject);
  });
}

TEST_CASE("a failed file operation leaves its commit absent and the store usable") {
  forEachFault(GENERATE(1, 2), AfterFault::GoOn, [](ModelledStore& subject) {
    subject.disk.heal();
    if (!subject.store) subject.open();
    REQUIRE(subject.read() == subject.model);
    subject.kill();
    subject.disk.cutPower();
    requireRecovers(subject);
    requireWorksAndLeavesNothingBehind(subject);
  });
}

TEST_CASE("a power cut during a start-up or a clean stop loses nothing") {
  for (int seed = 0; seed < kSeeds; ++seed) {
    for (size_t step = 0;; ++step) {
      CAPTURE(seed, step);
      ModelledStore subject(seed);
      runHistory(subject, AfterFault::GoOn);
      subject.kill();
      subject.disk.cutPower();
      const size_t failures = subject.disk.failures();
      subject.disk.failAfter(step, SimulatedDisk::kForever);
      attempt([&] { subject.open(); });
      subject.close();
      if (subject.disk.failures() == failures) break;
      subject.disk.cutPower();
      requireRecovers(subject);
    }
  }
}
}  // namespace stoa
