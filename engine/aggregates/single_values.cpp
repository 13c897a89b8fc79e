// Functions that keep one of their values: the least, the greatest, the first, the last, or the one beside an extreme.
#include <algorithm>
#include <array>
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/kernel.h"
#include "engine/aggregates/value_bytes.h"

namespace stoa {
namespace {
/// A value or none, which reads as the type's default.
template <class T>
struct [[gnu::packed, gnu::aligned(8)]] Held {
  T value;
  bool present;

  bool has() const { return present; }
  T get() const { return value; }
  void set(T replacement, Arena& /*arena*/) { *this = {replacement, true}; }
};

/// The bytes are in the arena, and are overwritten by any later value that fits.
template <>
struct Held<std::string_view> {
  char* bytes;
  UInt32 size;
  UInt32 capacity;

  bool has() const { return bytes != nullptr; }
  std::string_view get() const { return {bytes, size}; }
  void set(std::string_view text, Arena& arena) {
    if (text.size() > capacity || !has()) {
      if (text.size() > INT32_MAX)
        throw Error(ErrorCode::TOO_LARGE_STRING_SIZE, "Cannot aggregate a string over 2 GiB");
      capacity = std::max<UInt32>(text.size(), std::min<UInt32>(capacity, INT32_MAX) * 2);
      bytes = arena.allocate(capacity);
    }
    size = text.copy(bytes, text.size());
  }
};

template <class T>
bool isNaN(T value) {
  if constexpr (std::is_floating_point_v<T>) return __builtin_isnan(value);
  return false;
}

// Each rule says whether a new value replaces the held one. Besides, anything replaces NaN, so NaN wins only among
// NaNs.
struct Least {
  static bool replaces(auto value, auto held) { return value < held; }
};
struct Greatest {
  static bool replaces(auto value, auto held) { return value > held; }
};
struct First {
  static bool replaces(auto /*value*/, auto /*held*/) { return false; }
};
struct Last {
  static bool replaces(auto /*value*/, auto /*held*/) { return true; }
};

template <class T, class Rule>
struct Keep {
  Held<T> held;

  void add(T value, Arena& arena) {
    if constexpr (std::is_integral_v<T>) {
      // In small groups, whether a value wins cannot be predicted.
      const T kept = Rule::replaces(value, held.get()) ? value : held.get();
      held.set(__builtin_unpredictable(held.has()) ? kept : value, arena);
    } else if (!held.has() || Rule::replaces(value, held.get()) || isNaN(held.get())) {
      held.set(value, arena);
    }
  }
  void addAll(std::span<const T> values, Arena& arena) {
    while (values.size() > 1 && isNaN(values[0])) values = values.subspan(1);
    // The compiler vectorises a fold of integers, but one of floats only if it is given independent lanes.
    constexpr size_t kLanes = std::is_floating_point_v<T> ? 8 : 1;
    std::array<T, kLanes> best;
    best.fill(values[0]);
    size_t row = 0;
    for (; row + kLanes <= values.size(); row += kLanes) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        best[lane] = Rule::replaces(values[row + lane], best[lane]) ? values[row + lane] : best[lane];
      }
    }
    for (const T value : best) add(value, arena);
    for (const T value : values.subspan(row)) add(value, arena);
  }
  void merge(const Keep& other, Arena& arena) {
    if (other.held.has()) add(other.held.get(), arena);
  }
  T result() const { return held.get(); }
};

/// Reads dictionaries in place, and does not offer a group the entry that it was offered last: that could not change
/// a minimum or maximum.
template <class Rule>
class ExtremeString final : public KernelAggregate<Keep<std::string_view, Rule>, std::string_view> {
  using Kernel = Keep<std::string_view, Rule>;
  using Flat = KernelAggregate<Kernel, std::string_view>;

 public:
  void update(States states, Rows groups, std::span<const Vector> arguments, Arena& arena) const override {
    if (!repeatsEntries(arguments[0])) return Flat::update(states, groups, arguments, arena);
    addEntries(states, arguments[0], arena, [&](size_t row) { return groups[row]; });
  }
  void updateOne(char* state, size_t rows, std::span<const Vector> arguments, Arena& arena) const override {
    if (!repeatsEntries(arguments[0])) return Flat::updateOne(state, rows, arguments, arena);
    addEntries({state, 0}, arguments[0], arena, [](size_t /*row*/) { return UInt32{0}; });
  }

