// Which of the CPU's vector instructions the kernels may use.
#pragma once
#include <string_view>

namespace stoa {
/// For the whole process. `name` is "avx2", "baseline" for those that every supported CPU has,
/// or empty for all. Throws if it is none of these.
void limitInstructionSet(std::string_view name);
}  // namespace stoa
