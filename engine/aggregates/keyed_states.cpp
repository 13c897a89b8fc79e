// A state is a hash table in the arena. The inner function needs its states side by side, so those that a block
// touches are copied out, updated together and copied back.
#include "engine/aggregates/keyed_states.h"
#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>
#include "common/hash.h"
#include "common/scheduler/task_group.h"
#include "common/vectors/sorting.h"
#include "common/vectors/string_builder.h"
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/value_bytes.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
/// The inner state follows it.
struct Entry {
  std::string_view key;
  UInt32 hash;
  UInt32 copy;  ///< While the state is copied out: its place there, from 1.

  char* state() { return reinterpret_cast<char*>(this + 1); }
};

class KeyTable {
 public:
  UInt32 size() const { return size_; }
  auto entries() const {
    return std::span(slots_, capacity_) | std::views::filter([](const Entry* entry) { return entry != nullptr; });
  }

  Entry* findOrAdd(std::string_view key, UInt32 hash, size_t state_bytes, Arena& arena) {
    if (size_ >= capacity_ / 2) grow(arena);
    Entry*& slot = slotOf(key, hash);
    if (slot != nullptr) return slot;
    slot = new (arena.allocateAligned(sizeof(Entry) + state_bytes)) Entry{{}, hash, 0};
    slot->key = arena.copy(key);
    std::memset(slot->state(), 0, state_bytes);
    ++size_;
    return slot;
  }

 private:
  Entry*& slotOf(std::string_view key, UInt32 hash) {
    for (UInt32 probe = hash;; ++probe) {
      Entry*& slot = slots_[probe & (capacity_ - 1)];
      if (slot == nullptr || (slot->hash == hash && slot->key == key)) return slot;
    }
  }

  void grow(Arena& arena) {
    if (capacity_ > INT32_MAX) throw Error(ErrorCode::TOO_LARGE_ARRAY_SIZE, "A group has over {} keys", size_);
    const KeyTable old = *this;
    capacity_ = std::max<UInt32>(4, 2 * capacity_);
    slots_ = reinterpret_cast<Entry**>(arena.allocateAligned(capacity_ * sizeof(Entry*)));
    std::fill_n(slots_, capacity_, nullptr);
    for (Entry* entry : old.entries()) slotOf(entry->key, entry->hash) = entry;
  }

  Entry** slots_;
  UInt32 capacity_;
  UInt32 size_;
};

/// Copies of some entries' states, side by side.
class StateCopies {
 public:
  explicit StateCopies(size_t state_bytes) : state_bytes_(state_bytes) {}

  States states() { return {bytes_.data(), state_bytes_}; }
  /// A copy to read.
  UInt32 copy(Entry* entry) {
    bytes_.append(std::span<const char>(entry->state(), state_bytes_));
    return count_++;
  }
  /// A copy to change: the same one for the same entry. Not to be mixed with copy().
  UInt32 borrow(Entry* entry) {
    if (entry->copy == 0) {
      borrowed_.append({entry});
      entry->copy = 1 + copy(entry);
    }
    return entry->copy - 1;
  }
  void giveBack() {
    for (const auto [entry] : borrowed_) {
      std::memcpy(entry->state(), &bytes_[(std::exchange(entry->copy, 0) - 1) * state_bytes_], state_bytes_);
    }
  }

 private:
  struct Loan {
    Entry* entry;
  };

  size_t state_bytes_;
  UInt32 count_ = 0;
  Buffer<char> bytes_;
  Buffer<Loan> borrowed_;
};

class ByKey final : public AggregateFunction {
 public:
  explicit ByKey(AggregatePtr inner) : inner_(std::move(inner)), inner_bytes_(inner_->stateBytes()) {}

  size_t stateBytes() const override { return sizeof(KeyTable); }
  bool keepsRows() const override { return true; }