 private:
  /// Clearing a mark for each entry only pays if a fair share of them have rows.
  static bool repeatsEntries(const Vector& strings) {
    return strings.isDictionary() && strings.values().size() <= strings.size() * 8;
  }

  template <class GroupOf>
  static void addEntries(States states, const Vector& dictionary, Arena& arena, GroupOf group_of) {
    const UInt32* codes = dictionary.codes();
    const auto* entries = dictionary.values().data<std::string_view>();
    Buffer<UInt32> offered_to(dictionary.values().size(), UINT32_MAX);
    Selection offers(dictionary.size());
    size_t count = 0;
    for (UInt32 row = 0; row < offers.size(); ++row) {
      offers[count] = row;
      count += std::exchange(offered_to[codes[row]], group_of(row)) != group_of(row);
    }
    // Both strings of a comparison lie anywhere in memory, and are found through pointers that do too.
    constexpr size_t kAhead = 8;
    for (size_t i = 0; i < count; ++i) {
      if (i + 2 * kAhead < count) {
        __builtin_prefetch(&states.at<Kernel>(group_of(offers[i + 2 * kAhead])));
        __builtin_prefetch(states.at<Kernel>(group_of(offers[i + kAhead])).held.bytes);
        __builtin_prefetch(entries[codes[offers[i + kAhead]]].data());
      }
      states.at<Kernel>(group_of(offers[i])).add(entries[codes[offers[i]]], arena);
    }
  }
};

/// Runs a function of strings over the bytes of other values.
TypedAggregate throughValueBytes(AggregatePtr of_strings, const DataType& type) {
  const auto decode = [type](const Vector& strings) { return fromValueBytes(strings, type); };
  return {convertResult(convertArguments(std::move(of_strings), toValueBytes), decode), type};
}

template <class Rule>
TypedAggregate bindExtreme(const AggregateCall& call) {
  const DataType& type = call.arguments[0];
  if (isNested(type.physical())) return throughValueBytes(std::make_shared<ExtremeString<Rule>>(), type);
  if (type.physical() == PhysicalType::String) return {std::make_shared<ExtremeString<Rule>>(), type};
  return {dispatchFixedWidth(type.physical(), []<class T> { return fromKernel<Keep<T, Rule>, T>(); }), type};
}

/// For rules that do not look at the values, so that one kernel serves all the numbers of a width.
template <class Rule>
TypedAggregate bindByPosition(const AggregateCall& call) {
  const DataType& type = call.arguments[0];
  if (!isFixedWidth(type.physical())) {
    AggregatePtr of_strings = fromKernel<Keep<std::string_view, Rule>, std::string_view>();
    return isNested(type.physical()) ? throughValueBytes(std::move(of_strings), type)
                                     : TypedAggregate{of_strings, type};
  }
  AggregatePtr of_bits =
      dispatchAnyWidth(widthOf(type.physical()), []<class T> { return fromKernel<Keep<T, Rule>, T>(); });
  const auto retype = [physical = type.physical()](const Vector& bits) { return bits.reinterpret(physical); };
  return {convertResult(std::move(of_bits), retype), type};
}

template <class Rule>
TypedAggregate bindRespectingNulls(const AggregateCall& call) {
  if (!call.arguments[0].isNullable()) return bindByPosition<Rule>(call);
  return throughValueBytes(fromKernel<Keep<std::string_view, Rule>, std::string_view>(), call.arguments[0]);
}

template <class Key, class Rule>
struct KeepBeside {
  Held<Key> key;
  Held<std::string_view> value_bytes;

  /// Takes the key if it is the best so far. The caller then has to set the value.
  bool offer(Key candidate, Arena& arena) {
    const bool better = !key.has() || Rule::replaces(candidate, key.get()) || (isNaN(key.get()) && !isNaN(candidate));
    if (better) key.set(candidate, arena);
    return better;
  }
  void merge(const KeepBeside& other, Arena& arena) {
    if (other.key.has() && offer(other.key.get(), arena)) value_bytes.set(other.value_bytes.get(), arena);
  }
  std::string_view result() const { return value_bytes.get(); }
};

