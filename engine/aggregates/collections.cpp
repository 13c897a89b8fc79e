// Functions whose result is an array of the group's values.
#include "engine/aggregates/collections.h"
#include <algorithm>
#include "common/types/value.h"
#include "common/vectors/sorting.h"
#include "common/vectors/string_builder.h"
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/value_bytes.h"

namespace stoa {
namespace {
/// A sequence in the arena. It grows by chunks, each as large as all before it up to a cap, so nothing is ever moved.
template <class T>
class Chain {
 public:
  UInt64 size() const { return size_; }

  void append(T value, Arena& arena) {
    if (last_ == nullptr || last_->used == last_->capacity) addChunk(arena);
    if constexpr (std::is_same_v<T, std::string_view>) value = arena.copy(value);
    last_->values()[last_->used++] = value;
    ++size_;
  }

  template <class Visitor>
  void forEach(Visitor visit) const {
    for (Chunk* chunk = first_; chunk != nullptr; chunk = chunk->next) {
      for (const T value : std::span(chunk->values(), chunk->used)) visit(value);
    }
  }

 private:
  struct Chunk {
    Chunk* next;
    UInt32 used;
    UInt32 capacity;

    T* values() { return reinterpret_cast<T*>(this + 1); }
  };

  void addChunk(Arena& arena) {
    const auto capacity = static_cast<UInt32>(std::clamp<UInt64>(size_, 2, 8192));
    auto* chunk = new (arena.allocateAligned(sizeof(Chunk) + capacity * sizeof(T))) Chunk{nullptr, 0, capacity};
    (last_ != nullptr ? last_->next : first_) = chunk;
    last_ = chunk;
  }

  Chunk* first_;
  Chunk* last_;
  UInt64 size_;
};

/// `T` is string_view, or the unsigned integer as wide as the numbers.
template <class T>
class Collect final : public AggregateFunction {
 public:
  Collect(PhysicalType type, UInt64 limit) : type_(type), limit_(limit) {}

  size_t stateBytes() const override { return sizeof(Chain<T>); }

  void update(States states, Rows groups, std::span<const Vector> arguments, Arena& arena) const override {
    const Vector values = flatten(arguments[0]);
    for (size_t row = 0; row < groups.size(); ++row)
      add(states.at<Chain<T>>(groups[row]), values.data<T>()[row], arena);
  }

  void updateOne(char* state, size_t rows, std::span<const Vector> arguments, Arena& arena) const override {
    update({state, 0}, Selection(rows, 0), arguments, arena);
  }

  void merge(States targets, Rows target_groups, States sources, Rows source_groups, Arena& arena) const override {
    for (size_t index = 0; index < target_groups.size(); ++index) {
      auto& target = targets.at<Chain<T>>(target_groups[index]);
      sources.at<Chain<T>>(source_groups[index]).forEach([&](T value) { add(target, value, arena); });
    }
  }

  Vector finish(States states, Rows groups) const override {
    Buffer<ListRef> lists;
    UInt64 total = 0;
    for (const UInt32 group : groups) {
      const UInt64 size = states.at<Chain<T>>(group).size();
      lists.append({static_cast<UInt32>(total), static_cast<UInt32>(size)});
      total += size;
    }
    if (total > UINT32_MAX) throw Error(ErrorCode::TOO_LARGE_ARRAY_SIZE, "Cannot gather {} values at once", total);

    const auto fill = [&](auto& elements) {
      for (const UInt32 group : groups) states.at<Chain<T>>(group).forEach([&](T value) { elements.append(value); });
    };
    if constexpr (std::is_same_v<T, std::string_view>) {
      StringBuilder elements(total);
      fill(elements);
      return Vector::list(std::move(lists), std::move(elements).finish());
    } else {
      Buffer<T> elements;
      elements.reserve(total);
      fill(elements);
      return Vector::list(std::move(lists), Vector::flat(type_, total, std::move(elements).release()));
    }
  }

 private:
  void add(Chain<T>& chain, T value, Arena& arena) const {
    if (chain.size() < limit_) chain.append(value, arena);
  }

