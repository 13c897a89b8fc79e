#include "server/access/network.h"
#include <charconv>
#include "common/text/address_text.h"

namespace stoa {
std::optional<Network> Network::parse(std::string_view text) {
  const std::string_view address = text.substr(0, text.find('/'));
  Network network;
  if (!parseIPv6(address, network.address_)) return std::nullopt;
  if (address.size() == text.size()) return network;

  const std::string_view size = text.substr(address.size() + 1);
  const bool is_v4 = address.find(':') == std::string_view::npos;
  const unsigned width = is_v4 ? 32 : 128;
  unsigned bits = 0;
  if (const auto [end, failure] = std::from_chars(size.begin(), size.end(), bits);
      failure == std::errc() && end == size.end() && bits <= width) {
    network.mask_ = width - bits == 128 ? 0 : network.mask_ << (width - bits);
    return network;
  }
  if (is_v4 != (size.find(':') == std::string_view::npos) || !parseIPv6(size, network.mask_)) return std::nullopt;
  if (is_v4) network.mask_ |= ~UInt128{0} << 32;
  return network;
}

std::optional<Network> Network::ofSocket(std::string_view address) {
  return parse(address.substr(0, address.find('%')));
}

bool Network::isLoopback() const { return parse("127.0.0.0/8")->contains(*this) || parse("::1")->contains(*this); }
}  // namespace stoa
