// What counts as a number in arithmetic.
#pragma once
#include "engine/functions/function.h"

namespace stoa {
inline void readAddressesAsNumbers(Call& call) {
  for (size_t i = 0; i < call.size(); ++i) {
    if (call.type(i).id() == TypeId::IPv4) call.convert(i, TypeId::UInt32);
  }
}
}  // namespace stoa
