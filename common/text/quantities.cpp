// Divides a number by its base until it is small or the units run out.
#include "common/text/quantities.h"

#include <fmt/core.h>
#include <cmath>
#include <initializer_list>

namespace stoa {
namespace {
std::string inUnits(double value, int digits, double base, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; unit + 1 != units.end() && std::abs(value) >= base; ++unit) value /= base;
  // A tie goes away from zero, as in ClickHouse, and not to the even digit.
  if (std::fmod(std::ldexp(std::abs(value), digits + 1), 2) == 1) value = std::nextafter(value, 2 * value);
  return fmt::format("{:.{}f}{}", std::isnan(value) ? NAN : value, digits, *unit);
}
}  // namespace

std::string readableQuantity(double value, int digits) {
  return inUnits(value, digits, 1000,
                 {"", " thousand", " million", " billion", " trillion", " quadrillion", " quintillion", " sextillion",
                  " septillion", " octillion", " nonillion", " decillion"});
}

std::string readableSize(double bytes, int digits) {
  return inUnits(bytes, digits, 1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", " ZiB", " YiB"});
}

std::string readableDecimalSize(double bytes, int digits) {
  return inUnits(bytes, digits, 1000, {" B", " KB", " MB", " GB", " TB", " PB", " EB", " ZB", " YB"});
}
}  // namespace stoa
