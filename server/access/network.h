// A range of IP addresses. IPv4 lies in IPv6's block for it, so a mapped address is the same as a plain one.
#pragma once
#include <optional>
#include <string_view>
#include "common/types/physical_type.h"

namespace stoa {
class Network {
 public:
  /// An address, alone or followed by /BITS or /MASK. Nothing if it is malformed.
  static std::optional<Network> parse(std::string_view text);
  /// The one address of a socket, less the interface that a link-local one names.
  static std::optional<Network> ofSocket(std::string_view address);

  bool contains(const Network& other) const {
    return (other.mask_ & mask_) == mask_ && (other.address_ & mask_) == (address_ & mask_);
  }
  bool isLoopback() const;

 private:
  UInt128 address_ = 0;
  UInt128 mask_ = ~UInt128{0};
};
}  // namespace stoa
