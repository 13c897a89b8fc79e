#include "common/simd/instruction_set.h"
#include <hwy/targets.h>
#include "common/error.h"
#include "common/text/escaping.h"

namespace stoa {
void limitInstructionSet(std::string_view name) {
  if (name.empty()) return;
  if (name != "avx2" && name != "baseline") {
    throw Error(ErrorCode::BAD_ARGUMENTS, "max_instruction_set is avx2, baseline or empty, not {}", quoteExcerpt(name));
  }
  // The better a target, the lower its bit.
  hwy::DisableTargets((name == "avx2" ? HWY_AVX2 : HWY_STATIC_TARGET) - 1);
}
}  // namespace stoa
