#include "engine/operators/windows/window_functions.h"
#include <algorithm>
#include <array>
#include <string>
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/aggregate_registry.h"

namespace stoa {
namespace {
/// Where a row and its peers stand, counted from the beginning of their partition.
struct Place {
  UInt64 row, first_peer, peers_end, partition_rows;
};

template <class Formula>
Vector fromPlaces(const WindowRows& rows, Formula formula) {
  Buffer<decltype(formula(Place()))> results(rows.peers.size());
  for (UInt32 row = 0; row < results.size(); ++row) {
    const auto [begin, end] = rows.partitions[row];
    results[row] = formula(Place{row - begin, rows.peers[row].begin - begin, rows.peers[row].end - begin, end - begin});
  }
  return Vector::flat(std::move(results));
}

UInt64 rowNumber(Place place) { return place.row + 1; }
UInt64 rank(Place place) { return place.first_peer + 1; }
Float64 percentRank(Place place) {
  return static_cast<Float64>(place.first_peer) / std::max(static_cast<Float64>(place.partition_rows - 1), 1.0);
}
Float64 cumeDist(Place place) {
  return static_cast<Float64>(place.peers_end) / static_cast<Float64>(place.partition_rows);
}

template <auto kFormula>
BoundWindowFunction bindPlace(Call& call) {
  call.expectCount(0);
  return {DataType::of(physicalTypeOf<decltype(kFormula({}))>()),
          [](const WindowRows& rows, const WindowFrame&, Vectors) { return fromPlaces(rows, kFormula); }};
}

BoundWindowFunction bindDenseRank(Call& call) {
  call.expectCount(0);
  return {TypeId::UInt64,
          [](const WindowRows& rows, const WindowFrame&, Vectors) { return Vector::flat(rows.denseRanks()); }};
}

BoundWindowFunction bindNtile(Call& call) {
  call.expectCount(1);
  if (!call.isConstant(0) || !call.type(0).isInteger() || call.constant(0).isNull() || call.constant(0) <= Value(0)) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The number of buckets of ntile must be a positive integer constant");
  }
  const auto bucket = [buckets = call.constant(0).as<UInt64>()](Place place) {
    const UInt64 size = place.partition_rows / buckets;
    const UInt64 larger = place.partition_rows % buckets;
    return 1 + (place.row < larger * (size + 1) ? place.row / (size + 1) : (place.row - larger) / size);
  };
  return {TypeId::UInt64,
          [=](const WindowRows& rows, const WindowFrame&, Vectors) { return fromPlaces(rows, bucket); }};
}

enum class Origin : UInt8 { BeforeRow, AfterRow, FrameBegin };

/// Of arguments (value, offset, default): the value at the offset from the origin if that is within the row's range.
Vector valuesAt(Origin origin, const RowRanges& ranges, Vectors arguments) {
  const auto count = static_cast<UInt32>(ranges.size());
  const Int64 least = origin == Origin::FrameBegin ? 1 : 0;
  Selection picked(count);
  for (UInt32 row = 0; row < count; ++row) {
    const Int64 given = arguments[1].data<Int64>()[row];
    if (given < least) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "A window function's offset must be from {} to {}, not {}", least,
                  INT64_MAX, given);
    }
    const Int64 offset = std::min<Int64>(given - least, count);
    const Int64 target =
        (origin == Origin::FrameBegin ? ranges[row].begin : row) + (origin == Origin::BeforeRow ? -offset : offset);
    picked[row] = target >= ranges[row].begin && target < ranges[row].end ? target : count + row;
  }
  return gather(concatenate(std::array{arguments[0], arguments[2]}), picked);
}

