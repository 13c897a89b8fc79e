#include "storage/encodings/string_dictionary.h"
#include <algorithm>
#include <bit>
#include "common/hash.h"
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
class DictionaryBuilder {
 public:
  UInt32 codeOf(std::string_view text) {
    if (entries_.size() * 4 >= slots_.size()) grow();
    const auto hash = static_cast<UInt32>(hashBytes(text));
    Slot* slot = find(hash, [&](const Slot& other) {
      if (other.hash != hash) return false;
      const std::string_view entry = entries_[other.code_plus_one - 1];
      return entry.size() == text.size() && (entry.data() == text.data() || entry == text);
    });
    if (slot->code_plus_one == 0) {
      entries_.append(text);
      *slot = {hash, static_cast<UInt32>(entries_.size())};
    }
    return slot->code_plus_one - 1;
  }

  Buffer<std::string_view> finish() && { return std::move(entries_); }

 private:
  struct Slot {
    UInt32 hash;
    UInt32 code_plus_one;
  };

  template <class Matches>
  Slot* find(UInt32 hash, const Matches& matches) {
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at].code_plus_one != 0 && !matches(slots_[at])) at = (at + 1) & mask;
    return &slots_[at];
  }

  void grow() {
    const size_t size = slots_.empty() ? 32 : slots_.size() * 8;
    for (const Slot slot : std::exchange(slots_, Buffer<Slot>(size, {}))) {
      if (slot.code_plus_one != 0) *find(slot.hash, [](const Slot&) { return false; }) = slot;
    }
  }

  Buffer<Slot> slots_;
  Buffer<std::string_view> entries_;
};
}  // namespace

Vector buildDictionary(const Vector& strings) {
  constexpr size_t kPrefetchRows = 16;
  const Vector flat = flatten(strings);
  const auto texts = flat.span<std::string_view>();
  const UInt8* nulls = flat.nulls();
  DictionaryBuilder builder;
  Buffer<UInt32> codes(texts.size());
  std::string_view previous;
  UInt32 code = 0;
  for (size_t row = 0; row < texts.size(); ++row) {
    if (row + kPrefetchRows < texts.size()) __builtin_prefetch(texts[row + kPrefetchRows].data());
    const std::string_view text = nulls && nulls[row] ? std::string_view() : texts[row];
    const bool repeats = row > 0 && text.size() == previous.size() && (text.empty() || text.data() == previous.data());
    if (!repeats) code = builder.codeOf(text);
    codes[row] = code;
    previous = text;
  }
  const Vector entries = Vector::strings(std::move(builder).finish(), flat.stringOwner());
  return Vector::dictionary(Vector::flat(std::move(codes)), entries, true);
}

bool isWorthCodes(const Vector& dictionary) { return dictionary.values().size() * 10 < dictionary.size() * 9; }

Vector sortDictionary(const Vector& dictionary) {
  const SortColumn entries{dictionary.values()};
  const Selection order = sortRows({&entries, 1}, entries.values.size());
  if (std::ranges::is_sorted(order)) return dictionary;
  Buffer<UInt32> ranks(order.size());
  for (UInt32 rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  const Vector codes = gather(Vector::flat(std::move(ranks)), dictionary.codeVector().span<UInt32>());
  return Vector::dictionary(codes, gather(entries.values, order), true);
}
}  // namespace stoa