  void update(States states, Rows groups, Arguments arguments, Arena& arena) const override {
    const Vector keys = toValueBytes(arguments[0]);
    StateCopies copies(inner_bytes_);
    Selection places(groups.size());
    for (size_t row = 0; row < groups.size(); ++row) {
      const std::string_view key = keys.data<std::string_view>()[row];
      places[row] = copies.borrow(states.at<KeyTable>(groups[row]).findOrAdd(key, hashBytes(key), inner_bytes_, arena));
    }
    inner_->update(copies.states(), places, arguments.subspan(1), arena);
    copies.giveBack();
  }

  void updateOne(char* state, size_t rows, Arguments arguments, Arena& arena) const override {
    update({state, 0}, Selection(rows, 0), arguments, arena);
  }

  void merge(States targets, Rows target_groups, States sources, Rows source_groups, Arena& arena) const override {
    StateCopies into(inner_bytes_);
    StateCopies from(inner_bytes_);
    Selection into_places;
    Selection from_places;
    for (size_t index = 0; index < target_groups.size(); ++index) {
      checkCancelled();
      auto& target = targets.at<KeyTable>(target_groups[index]);
      for (Entry* entry : sources.at<KeyTable>(source_groups[index]).entries()) {
        into_places.append(into.borrow(target.findOrAdd(entry->key, entry->hash, inner_bytes_, arena)));
        from_places.append(from.copy(entry));
      }
    }
    inner_->merge(into.states(), into_places, from.states(), from_places, arena);
    into.giveBack();
  }

  Vector finish(States states, Rows groups) const override {
    StateCopies copies(inner_bytes_);
    StringBuilder keys;
    Buffer<ListRef> lists;
    for (const UInt32 group : groups) {
      const auto& table = states.at<KeyTable>(group);
      checkElementCount(keys.size() + table.size());
      lists.append({static_cast<UInt32>(keys.size()), table.size()});
      for (Entry* entry : table.entries()) {
        keys.append(entry->key);
        copies.copy(entry);
      }
    }
    const Vector unsorted = Vector::list(std::move(lists), std::move(keys).finish());
    const std::array by{SortColumn{Vector::flat(rowsOfElements(unsorted))}, SortColumn{elementsOf(unsorted)}};
    const Selection order = sortRows(by, elementsOf(unsorted).size());
    return withElements(
        unsorted,
        Vector::structure({gather(elementsOf(unsorted), order), inner_->finish(copies.states(), order)}, order.size()));
  }

 private:
  AggregatePtr inner_;
  size_t inner_bytes_;
};
}  // namespace

AggregatePtr byKeyBytes(AggregatePtr inner) { return std::make_shared<ByKey>(std::move(inner)); }

TypedAggregate byKey(const DataType& key, const TypedAggregate& inner) {
  const auto decode = [key](const Vector& maps) {
    return withElements(maps,
                        Vector::structure({fromValueBytes(keysOf(maps), key), resultsOf(maps)}, keysOf(maps).size()));
  };
  return {convertResult(byKeyBytes(inner.function), decode), DataType::map(key, inner.result)};
}

TypedAggregate byPosition(const TypedAggregate& inner, Vector filler, std::optional<UInt32> length) {
  const auto spread = [filler = std::move(filler), length](const Vector& maps) {
    const auto positions = keysOf(maps).span<UInt32>();
    return chooseElements(
        concatenate(std::array{resultsOf(maps), filler}), maps.size(), [&](size_t row, Selection& out) {
          const ListRef map = maps.data<ListRef>()[row];
          const UInt32 size = length.value_or(map.size == 0 ? 0 : positions[map.offset + map.size - 1] + 1);
          UInt32* places = out.extend(size);
          std::fill_n(places, size, positions.size());
          for (UInt32 entry = map.offset; entry < map.offset + map.size; ++entry) places[positions[entry]] = entry;
        });
  };
  return {convertResult(byKey(TypeId::UInt32, inner).function, spread), DataType::array(inner.result)};
}
}  // namespace stoa
