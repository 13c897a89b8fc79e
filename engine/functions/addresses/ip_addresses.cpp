// IP addresses as text, as numbers or bytes, and in subnets.
#include "common/text/address_text.h"
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "common/text/scalar_writing.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
bool isSmallUnsigned(const DataType& type, size_t max_bytes) {
  return type.isInteger() && !type.isSignedInteger() && widthOf(type.physical()) <= max_bytes;
}

/// Make the first argument an address.
void expectIPv4(Call& call, std::string_view takes) {
  call.expectTypes(call.type(0).id() == TypeId::IPv4 || isSmallUnsigned(call.type(0), 4), takes);
  if (call.type(0).isInteger()) call.convert(0, TypeId::UInt32);
  call.convert(0, TypeId::IPv4);
}

void expectIPv6(Call& call, std::string_view takes) {
  call.expectTypes(call.type(0).id() == TypeId::IPv6 || call.type(0) == DataType::fixedString(16), takes);
  call.convert(0, TypeId::IPv6);
}

ExpressionPtr bindIPv4ToString(Call& call) {
  call.expectCount(1);
  expectIPv4(call, "an IPv4 or a UInt32");
  return call.make("toString", call.arguments());
}

ExpressionPtr bindIPv6ToString(Call& call) {
  call.expectCount(1);
  expectIPv6(call, "an IPv6 or a FixedString(16)");
  return call.make("toString", call.arguments());
}

BoundFunction bindClassC(Call& call) {
  call.expectCount(1);
  expectIPv4(call, "an IPv4 or a UInt32");
  return {TypeId::String, kernelOf([](UInt32 address, std::string& out) {
            out = fmt::format("{}.{}.{}.xxx", address >> 24, address >> 16 & 0xFF, address >> 8 & 0xFF);
          })};
}

/// Makes the call give an IPv6 `address` as its bytes, in network order.
BoundFunction asBytes(Call& call, const ExpressionPtr& address) {
  call.arguments() = {address};
  return {DataType::fixedString(16), kernelOf([](UInt128 bits, std::string& out) {
            for (int shift = 120; shift >= 0; shift -= 8) out += static_cast<char>(bits >> shift);
          })};
}

/// The conversion `parser`, with its address given as a number or as bytes.
FunctionBinder parsingWith(const std::string& parser) {
  return [parser](Call& call) -> Binding {
    call.expectCount(1);
    call.expectTypes(call.type(0).isString(), "a String");
    const ExpressionPtr address = call.make(parser, call.arguments());
    if (address->type.id() == TypeId::IPv6) return asBytes(call, address);
    return call.make("toUInt32", {address});
  };
}

Binding bindIPv4ToIPv6(Call& call) {
  call.expectCount(1);
  const bool is_number = call.type(0).isInteger();
  expectIPv4(call, "an IPv4 or a UInt32");
  const ExpressionPtr mapped = call.make("toIPv6", call.arguments());
  return is_number ? Binding(asBytes(call, mapped)) : mapped;
}

/// The bits of an address that lie beyond a prefix.
template <class Address>
Address hostBits(size_t prefix) {
  return prefix >= 8 * sizeof(Address) ? 0 : ~Address{0} >> prefix;
}

template <class Address>
Vector subnetBounds(Vectors arguments, size_t rows) {
  const auto first = [](Address address, UInt8 prefix) -> Address { return address & ~hostBits<Address>(prefix); };
  const auto last = [](Address address, UInt8 prefix) -> Address { return address | hostBits<Address>(prefix); };
  return Vector::structure({mapRows(arguments, rows, first), mapRows(arguments, rows, last)}, rows);
}

FunctionBinder subnetRange(void (*expect_address)(Call&, std::string_view), const Kernel& kernel) {
  return [=](Call& call) -> BoundFunction {
    constexpr std::string_view kTakes = "an address and the length of a prefix, as a UInt8";
    call.expectCount(2);
    expect_address(call, kTakes);
    call.expectTypes(isSmallUnsigned(call.type(1), 1), kTakes);
    return {DataType::tuple({call.type(0), call.type(0)}), kernel};
  };
}

BoundFunction bindCutIPv6(Call& call) {
  constexpr std::string_view kTakes = "an IPv6, and how many of its 16 bytes to clear: for IPv6, and for mapped IPv4";
  call.expectCount(3);
  expectIPv6(call, kTakes);
  for (const size_t i : {1, 2})
    call.expectTypes(isSmallUnsigned(call.type(i), 1) && call.constantInteger(i) <= 16, kTakes);
  return {TypeId::String, kernelOf([](UInt128 address, UInt8 v6_bytes, UInt8 v4_bytes, std::string& out) {
            const bool is_mapped = address >> 32 == kMappedIPv4 >> 32;
            char text[kMaxScalarBytes];
            out.append(text,
                       writeIPv6(address & ~hostBits<UInt128>(128 - 8 * (is_mapped ? v4_bytes : v6_bytes)), text));
          })};
}

/// An address of either version, in the high bits.
struct AnyAddress {
  UInt128 bits;
  size_t width;
};

AnyAddress widen(UInt32 address) { return {UInt128{address} << 96, 32}; }
AnyAddress widen(UInt128 address) { return {address, 128}; }

