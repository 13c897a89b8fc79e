// Makes an aggregate function from its logic for one row.
//
// A kernel is the state itself: a plain struct whose zero bytes mean "no rows yet", with
//
//   void add(Inputs... values, Arena&);        one row, without NULLs
//   void merge(const Kernel& other, Arena&);
//   Result result() const;                     a number or a string_view
//
// and, where a run of rows can be folded faster than by add(), `void addAll(std::span<const Input>, Arena&)`.
// Each kernel compiles three small loops; constants and dictionaries are flattened to keep it at that.
#pragma once
#include "common/vectors/string_builder.h"
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/aggregate_registry.h"

namespace stoa {
/// Everything but the updates, for functions that read their arguments in their own way.
template <class Kernel>
class KernelStates : public AggregateFunction {
  static_assert(std::is_trivially_copyable_v<Kernel> && alignof(Kernel) <= 8);

 public:
  size_t stateBytes() const final { return (sizeof(Kernel) + 7) / 8 * 8; }

  void merge(States targets, Rows target_groups, States sources, Rows source_groups, Arena& arena) const final {
    for (size_t index = 0; index < target_groups.size(); ++index) {
      targets.at<Kernel>(target_groups[index]).merge(sources.at<Kernel>(source_groups[index]), arena);
    }
  }

  Vector finish(States states, Rows groups) const override {
    using Result = decltype(Kernel().result());
    if constexpr (FixedWidth<Result>) {
      Buffer<Result> results(groups.size());
      Result* next = results.data();
      for (const UInt32 group : groups) *next++ = states.at<Kernel>(group).result();
      return Vector::flat(std::move(results));
    } else {
      StringBuilder results(groups.size());
      for (const UInt32 group : groups) results.append(states.at<Kernel>(group).result());
      return std::move(results).finish();
    }
  }
};

/// Rows often come in runs of one group, where each update would wait for the one before it to be stored. So updates
/// go in batches of this many rows, and a batch with one group is folded in registers.
constexpr size_t kRunRows = 32;

inline bool isRun(const UInt32* groups) {
  if (groups[0] != groups[kRunRows - 1]) return false;
  UInt32 difference = 0;
  for (size_t index = 0; index < kRunRows; ++index) difference |= groups[index] ^ groups[0];
  return difference == 0;
}

/// Calls `add_run(begin, end)` for long stretches of rows that share a group, and `add_row(row)` for all other rows.
template <class AddRun, class AddRow>
void forRunsAndRows(Rows groups, AddRun add_run, AddRow add_row) {
  for (size_t begin = 0, end = 0; begin < groups.size(); begin = end) {
    while (end + kRunRows <= groups.size() && groups[end] == groups[begin] && isRun(&groups[end])) end += kRunRows;
    if (end > begin) {
      add_run(begin, end);
      continue;
    }
    end = begin + kRunRows < groups.size() ? begin + kRunRows : groups.size();
    for (size_t row = begin; row < end; ++row) add_row(row);
  }
}

template <class Kernel, class... Inputs>
class KernelAggregate : public KernelStates<Kernel> {
 public:
  void update(States states, Rows groups, std::span<const Vector> arguments, Arena& arena) const override {
    withInputs(arguments, [states, groups, &arena](const Inputs*... inputs) {
      forRunsAndRows(
          groups,
          [&](size_t begin, size_t end) {
            addRun(states.at<Kernel>(groups[begin]), end - begin, arena, inputs + begin...);
          },
          [=, &arena](size_t row) { states.at<Kernel>(groups[row]).add(inputs[row]..., arena); });
    });
  }

  void updateOne(char* state, size_t rows, std::span<const Vector> arguments, Arena& arena) const override {
    if (rows == 0) return;
    withInputs(arguments,
               [&](const Inputs*... inputs) { addRun(States{state, 0}.at<Kernel>(0), rows, arena, inputs...); });
  }

 private:
  template <class Body>
  static void withInputs(std::span<const Vector> arguments, Body body) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      body(flatten(arguments[kIndex]).template data<Inputs>()...);
    }(std::index_sequence_for<Inputs...>());
  }

  [[gnu::noinline]] static void addRun(Kernel& state, size_t rows, Arena& arena, const Inputs*... inputs) {
    if constexpr (requires { &Kernel::addAll; }) {
      state.addAll(std::span(inputs, rows)..., arena);
    } else {
      Kernel local = state;  // The compiler keeps a local in registers.
      for (size_t row = 0; row < rows; ++row) local.add(inputs[row]..., arena);
      state = local;
    }
  }
};

template <class Kernel, class... Inputs>
AggregatePtr fromKernel() {
  return std::make_shared<KernelAggregate<Kernel, Inputs...>>();
}

/// With the number that `formula` makes of a state in place of the kernel's own result.
template <class Kernel, class... Inputs, class Formula>
AggregatePtr fromKernel(Formula formula) {
  class WithFormula final : public KernelAggregate<Kernel, Inputs...> {
   public:
    explicit WithFormula(Formula formula) : formula_(std::move(formula)) {}

    Vector finish(States states, Rows groups) const override {
      Buffer<std::invoke_result_t<Formula, const Kernel&>> results;
      for (const UInt32 group : groups) results.append(formula_(states.at<Kernel>(group)));
      return Vector::flat(std::move(results));
    }

   private:
    Formula formula_;
  };
  return std::make_shared<WithFormula>(std::move(formula));
}
}  // namespace stoa
