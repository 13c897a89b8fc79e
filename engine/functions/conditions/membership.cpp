// IN and NOT IN. NULLs in the list are ignored, and floats match by their bits, as in ClickHouse.
#include <algorithm>
#include <bit>
#include "common/hash.h"
#include "common/simd/compare.h"
#include "common/vectors/sorting.h"
#include "engine/expressions/masks.h"
#include "engine/functions/conditions/constants.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"

namespace stoa {
namespace {
/// Up to these sizes, trying every member is quicker than hashing.
constexpr size_t kShortNumberList = 16;
constexpr size_t kShortStringList = 4;

UInt64 hashOf(UInt64 bits) { return hashWord(bits); }
UInt64 hashOf(WideInteger auto bits) {
  return hashWord(static_cast<UInt64>(bits), hashWord(static_cast<UInt64>(bits >> 64)));
}
UInt64 hashOf(std::string_view text) { return hashBytes(text); }

/// The members of a list, ready to be looked up. Immutable.
class MemberSet {
 public:
  /// `members` is flat and sorted.
  explicit MemberSet(Vector members) : members_(std::move(members)) {
    if (members_.type() == PhysicalType::String) {
      if (members_.size() > kShortStringList) fillSlots<std::string_view>();
    } else if (isNumber(members_.type())) {
      dispatchWidth(widthOf(members_.type()), [&]<class T> {
        if (members_.size() > kShortNumberList) return fillSlots<T>();
        for (const T member : members_.span<T>()) short_list_.push_back(member);
      });
    } else if (isWide(members_.type()) && members_.size() > kShortStringList) {
      fillSlots<UInt128>();
    }
  }

  Mask mark(const Vector& values, bool negate) const {
    Mask marks(values.size());
    if (isNumber(values.type()) && slots_.empty()) {
      markAnyOf(widthOf(values.type()), values.data<char>(), values.size(), short_list_, negate, marks.data());
      return marks;
    }
    if (isNested(values.type())) {
      for (size_t row = 0; row < marks.size(); ++row) marks[row] = containsNested(values, row);
    } else if (isNumber(values.type())) {
      dispatchWidth(widthOf(values.type()), [&]<class T> { markScalars<T>(values, marks.data()); });
    } else if (isWide(values.type())) {
      markScalars<UInt128>(values, marks.data());
    } else {
      markScalars<std::string_view>(values, marks.data());
    }
    if (negate) invertMarks(marks);
    return marks;
  }

 private:
  static constexpr UInt32 kEmpty = UINT32_MAX;

  template <class T>
  void fillSlots() {
    slots_ = Buffer<UInt32>(std::bit_ceil(members_.size() * 8), kEmpty);  // Sparse, so that most misses end at once.
    for (UInt32 member = 0; member < members_.size(); ++member) slots_[slotOf(members_.data<T>()[member])] = member;
  }

  /// The slot that holds `value`, or the empty one where it belongs.
  template <class T>
  size_t slotOf(T value) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = std::rotl(hashOf(value), 32) & mask;
    while (slots_[slot] != kEmpty && members_.data<T>()[slots_[slot]] != value) slot = (slot + 1) & mask;
    return slot;
  }

  template <class T>
  void markScalars(const Vector& values, UInt8* __restrict marks) const {
    const std::span<const T> members = members_.span<T>();
    for (const T value : values.span<T>()) {
      *marks++ = slots_.empty() ? std::ranges::find(members, value) != members.end() : slots_[slotOf(value)] != kEmpty;
    }
  }

  bool containsNested(const Vector& values, size_t row) const {
    for (size_t low = 0, high = members_.size(); low < high;) {
      const size_t middle = (low + high) / 2;
      const int order = compareRows(values, row, members_, middle);
      if (order == 0) return true;
      if (order < 0) high = middle;
      if (order > 0) low = middle + 1;
    }
    return false;
  }

  Vector members_;
  std::vector<UInt64> short_list_;
  Buffer<UInt32> slots_;  // Open addressing. Each holds the position of a member.
};

/// How many levels of the Array or Tuple `kind` a type starts with.
size_t depthOf(const DataType& type, TypeId kind) {
  if (type.id() != kind) return 0;
  size_t inner = 0;
  for (const DataType& child : type.children()) inner = std::max(inner, depthOf(child, kind));
  return inner + 1;
}

/// Whether the right side lists members, as opposed to being the only one.
bool isList(const DataType& left, const DataType& right) {
  if (right.id() != TypeId::Tuple && right.id() != TypeId::Array) return false;
  const bool only_nulls =
      std::ranges::all_of(right.children(), [](const DataType& child) { return child.id() == TypeId::Nothing; });
  return only_nulls || depthOf(right, right.id()) > depthOf(left, right.id());
}

Value::List constantMembers(const Call& call, const DataType& type) {
  Value::List members;
  const auto add = [&](const Value& item, const DataType& item_type) {
    if (auto member = equalValueIn(type, item, item_type, call.context())) members.push_back(std::move(*member));
  };
  const DataType right = call.type(1);
  if (isList(type, right)) {
    const Value::List& items = call.constant(1).list();
    for (size_t i = 0; i < items.size(); ++i) add(items[i], right.children()[right.id() == TypeId::Tuple ? i : 0]);
  } else {
    add(call.constant(1), right);
  }
  std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return members;
}

/// For a right side that changes from row to row.
ExpressionPtr compareWithEach(const Call& call) {
  const DataType right = call.type(1);
  const bool is_list = isList(call.type(0), right);
  if (is_list && right.id() == TypeId::Array) return call.make("has", {call[1], call[0]});
  const ExpressionPtr no = makeLiteral(Value(0));
  std::vector<ExpressionPtr> tests;
  for (size_t i = 1; i <= (is_list ? right.children().size() : 1); ++i) {
    const ExpressionPtr member = is_list ? call.make("tupleElement", {call[1], makeLiteral(Value(i))}) : call[1];
    tests.push_back(call.make("ifNull", {call.make("equals", {call[0], member}), no}));
  }
  ExpressionPtr found = tests.size() == 1 ? tests[0] : call.make("or", std::move(tests));
  if (!call.type(0).isNullable()) return found;
  return call.make("if", {call.make("isNull", {call[0]}), makeLiteral(Value()), found});
}

Binding bindMembership(Call& call, bool negate) {
  call.expectCount(2);
  const DataType type = call.type(0).plain();
  if (type.id() == TypeId::Nothing) return makeLiteral(Value());
  if (!call.isConstant(1)) return negate ? call.make("not", {compareWithEach(call)}) : compareWithEach(call);
  Value::List members = constantMembers(call, type);
  auto set = std::make_shared<const MemberSet>(Vector::fromValues(type, members));
  call.arguments()[1] = makeConstant(Value(std::move(members)), DataType::array(type));
  call.stopSeeingNulls();
  return BoundFunction{TypeId::UInt8, [set, negate](Vectors arguments, size_t /*rows*/) {
                         return Vector::flat(set->mark(arguments[0], negate));
                       }};
}
}  // namespace

void registerMembership(FunctionRegistry& registry) {
  registry
      .add("in", "Whether a value is in a list: x IN (a, b).", [](Call& call) { return bindMembership(call, false); })
      .alias("globalIn")
      .seesNulls();
  registry
      .add("notIn", "Whether a value is not in a list: x NOT IN (a, b).",
           [](Call& call) { return bindMembership(call, true); })
      .alias("globalNotIn")
      .seesNulls();
}
}  // namespace stoa
