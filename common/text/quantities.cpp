// Divides a number by its base until it is small or the units run out.
#include "common/text/quantities.h"

#include <fmt/core.h>
#include <cmath>
#include <initializer_list>

namespace stoa {
namespace {
std::string inUnits(double value, double base, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; unit + 1 != units.end() && std::abs(value) >= base; ++unit) value /= base;
  return fmt::format("{:.2f}{}", value, *unit);
}
}  // namespace

std::string readableQuantity(double value) {
  return inUnits(value, 1000,
                 {"", " thousand", " million", " billion", " trillion", " quadrillion", " quintillion", " sextillion",
                  " septillion", " octillion", " nonillion", " decillion"});
}

std::string readableSize(double bytes) {
  return inUnits(bytes, 1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", " ZiB", " YiB"});
}

std::string readableDecimalSize(double bytes) {
  return inUnits(bytes, 1000, {" B", " KB", " MB", " GB", " TB", " PB", " EB", " ZB", " YB"});
}
}  // namespace stoa
