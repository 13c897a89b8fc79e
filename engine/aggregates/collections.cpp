#include "engine/aggregates/collections.h"
#include <algorithm>
#include "common/vectors/string_builder.h"
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/value_bytes.h"
#include "engine/functions/nested/lists.h"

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

/// 128 bits that need no wider alignment than the arena gives.
struct TwoWords {
  UInt64 words[2];
};

/// `T` is string_view, or a plain type as wide as the numbers.
template <class T>
class Collect final : public AggregateFunction {
 public:
  Collect(PhysicalType type, UInt64 limit) : type_(type), limit_(limit) {}

  size_t stateBytes() const override { return sizeof(Chain<T>); }
  bool keepsRows() const override { return true; }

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

}  // namespace

AggregatePtr collectValues(const DataType& type, UInt64 limit) {
  if (isWide(type.physical())) return std::make_shared<Collect<TwoWords>>(type.physical(), limit);
  if (isNumber(type.physical())) {
    return dispatchWidth(widthOf(type.physical()), [&]<class T>() -> AggregatePtr {
      return std::make_shared<Collect<T>>(type.physical(), limit);
    });
  }
  AggregatePtr of_strings = std::make_shared<Collect<std::string_view>>(PhysicalType::String, limit);
  if (!type.isNested()) return of_strings;
  return convertResult(convertArguments(std::move(of_strings), toValueBytes), [type](const Vector& of_bytes) {
    return withElements(of_bytes, fromValueBytes(elementsOf(of_bytes), type));
  });
}

AggregatePtr collectColumns(std::span<const DataType> types, UInt64 limit) {
  std::vector<TypedAggregate> columns;
  for (const DataType& type : types) columns.push_back({pickArguments(collectValues(type, limit), {columns.size()})});
  return sideBySide(columns).function;
}
}  // namespace stoa
