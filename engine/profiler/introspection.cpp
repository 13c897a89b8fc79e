#include "engine/profiler/introspection.h"
#include <unordered_map>
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/collections.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"
#include "metrics/symbols.h"

namespace stoa {
namespace {
/// Names each address once, as that is slow.
class FrameNames {
 public:
  const std::string& of(UInt64 address) {
    std::string& name = names_[address];
    if (name.empty()) name = demangle(std::string(symbolAt(address)));
    if (name.empty()) name = "[unknown]";
    return name;
  }

 private:
  std::unordered_map<UInt64, std::string> names_;
};

/// Turns each group's list of stacks into lines of `outermost;...;innermost count`.
Vector foldStacks(const Vector& groups) {
  const Vector& stacks = groups.children()[0];
  const UInt64* addresses = stacks.children()[0].data<UInt64>();
  FrameNames names;
  StringBuilder lines;
  Buffer<ListRef> results;
  for (const ListRef group : groups.span<ListRef>()) {
    std::map<std::string, UInt64> counts;
    MemoryCharge charge;
    for (const ListRef stack : stacks.span<ListRef>().subspan(group.offset, group.size)) {
      std::string line;
      for (size_t frame = stack.size; frame-- > 0;) {
        line.append(names.of(addresses[stack.offset + frame])).append(frame > 0 ? ";" : "");
        checkStringSize(line.size());
      }
      if (!line.empty() && counts[line]++ == 0) charge.resize(charge.bytes() + line.size());
    }
    results.append({static_cast<UInt32>(lines.size()), static_cast<UInt32>(counts.size())});
    for (const auto& [line, count] : counts) lines.append(line + " " + std::to_string(count));
  }
  return Vector::list(std::move(results), std::move(lines).finish());
}

TypedAggregate bindFlameGraph(const AggregateCall& call) {
  call.require(call.arguments[0] == DataType::array(TypeId::UInt64), 0, "an Array(UInt64) of addresses");
  return {convertResult(collectValues(call.arguments[0]), foldStacks), DataType::array(TypeId::String)};
}
}  // namespace

bool isIntrospectionFunction(std::string_view name) {
  return name == "addressToSymbol" || name == "demangle" || name.starts_with("flameGraph");
}

void registerIntrospection(FunctionRegistry& registry) {
  registry.add("addressToSymbol", "The mangled name of the function at an address of this process, or an empty string.",
               vectorize([](UInt64 address) { return symbolAt(address); }));
  registry.add("demangle", "A mangled C++ name as it is written in the source.",
               vectorize([](std::string_view symbol, std::string& name) { name = demangle(std::string(symbol)); }));
}

void registerFlameGraph(AggregateRegistry& registry) {
  registry.add({.name = "flameGraph",
                .help = "An array with a line for each different stack and its count, as flamegraph.pl reads them.",
                .bind = bindFlameGraph});
}
}  // namespace stoa