  PhysicalType type_;
  UInt64 limit_;
};

/// Equal values of one list: a row of the elements that has the value, and how many do.
struct Run {
  UInt32 row;
  UInt32 count;
};

/// The list's different values, ascending.
Buffer<Run> runsOf(const Vector& elements, ListRef list) {
  const SortColumn values{elements.slice(list.offset, list.size)};
  Buffer<Run> runs;
  for (const UInt32 row : sortRows({&values, 1}, list.size)) {
    if (runs.empty() || compareRows(elements, runs.back().row, elements, list.offset + row) != 0)
      runs.append({list.offset + row, 0});
    ++runs.back().count;
  }
  return runs;
}

/// A function whose array holds the rows that `choose` appends, given the runs of all of a group's values.
TypedAggregate chooseFromValues(const DataType& type, std::function<void(Buffer<Run>&, Selection&)> choose) {
  const auto finish = [choose = std::move(choose)](const Vector& all) {
    Buffer<ListRef> lists;
    Selection chosen;
    for (const ListRef list : all.span<ListRef>()) {
      const auto offset = static_cast<UInt32>(chosen.size());
      Buffer<Run> runs = runsOf(all.children()[0], list);
      choose(runs, chosen);
      lists.append({offset, static_cast<UInt32>(chosen.size() - offset)});
    }
    return Vector::list(std::move(lists), gather(all.children()[0], chosen));
  };
  return {convertResult(collectValues(type), finish), DataType::array(type)};
}

UInt64 lengthParameter(const AggregateCall& call, UInt64 otherwise) {
  if (call.parameters.empty()) return otherwise;
  const Value& given = call.parameters[0];
  if ((given.kind() != Value::Kind::Unsigned && given.kind() != Value::Kind::Signed) || given <= Value(0)) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The parameter of {} must be a positive integer", call.name);
  }
  return given.as<UInt64>();
}

TypedAggregate bindGroupArray(const AggregateCall& call) {
  return {collectValues(call.arguments[0], lengthParameter(call, UINT64_MAX)), DataType::array(call.arguments[0])};
}

TypedAggregate bindSorted(const AggregateCall& call) {
  return chooseFromValues(call.arguments[0], [length = lengthParameter(call, 0)](Buffer<Run>& runs, Selection& chosen) {
    UInt64 left = length;
    for (const Run run : runs) {
      const UInt64 count = std::min<UInt64>(run.count, left);
      std::fill_n(chosen.extend(count), count, run.row);
      left -= count;
    }
  });
}

TypedAggregate bindTopK(const AggregateCall& call) {
  return chooseFromValues(call.arguments[0],
                          [length = lengthParameter(call, 10)](Buffer<Run>& runs, Selection& chosen) {
                            std::ranges::stable_sort(runs, std::greater(), &Run::count);
                            for (size_t index = 0; index < runs.size() && index < length; ++index)
                              chosen.append(runs[index].row);
                          });
}
}  // namespace

AggregatePtr collectValues(const DataType& type, UInt64 limit) {
  if (isNumber(type.physical())) {
    return dispatchWidth(widthOf(type.physical()), [&]<class T>() -> AggregatePtr {
      return std::make_shared<Collect<T>>(type.physical(), limit);
    });
  }
  AggregatePtr of_strings = std::make_shared<Collect<std::string_view>>(PhysicalType::String, limit);
  if (type.isString()) return of_strings;
  return convertResult(convertArguments(std::move(of_strings), toValueBytes), [type](const Vector& of_bytes) {
    Buffer<ListRef> lists;
    lists.append(of_bytes.span<ListRef>());
    return Vector::list(std::move(lists), fromValueBytes(of_bytes.children()[0], type));
  });
}

AggregatePtr overDistinctValues(AggregatePtr inner, std::vector<DataType> arguments) {
  const auto finish = [inner = std::move(inner)](const Vector& all) {
    const size_t state_bytes = inner->stateBytes();
    Buffer<char> states(all.size() * state_bytes, 0);
    Arena arena;
    Selection groups;
    for (const ListRef list : all.span<ListRef>()) {
      Selection rows;
      for (const Run run : runsOf(all.children()[0], list)) rows.append(run.row);
      const Vector tuples = gather(all.children()[0], rows);
      inner->updateOne(&states[groups.size() * state_bytes], rows.size(), tuples.children(), arena);
      groups.append(groups.size());
    }
    return inner->finish({states.data(), state_bytes}, groups);
  };
  return convertResult(packArguments(collectValues(DataType::tuple(std::move(arguments)))), finish);
}

void registerCollections(AggregateRegistry& registry) {
  registry.add({.name = "groupArray",
                .help = "An array of the values in the order met. groupArray(n)(x) keeps the first n.",
                .bind = bindGroupArray,
                .max_parameters = 1,
                .order_sensitive = true});
  registry.addAlias("array_agg", "groupArray", true);
  registry.addDistinct("groupUniqArray", "groupArray", "An array of the different values, in any order.");
  registry.add({.name = "groupArraySorted",
                .help = "groupArraySorted(n)(x): an array of the n least values, ascending.",
                .bind = bindSorted,
                .min_parameters = 1,
                .max_parameters = 1});
  registry.add({.name = "topK",
                .help = "topK(n)(x): an array of the n most frequent values, by default 10, the most frequent first.",
                .bind = bindTopK,
                .max_parameters = 1});
}
}  // namespace stoa
