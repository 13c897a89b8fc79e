// The persistent B-tree behind a snapshot.
#include "storage/snapshot/parts_snapshot.h"
#include <algorithm>

namespace stoa {
namespace {
/// Three levels hold a quarter of a million parts, and a commit copies this many pointers on each.
constexpr size_t kMaxSlots = 64;

using Parts = std::span<const PartPtr>;

bool inOrder(const PartPtr& left, const PartPtr& right) { return comesBefore(*left, *right); }

/// Takes from the front of `parts` those that do not come after `last`.
Parts takeThrough(Parts& parts, const PartPtr& last) {
  const size_t count = std::upper_bound(parts.begin(), parts.end(), last, inOrder) - parts.begin();
  return std::exchange(parts, parts.subspan(count)).first(count);
}
}  // namespace

void PartTotals::operator+=(const PartTotals& more) {
  parts += more.parts;
  rows += more.rows;
  bytes += more.bytes;
}

bool comesBefore(const PartEntry& left, const PartEntry& right) {
  if (const auto order = left.partition <=> right.partition; std::is_neq(order)) return std::is_lt(order);
  return std::pair(left.first_sequence, left.id) < std::pair(right.first_sequence, right.id);
}

/// Never empty. Nodes split when they overflow and vanish when they empty; sparse ones are not joined.
struct PartsSnapshot::Node {
  /// A subtree and its last part, or in a leaf just one part.
  struct Slot {
    std::shared_ptr<const Node> child;
    PartPtr last;
    PartTotals totals;
  };
  using Slots = std::vector<Slot>;

  Slots slots;
  PartTotals totals;

  bool isLeaf() const { return slots.front().child == nullptr; }

  /// Spreads `slots` evenly over as few nodes as will hold them, and appends a slot for each to `parent`.
  static void pack(Slots slots, Slots& parent) {
    const size_t nodes = (slots.size() + kMaxSlots - 1) / kMaxSlots;
    for (size_t index = 0; index < nodes; ++index) {
      auto node = std::make_shared<Node>();
      node->slots.assign(std::move_iterator(slots.data() + slots.size() * index / nodes),
                         std::move_iterator(slots.data() + slots.size() * (index + 1) / nodes));
      for (const Slot& slot : node->slots) node->totals += slot.totals;
      parent.push_back({node, node->slots.back().last, node->totals});
    }
  }

  static Slots changeLeaf(Slots slots, Parts removed, Parts added) {
    const auto by_part = [](const Slot& left, const Slot& right) { return inOrder(left.last, right.last); };
    for (const PartPtr& part : removed) {
      slots.erase(std::lower_bound(slots.begin(), slots.end(), Slot{.last = part}, by_part));
    }
    const auto kept = static_cast<ptrdiff_t>(slots.size());
    for (const PartPtr& part : added) slots.push_back({nullptr, part, {1, part->rows, part->bytes}});
    std::inplace_merge(slots.begin(), slots.begin() + kept, slots.end(), by_part);
    return slots;
  }

  /// This node's slots after the change: any number of them.
  Slots change(Parts removed, Parts added) const {
    if (isLeaf()) return changeLeaf(slots, removed, added);
    Slots result;
    result.reserve(slots.size() + 1);
    for (const Slot& slot : slots) {
      const Parts removed_here = takeThrough(removed, slot.last);
      const Parts added_here = &slot == &slots.back() ? added : takeThrough(added, slot.last);
      if (removed_here.empty() && added_here.empty()) {
        result.push_back(slot);
      } else {
        pack(slot.child->change(removed_here, added_here), result);
      }
    }
    return result;
  }

  /// The part at `position`, which is in this subtree. Adds those before it to `before`.
  const PartPtr& descend(size_t position, PartTotals& before) const {
    const Slot* slot = slots.data();
    for (; before.parts + slot->totals.parts <= position; ++slot) before += slot->totals;
    return slot->child ? slot->child->descend(position, before) : slot->last;
  }

  void forEach(const std::function<void(const PartPtr&)>& visit) const {
    for (const Slot& slot : slots) slot.child ? slot.child->forEach(visit) : visit(slot.last);
  }
};

PartTotals PartsSnapshot::totals() const { return root_ ? root_->totals : PartTotals(); }

const PartPtr& PartsSnapshot::at(size_t position) const {
  STOA_CHECK(position < size());
  PartTotals before;
  return root_->descend(position, before);
}

PartTotals PartsSnapshot::totalsBefore(size_t position) const {
  if (position >= size()) return totals();
  PartTotals before;
  root_->descend(position, before);
  return before;
}

size_t PartsSnapshot::partitionPoint(const std::function<bool(const PartEntry&)>& before) const {
  size_t position = 0;
  for (const Node* node = root_.get(); node != nullptr;) {
    const auto found = std::partition_point(node->slots.begin(), node->slots.end(),
                                            [&](const Node::Slot& slot) { return before(*slot.last); });
    for (auto slot = node->slots.begin(); slot != found; ++slot) position += slot->totals.parts;
    node = found == node->slots.end() ? nullptr : found->child.get();
  }
  return position;
}

bool PartsSnapshot::contains(const PartEntry& part) const {
  const size_t position = partitionPoint([&](const PartEntry& other) { return comesBefore(other, part); });
  return position < size() && !comesBefore(part, *at(position));
}

void PartsSnapshot::forEach(const std::function<void(const PartPtr&)>& visit) const {
  if (root_) root_->forEach(visit);
}

PartsSnapshot PartsSnapshot::changed(std::vector<PartPtr> removed, std::vector<PartPtr> added) const {
  for (std::vector<PartPtr>* parts : {&removed, &added}) {
    if (!std::is_sorted(parts->begin(), parts->end(), inOrder)) std::sort(parts->begin(), parts->end(), inOrder);
  }
  for (size_t index = 0; index < removed.size(); ++index) {
    if (!contains(*removed[index]) || (index > 0 && removed[index - 1]->id == removed[index]->id)) {
      throw Error(ErrorCode::NO_SUCH_DATA_PART, "Part {} is no longer in the table", removed[index]->id);
    }
  }

  Node::Slots top = root_ ? root_->change(removed, added) : Node::changeLeaf({}, removed, added);
  if (top.empty()) return {};
  while (top.size() > 1 || !top.front().child) Node::pack(std::exchange(top, {}), top);
  PartsSnapshot next;
  next.root_ = top.front().child;
  while (!next.root_->isLeaf() && next.root_->slots.size() == 1) next.root_ = next.root_->slots.front().child;
  return next;
}
}  // namespace stoa