/// Keys are compared in their own type. Only the value of a row that takes the lead is encoded.
template <class Key, class Rule>
class ArgExtreme final : public KernelStates<KeepBeside<Key, Rule>> {
 public:
  void update(States states, Rows groups, std::span<const Vector> arguments, Arena& arena) const override {
    const Vector keys = isNested(arguments[1].type()) ? toValueBytes(arguments[1]) : flatten(arguments[1]);
    std::string bytes;
    for (size_t row = 0; row < groups.size(); ++row) {
      auto& state = states.at<KeepBeside<Key, Rule>>(groups[row]);
      if (!state.offer(keys.data<Key>()[row], arena)) continue;
      bytes.clear();
      appendValueBytes(arguments[0], row, bytes);
      state.value_bytes.set(bytes, arena);
    }
  }
  void updateOne(char* state, size_t rows, std::span<const Vector> arguments, Arena& arena) const override {
    update({state, 0}, Selection(rows, 0), arguments, arena);
  }
};

template <class Rule>
TypedAggregate bindArgExtreme(const AggregateCall& call) {
  const PhysicalType key = call.arguments[1].physical();
  const auto make = []<class Key>() -> AggregatePtr { return std::make_shared<ArgExtreme<Key, Rule>>(); };
  AggregatePtr function =
      isFixedWidth(key) ? dispatchFixedWidth(key, make) : make.template operator()<std::string_view>();
  const auto decode = [type = call.arguments[0]](const Vector& strings) { return fromValueBytes(strings, type); };
  return {convertResult(std::move(function), decode), call.arguments[0]};
}

template <class Rule>
TypedAggregate bindArgAndExtreme(const AggregateCall& call) {
  TypedAggregate extreme = bindPlain(std::is_same_v<Rule, Least> ? "min" : "max", {call.arguments[1]});
  extreme.function = pickArguments(extreme.function, {1});
  return sideBySide(std::array{bindArgExtreme<Rule>(call), extreme});
}
}  // namespace

void registerSingleValues(AggregateRegistry& registry) {
  const auto add_extreme = [&](const char* name, const char* help, auto* bind) {
    registry.add({.name = name, .help = help, .bind = bind, .case_insensitive = true, .ignores_duplicates = true});
  };
  add_extreme("min", "The least value. NaN only if there is nothing else.", bindExtreme<Least>);
  add_extreme("max", "The greatest value. NaN only if there is nothing else.", bindExtreme<Greatest>);

  registry.add({.name = "any",
                .help = "The first value met, which is the first of a sorted subquery.",
                .bind = bindByPosition<First>,
                .order_sensitive = true,
                .ignores_duplicates = true});
  registry.add({.name = "anyLast",
                .help = "The last value met, which is the last of a sorted subquery.",
                .bind = bindByPosition<Last>,
                .order_sensitive = true});
  registry.addAlias("any_value", "any", true);
  registry.addAlias("first_value", "any", true);
  registry.addAlias("last_value", "anyLast", true);
  registry.addAlias("arbitrary", "any", true);
  registry.addAlias("bool_and", "min", true);
  registry.addAlias("bool_or", "max", true);

  const auto add_respecting = [&](const char* name, const char* help, auto* bind,
                                  std::initializer_list<const char*> aliases) {
    registry.add({.name = name, .help = help, .bind = bind, .order_sensitive = true, .sees_nulls = true});
    for (const char* alias : aliases) registry.addAlias(alias, name, true);
  };
  add_respecting("any_respect_nulls", "The first value met, even if it is NULL: any(x) RESPECT NULLS.",
                 bindRespectingNulls<First>,
                 {"anyRespectNulls", "anyValueRespectNulls", "firstValueRespectNulls", "any_value_respect_nulls",
                  "first_value_respect_nulls"});
  add_respecting("anyLast_respect_nulls", "The last value met, even if it is NULL: anyLast(x) RESPECT NULLS.",
                 bindRespectingNulls<Last>,
                 {"anyLastRespectNulls", "lastValueRespectNulls", "last_value_respect_nulls"});

  const auto add_beside = [&](const char* name, const char* help, auto* bind) {
    registry.add(
        {.name = name, .help = help, .bind = bind, .min_arguments = 2, .max_arguments = 2, .order_sensitive = true});
  };
  add_beside("argMin", "The first argument in a row where the second is least.", bindArgExtreme<Least>);
  add_beside("argMax", "The first argument in a row where the second is greatest.", bindArgExtreme<Greatest>);
  add_beside("argAndMin", "A tuple of argMin and the least second argument.", bindArgAndExtreme<Least>);
  add_beside("argAndMax", "A tuple of argMax and the greatest second argument.", bindArgAndExtreme<Greatest>);
  registry.addAlias("min_by", "argMin", true);
  registry.addAlias("max_by", "argMax", true);
}
}  // namespace stoa
