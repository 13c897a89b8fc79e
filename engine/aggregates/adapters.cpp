// Aggregate functions that change the rows going into another one, or the results coming out.
#include "engine/aggregates/adapters.h"
#include <algorithm>
#include <optional>
#include "common/time/time_zone.h"
#include "common/types/value.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/casts/number_vectors.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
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
  bool keepsRows() const override { return inner_->keepsRows(); }

 private:
  AggregatePtr inner_;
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
  DefaultIfEmpty(AggregatePtr inner, DataType result)
      : Adapter(std::move(inner)), flag_offset_(Adapter::stateBytes()), result_(std::move(result)) {}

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
    if (result_.isNullable()) {
      Buffer<UInt8> nulls(groups.size());
      for (size_t row = 0; row < groups.size(); ++row)
        nulls[row] = !hadRows(states, groups[row]) || results.isNull(row);
      return results.withNulls(Vector::flat(std::move(nulls)));
    }
    Selection rows(groups.size());
    for (UInt32 row = 0; row < groups.size(); ++row) rows[row] = hadRows(states, groups[row]) ? row : kNoElement;
    return gatherOrDefault(results, std::move(rows), result_);
  }

 private:
  bool& hadRows(States states, UInt32 group) const {
    return States{states.first + flag_offset_, states.stride}.at<bool>(group);
  }

  size_t flag_offset_;
  DataType result_;
};

class SideBySide final : public AggregateFunction {
 public:
  explicit SideBySide(std::span<const TypedAggregate> parts) {
    for (const TypedAggregate& part : parts) {
      parts_.push_back({part.function, bytes_});
      bytes_ += part.function->stateBytes();
    }
  }

  size_t stateBytes() const override { return bytes_; }
  void update(States states, Rows groups, Arguments arguments, Arena& arena) const override {
    for (const Part& part : parts_) part.function->update(part.within(states), groups, arguments, arena);
  }
  void updateOne(char* state, size_t rows, Arguments arguments, Arena& arena) const override {
    for (const Part& part : parts_) part.function->updateOne(state + part.offset, rows, arguments, arena);
  }
  void merge(States targets, Rows target_groups, States sources, Rows source_groups, Arena& arena) const override {
    for (const Part& part : parts_) {
      part.function->merge(part.within(targets), target_groups, part.within(sources), source_groups, arena);
    }
  }
  Vector finish(States states, Rows groups) const override {
    std::vector<Vector> fields;
    fields.reserve(parts_.size());
    for (const Part& part : parts_) fields.push_back(part.function->finish(part.within(states), groups));
    return Vector::structure(std::move(fields), groups.size());
  }
  bool keepsRows() const override {
    return std::ranges::any_of(parts_, [](const Part& part) { return part.function->keepsRows(); });
  }

 private:
  struct Part {
    AggregatePtr function;
    size_t offset;

    States within(States whole) const { return {whole.first + offset, whole.stride}; }
  };

  std::vector<Part> parts_;
  size_t bytes_ = 0;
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

Rewritten toElements(Arguments arrays, ErrorCode mismatch) {
  std::vector<Vector> elements;
  const Vector first = packLists(arrays[0]);
  for (const Vector& argument : arrays) {
    const Vector lists = &argument == arrays.data() ? first : packLists(argument);
    if (!std::ranges::equal(lists.span<ListRef>(), first.span<ListRef>(), {}, &ListRef::size, &ListRef::size)) {
      throw Error(mismatch, "The arrays given to an aggregate function differ in length");
    }
    elements.push_back(elementsOf(lists));
  }
  return {std::move(elements), rowsOfElements(first)};
}
}  // namespace

AggregatePtr rewriteRows(AggregatePtr inner, std::function<Rewritten(Arguments)> rewrite) {
  return std::make_shared<RewriteRows>(std::move(inner), std::move(rewrite));
}

AggregatePtr convertArguments(AggregatePtr inner, ConvertVector convert) {
  return rewriteRows(std::move(inner), [convert = std::move(convert)](Arguments arguments) {
    Rewritten rewritten;
    for (const Vector& argument : arguments) rewritten.arguments.push_back(convert(argument));
    return rewritten;
  });
}

