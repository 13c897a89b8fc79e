// Aggregate functions that change the rows going into another one, or the results coming out.
#include "engine/aggregates/adapters.h"
#include <algorithm>
#include <optional>
#include "common/types/value.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
using Arguments = std::span<const Vector>;

/// Does what `inner` does.
class Adapter : public AggregateFunction {
 public:
  explicit Adapter(AggregatePtr inner) : inner_(std::move(inner)) {}

  size_t stateBytes() const override { return inner_->stateBytes(); }
  void update(States states, Rows groups, Arguments arguments, Arena& arena) const override {
    inner_->update(states, groups, arguments, arena);
  }
  void updateOne(char* state, size_t rows, Arguments arguments, Arena& arena) const override {
    inner_->updateOne(state, rows, arguments, arena);
  }
  void merge(States targets, Rows target_groups, States sources, Rows source_groups, Arena& arena) const override {
    inner_->merge(targets, target_groups, sources, source_groups, arena);
  }
  Vector finish(States states, Rows groups) const override { return inner_->finish(states, groups); }

 private:
  AggregatePtr inner_;
};

/// New arguments for an inner function.
struct Rewritten {
  std::vector<Vector> arguments;
  /// For each new row, the row that it came from. None if the rows are the same.
  std::optional<Selection> origins;
};

class RewriteRows final : public Adapter {
 public:
  RewriteRows(AggregatePtr inner, std::function<Rewritten(Arguments)> rewrite)
      : Adapter(std::move(inner)), rewrite_(std::move(rewrite)) {}

  void update(States states, Rows groups, Arguments arguments, Arena& arena) const override {
    Rewritten rewritten = rewrite_(arguments);
    if (rewritten.origins) {
      for (UInt32& origin : *rewritten.origins) origin = groups[origin];
      groups = *rewritten.origins;
    }
    if (!groups.empty()) Adapter::update(states, groups, rewritten.arguments, arena);
  }
  void updateOne(char* state, size_t rows, Arguments arguments, Arena& arena) const override {
    const Rewritten rewritten = rewrite_(arguments);
    if (rewritten.origins) rows = rewritten.origins->size();
    if (rows > 0) Adapter::updateOne(state, rows, rewritten.arguments, arena);
  }

 private:
  std::function<Rewritten(Arguments)> rewrite_;
};

class ConvertResult final : public Adapter {
 public:
  ConvertResult(AggregatePtr inner, ConvertVector convert) : Adapter(std::move(inner)), convert_(std::move(convert)) {}
  Vector finish(States states, Rows groups) const override { return convert_(Adapter::finish(states, groups)); }

 private:
  ConvertVector convert_;
};

/// Keeps a flag behind the inner state.
class DefaultIfEmpty final : public Adapter {
 public:
  DefaultIfEmpty(AggregatePtr inner, bool nullable)
      : Adapter(std::move(inner)), flag_offset_(Adapter::stateBytes()), nullable_(nullable) {}

  size_t stateBytes() const override { return flag_offset_ + 8; }
  void update(States states, Rows groups, Arguments arguments, Arena& arena) const override {
    for (const UInt32 group : groups) hadRows(states, group) = true;
    Adapter::update(states, groups, arguments, arena);
  }
  void updateOne(char* state, size_t rows, Arguments arguments, Arena& arena) const override {
    hadRows({state, 0}, 0) |= rows > 0;
    Adapter::updateOne(state, rows, arguments, arena);
  }
  void merge(States targets, Rows target_groups, States sources, Rows source_groups, Arena& arena) const override {
    for (size_t index = 0; index < target_groups.size(); ++index) {
      hadRows(targets, target_groups[index]) |= hadRows(sources, source_groups[index]);
    }
    Adapter::merge(targets, target_groups, sources, source_groups, arena);
  }
  Vector finish(States states, Rows groups) const override {
    const Vector results = flatten(Adapter::finish(states, groups));
    Buffer<UInt8> empty(groups.size());
    for (size_t index = 0; index < groups.size(); ++index) empty[index] = hadRows(states, groups[index]) ? 0 : 1;
    if (nullable_) return results.withNulls(Vector::flat(std::move(empty)));

    const Vector floats = asFloat64(results);
    Buffer<Float64> zeroed(groups.size());
    for (size_t index = 0; index < groups.size(); ++index)
      zeroed[index] = empty[index] ? 0 : floats.data<Float64>()[index];
    return fromFloat64(Vector::flat(std::move(zeroed)), results.type());
  }

 private:
  bool& hadRows(States states, UInt32 group) const {
    return States{states.first + flag_offset_, states.stride}.at<bool>(group);
  }

  size_t flag_offset_;
  bool nullable_;
};

