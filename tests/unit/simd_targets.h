// Runs a kernel's test on every instruction set that this machine has.
#pragma once
#include <hwy/targets.h>
#include "tests/unit/catch.h"

namespace stoa::test {
template <class Test>
void forEachSimdTarget(const Test& test) {
  struct RestoreTargets {
    ~RestoreTargets() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
}
}  // namespace stoa::test