AggregatePtr pickArguments(AggregatePtr inner, std::vector<size_t> positions) {
  return rewriteRows(std::move(inner), [positions = std::move(positions)](Arguments arguments) {
    Rewritten rewritten;
    for (const size_t position : positions) rewritten.arguments.push_back(arguments[position]);
    return rewritten;
  });
}

AggregatePtr packArguments(AggregatePtr inner) {
  return rewriteRows(std::move(inner), [](Arguments arguments) {
    return Rewritten{{Vector::structure({arguments.begin(), arguments.end()}, arguments[0].size())}};
  });
}

AggregatePtr unpackArgument(AggregatePtr inner) {
  return rewriteRows(std::move(inner), [](Arguments arguments) {
    const Vector tuples = flatten(arguments[0]);
    return Rewritten{{tuples.children().begin(), tuples.children().end()}};
  });
}

AggregatePtr overFloats(AggregatePtr inner, std::span<const DataType> types) {
  std::vector<ConvertVector> converters;
  for (const DataType& type : types)
    converters.push_back(type.isDecimal() ? conversion(type, TypeId::Float64) : asFloat64);
  return rewriteRows(std::move(inner), [converters](Arguments arguments) {
    Rewritten rewritten;
    for (const ConvertVector& convert : converters) {
      rewritten.arguments.push_back(convert(arguments[rewritten.arguments.size()]));
    }
    return rewritten;
  });
}

AggregatePtr convertResult(AggregatePtr inner, ConvertVector convert) {
  return std::make_shared<ConvertResult>(std::move(inner), std::move(convert));
}

TypedAggregate castResult(const TypedAggregate& inner, const DataType& type) {
  return {convertResult(inner.function, conversion(inner.result, type)), type};
}

AggregatePtr skipNulls(AggregatePtr inner) { return rewriteRows(std::move(inner), withoutNullRows); }

TypedAggregate defaultIfEmpty(AggregatePtr inner, const DataType& result) {
  return {std::make_shared<DefaultIfEmpty>(std::move(inner), result), result};
}

AggregatePtr overElements(AggregatePtr inner, ErrorCode mismatch) {
  return rewriteRows(std::move(inner), [mismatch](Arguments arrays) { return toElements(arrays, mismatch); });
}

TypedAggregate sideBySide(std::span<const TypedAggregate> parts, std::vector<std::string> names) {
  std::vector<DataType> fields;
  for (const TypedAggregate& part : parts) fields.push_back(part.result);
  return {std::make_shared<SideBySide>(parts), DataType::tuple(std::move(fields), std::move(names))};
}

TypedAggregate alwaysNull() { return {std::make_shared<AlwaysNull>(), DataType().withNullable()}; }

Vector aggregateRows(const AggregateFunction& function, size_t count, Rows groups, Arguments arguments) {
  Buffer<char> bytes(count * function.stateBytes(), 0);
  const States states{bytes.data(), function.stateBytes()};
  Arena arena;
  if (!groups.empty()) function.update(states, groups, arguments, arena);
  Selection all;
  chooseRange(all, 0, count);
  return function.finish(states, all);
}

ConvertVector conversion(const DataType& from, const DataType& to, const TimeZone* time_zone) {
  if (from == to) return flatten;
  const CastRules rules{.time_zone = time_zone != nullptr ? time_zone : &TimeZone::utc()};
  return [cast = bindConversion(from, to, rules)](const Vector& values) {
    return flatten(applyFunction(cast, {&values, 1}, values.size()));
  };
}

Vector parameterAs(const Value& parameter, const DataType& type, const AggregateCall& call) {
  const DataType given = makeLiteral(parameter)->type;
  return conversion(given, type, call.time_zone)(Vector::constant(given, parameter, 1));
}

Vector asFloat64(const Vector& numbers) { return convertNumbers(flatten(numbers), PhysicalType::Float64); }
}  // namespace stoa