class AlwaysNull final : public AggregateFunction {
 public:
  size_t stateBytes() const override { return 8; }
  void update(States /*states*/, Rows /*groups*/, Arguments /*arguments*/, Arena& /*arena*/) const override {}
  void updateOne(char* /*state*/, size_t /*rows*/, Arguments /*arguments*/, Arena& /*arena*/) const override {}
  void merge(States /*targets*/, Rows /*target_groups*/, States /*sources*/, Rows /*source_groups*/,
             Arena& /*arena*/) const override {}
  Vector finish(States /*states*/, Rows groups) const override {
    return flatten(Vector::constant(DataType().withNullable(), Value(), groups.size()));
  }
};

Rewritten withoutNullRows(Arguments arguments) {
  if (std::ranges::none_of(arguments, &Vector::mayHaveNulls)) return {{arguments.begin(), arguments.end()}};
  const size_t rows = arguments[0].size();
  Buffer<UInt8> keep(rows, 1);
  UInt8* const kept = keep.data();
  for (const Vector& argument : arguments) {
    if (const UInt8* nulls = argument.isFlat() ? argument.nulls() : nullptr) {
      for (size_t row = 0; row < rows; ++row) kept[row] &= nulls[row] ^ 1;
    } else if (argument.mayHaveNulls()) {
      for (size_t row = 0; row < rows; ++row) kept[row] &= argument.isNull(row) ? 0 : 1;
    }
  }
  Selection origins = selectTrue(Vector::flat(std::move(keep)));
  std::vector<Vector> remaining;
  for (const Vector& argument : arguments) remaining.push_back(gather(argument, origins));
  return {std::move(remaining), std::move(origins)};
}

Rewritten elementsOf(Arguments arrays) {
  std::vector<Vector> elements;
  const Vector first = packLists(flatten(arrays[0]));
  for (const Vector& argument : arrays) {
    const Vector lists = &argument == arrays.data() ? first : packLists(flatten(argument));
    if (!std::ranges::equal(lists.span<ListRef>(), first.span<ListRef>(), {}, &ListRef::size, &ListRef::size)) {
      throw Error(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, "The arrays given to an -Array aggregate differ in length");
    }
    elements.push_back(lists.children()[0]);
  }
  Selection origins;
  for (UInt32 row = 0; row < first.size(); ++row) {
    const UInt32 length = first.data<ListRef>()[row].size;
    std::fill_n(origins.extend(length), length, row);
  }
  return {std::move(elements), std::move(origins)};
}

template <class To, class From>
Vector convertNumbers(const Vector& flat) {
  Buffer<To> converted(flat.size());
  std::transform(flat.data<From>(), flat.data<From>() + flat.size(), converted.data(),
                 [](From value) { return static_cast<To>(value); });
  return Vector::flat(std::move(converted));
}
}  // namespace

AggregatePtr convertArguments(AggregatePtr inner, ConvertVector convert) {
  return std::make_shared<RewriteRows>(std::move(inner), [convert = std::move(convert)](Arguments arguments) {
    Rewritten rewritten;
    for (const Vector& argument : arguments) rewritten.arguments.push_back(convert(argument));
    return rewritten;
  });
}

AggregatePtr packArguments(AggregatePtr inner) {
  return std::make_shared<RewriteRows>(std::move(inner), [](Arguments arguments) {
    return Rewritten{{Vector::structure({arguments.begin(), arguments.end()}, arguments[0].size())}};
  });
}

AggregatePtr convertResult(AggregatePtr inner, ConvertVector convert) {
  return std::make_shared<ConvertResult>(std::move(inner), std::move(convert));
}

AggregatePtr skipNulls(AggregatePtr inner) { return std::make_shared<RewriteRows>(std::move(inner), withoutNullRows); }

AggregatePtr defaultIfEmpty(AggregatePtr inner, const DataType& result) {
  STOA_CHECK(result.isNullable() || result.isFloat());
  return std::make_shared<DefaultIfEmpty>(std::move(inner), result.isNullable());
}

AggregatePtr overElements(AggregatePtr inner) { return std::make_shared<RewriteRows>(std::move(inner), elementsOf); }

TypedAggregate alwaysNull() { return {std::make_shared<AlwaysNull>(), DataType().withNullable()}; }

Vector asFloat64(const Vector& numbers) {
  Vector flat = flatten(numbers);
  if (flat.type() == PhysicalType::Float64) return flat;
  return dispatchNumber(flat.type(), [&]<class T> { return convertNumbers<Float64, T>(flat); });
}

Vector fromFloat64(const Vector& numbers, PhysicalType type) {
  return dispatchNumber(type, [&]<class T> { return convertNumbers<T, Float64>(numbers); });
}
}  // namespace stoa