template <Origin kOrigin, bool kInFrame>
BoundWindowFunction bindValueAt(Call& call) {
  if (call.size() == 0) throw Error(ErrorCode::TOO_FEW_ARGUMENTS_FOR_FUNCTION, "{} needs a value", call.name());
  call.expectCount(kOrigin == Origin::FrameBegin ? 2 : 1, kOrigin == Origin::FrameBegin ? 2 : 3);
  if (call.size() == 1) call.arguments().push_back(makeLiteral(Value(1)));
  if (!call.type(1).isInteger() || call.type(1).isNullable()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The offset of {} must be an integer, not {}", call.name(),
                call.type(1).name());
  }
  call.convert(1, TypeId::Int64);
  if (call.size() == 2) call.arguments().push_back(makeConstant(call.type(0).defaultValue(), call.type(0)));
  return {call.convertToSupertype(std::array<size_t, 2>{0, 2}).withLowCardinality(false),
          [](const WindowRows& rows, const WindowFrame& frame, Vectors arguments) {
            return kInFrame ? valuesAt(kOrigin, rows.frames(frame), arguments)
                            : valuesAt(kOrigin, rows.partitions, arguments);
          }};
}

constexpr WindowFunction kFunctions[] = {
    {"row_number", "The number of the row within its window's partition, from 1.", bindPlace<rowNumber>},
    {"rank", "The row_number of the first row with the same ORDER BY keys, so ties leave gaps.", bindPlace<rank>},
    {.name = "denseRank", .help = "The rank without gaps.", .bind = bindDenseRank, .alias = "dense_rank"},
    {.name = "percentRank",
     .help = "The share of the partition's other rows that sort before the row.",
     .bind = bindPlace<percentRank>,
     .refuses_frame = true,
     .alias = "percent_rank"},
    {.name = "cume_dist",
     .help = "The share of the partition's rows that sort before the row or with it.",
     .bind = bindPlace<cumeDist>,
     .refuses_frame = true},
    {.name = "ntile",
     .help = "ntile(n): which of n even buckets of its partition the row is in, from 1.",
     .bind = bindNtile,
     .refuses_frame = true,
     .needs_order = true},
    {.name = "lag",
     .help = "lag(x, offset = 1, default): x that many rows earlier in the partition.",
     .bind = bindValueAt<Origin::BeforeRow, false>,
     .refuses_frame = true},
    {.name = "lead",
     .help = "lead(x, offset = 1, default): x that many rows later in the partition.",
     .bind = bindValueAt<Origin::AfterRow, false>,
     .refuses_frame = true},
    {.name = "lagInFrame",
     .help = "As lag, but gives the default for a row outside the frame.",
     .bind = bindValueAt<Origin::BeforeRow, true>,
     .any_case = false},
    {.name = "leadInFrame",
     .help = "As lead, but gives the default for a row outside the frame.",
     .bind = bindValueAt<Origin::AfterRow, true>,
     .any_case = false},
    {"nth_value", "nth_value(x, n): x in the frame's row n, counted from 1.", bindValueAt<Origin::FrameBegin, true>},
};

TypedAggregate askForWindow(const AggregateCall& call) {
  throw Error(ErrorCode::BAD_ARGUMENTS, "{} is a window function: it needs OVER, and takes no combinators", call.name);
}
}  // namespace

const WindowFunction* findWindowFunction(std::string_view name) {
  const AggregateRegistry::Spelling* spelling = AggregateRegistry::instance().find(name);
  if (spelling == nullptr) return nullptr;
  const auto* found = std::ranges::find(kFunctions, spelling->definition->name, &WindowFunction::name);
  return found == std::end(kFunctions) ? nullptr : found;
}

void registerWindowFunctions(AggregateRegistry& registry) {
  for (const WindowFunction& function : kFunctions) {
    registry.add({.name = std::string(function.name),
                  .help = std::string(function.help) + " Needs OVER.",
                  .bind = askForWindow,
                  .min_arguments = 0,
                  .max_arguments = AggregateDefinition::kAny,
                  .case_insensitive = function.any_case});
    if (!function.alias.empty()) registry.addAlias(std::string(function.alias), function.name, true);
  }
}
}  // namespace stoa