AnyAddress widen(std::string_view text) {
  if (UInt32 address = 0; parseIPv4(text, address)) return widen(address);
  if (UInt128 address = 0; parseIPv6(text, address)) return widen(address);
  throw Error(ErrorCode::CANNOT_PARSE_TEXT, "{} is neither an IPv4 nor an IPv6 address", quoteExcerpt(text));
}

struct Subnet {
  explicit Subnet(std::string_view text) : start(widen(text.substr(0, text.find('/')))) {
    const size_t slash = text.find('/');
    if (slash != std::string_view::npos && parseDigits(text.substr(slash + 1), prefix) && prefix <= start.width) return;
    throw Error(ErrorCode::CANNOT_PARSE_TEXT, "The subnet {} must end in / and a prefix of up to {} bits",
                quoteExcerpt(text), start.width);
  }
  bool contains(AnyAddress address) const {
    return address.width == start.width && (address.bits ^ start.bits) <= hostBits<UInt128>(prefix);
  }

  AnyAddress start;
  UInt64 prefix = 0;
};

template <class Address>
Vector inSubnets(Vectors arguments, size_t rows) {
  std::optional<Subnet> subnet;
  return mapRows(arguments, rows, [&](Address address, std::string_view text) -> UInt8 {
    if (!subnet || !arguments[1].isConstant()) subnet.emplace(text);
    return subnet->contains(widen(address));
  });
}

Binding bindInRange(Call& call) {
  call.expectCount(2);
  const TypeId given = call.type(0).id();
  call.expectTypes(
      (given == TypeId::String || given == TypeId::IPv4 || given == TypeId::IPv6) && call.type(1).isString(),
      "an address or its text, and a subnet such as '10.0.0.0/8'");
  if (call[0]->type.isNullable()) {  // NULL lies in no subnet.
    return call.make("and", {call.make("isNotNull", {call[0]}),
                             call.make(call.name(), {call.make("assumeNotNull", {call[0]}), call[1]})});
  }
  if (given == TypeId::String) return BoundFunction{TypeId::UInt8, inSubnets<std::string_view>, true};
  return BoundFunction{TypeId::UInt8, given == TypeId::IPv4 ? inSubnets<UInt32> : inSubnets<UInt128>, true};
}

void addParsers(FunctionRegistry& registry, const std::string& version, std::string_view result,
                std::string_view alias) {
  const std::string name = version + "StringToNum";
  registry.add(name, fmt::format("The text of an {} address as a {}.", version, result), parsingWith("to" + version))
      .alias(alias)
      .anyCase();
  registry.add(name + "OrNull", name + ", or NULL for other text.", parsingWith("to" + version + "OrNull"));
  registry.add(name + "OrDefault", name + ", or zero for other text.", parsingWith("to" + version + "OrZero"));
}

/// Such as 01, which casts accept.
bool hasPaddedOctet(std::string_view text) {
  for (size_t i = 0; i + 1 < text.size(); ++i) {
    if (text[i] == '0' && text[i + 1] != '.' && (i == 0 || text[i - 1] == '.')) return true;
  }
  return false;
}
}  // namespace

void registerIpAddresses(FunctionRegistry& registry) {
  addParsers(registry, "IPv4", "UInt32", "INET_ATON");
  addParsers(registry, "IPv6", "FixedString(16)", "INET6_ATON");
  registry.add("IPv4NumToString", "The text of an IPv4 or a UInt32.", bindIPv4ToString).alias("INET_NTOA").anyCase();
  registry.add("IPv6NumToString", "The text of an IPv6 or a FixedString(16).", bindIPv6ToString)
      .alias("INET6_NTOA")
      .anyCase();
  registry.add("IPv4NumToStringClassC", "IPv4NumToString, with xxx for the last byte.", bindClassC);
  registry.add("IPv4ToIPv6", "An IPv4 address mapped into IPv6: ::ffff:1.2.3.4.", bindIPv4ToIPv6);
  registry.add("cutIPv6",
               "An IPv6 address's text with its last bytes cleared: so many, or so many if it is mapped IPv4.",
               bindCutIPv6);
  registry.add("IPv4CIDRToRange", "The first and last address of the subnet of an IPv4 and a prefix length.",
               subnetRange(expectIPv4, subnetBounds<UInt32>));
  registry.add("IPv6CIDRToRange", "The first and last address of the subnet of an IPv6 and a prefix length.",
               subnetRange(expectIPv6, subnetBounds<UInt128>));
  registry.add("isIPAddressInRange", "Whether an address lies in a subnet such as '10.0.0.0/8'.", bindInRange);
  registry.add("isIPv4String", "Whether a text is an IPv4 address.",
               vectorize([](std::string_view text) noexcept -> UInt8 {
                 UInt32 address = 0;
                 return parseIPv4(text, address) && !hasPaddedOctet(text);
               }));
  registry.add("isIPv6String", "Whether a text is an IPv6 address.",
               vectorize([](std::string_view text) noexcept -> UInt8 {
                 UInt128 address = 0;
                 return text.find(':') != std::string_view::npos && parseIPv6(text, address);
               }));
}
}  // namespace stoa
