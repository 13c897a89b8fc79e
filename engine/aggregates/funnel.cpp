// windowFunnel: how far a chain of events gets within a span of time.
#include <algorithm>
#include <string_view>
#include <vector>
#include "common/scheduler/task_group.h"
#include "common/types/value.h"
#include "engine/aggregates/events.h"

namespace stoa {
namespace {
struct Rules {
  size_t steps;
  UInt64 window;
  bool strict_deduplication = false;
  bool strict_order = false;
  bool strict_increase = false;
  bool strict_once = false;
  bool allow_reentry = false;
};

constexpr std::pair<std::string_view, bool Rules::*> kModes[] = {
    {"strict_deduplication", &Rules::strict_deduplication},
    {"strict_order", &Rules::strict_order},
    {"strict_increase", &Rules::strict_increase},
    {"strict_once", &Rules::strict_once},
    {"allow_reentry", &Rules::allow_reentry},
};

/// Events that have met the first few conditions in turn.
struct Chain {
  UInt64 first_time;
  UInt64 last_time;
  std::vector<const Event*> used;  ///< For strict_once: those at `last_time`.
};

class Funnel {
 public:
  explicit Funnel(const Rules& rules) : rules_(rules), chains_(rules.steps) {}

  /// Events of one time count in the order of their conditions, after those that meet none.
  UInt64 run(std::span<const Event> events) {
    while (!events.empty()) {
      checkCancelled();
      const auto now =
          events.first(std::ranges::upper_bound(events, events[0].time, {}, &Event::time) - events.begin());
      events = events.subspan(now.size());
      if (reached_ > 0 && std::ranges::count(now, 0, &Event::conditions) > 0) break;
      for (size_t step = 0; step < rules_.steps; ++step) {
        for (const Event& event : now) {
          if (event.meets(step) && !offer(event, step)) return reached_;
        }
      }
    }
    return reached_;
  }

 private:
  /// Rival chains are kept only for strict_once, and only the latest.
  static constexpr size_t kMaxRivals = 2 * kMaxConditions;

  /// Returns false once the answer is known.
  bool offer(const Event& event, size_t step) {
    if (step > 0 && rules_.strict_deduplication && step < reached_) return false;
    if (step > reached_) return reached_ == 0 || !rules_.strict_order || rules_.allow_reentry;
    if (step == 0) {
      keep({event.time, event.time}, event, step);
    } else {
      for (const Chain& chain : chains_[step - 1]) {
        if (continues(chain, event)) keep(chain, event, step);
      }
    }
    return reached_ < rules_.steps;
  }

  bool continues(const Chain& chain, const Event& event) const {
    return event.time - chain.first_time <= rules_.window &&
           (!rules_.strict_increase || chain.last_time < event.time) && std::ranges::count(chain.used, &event) == 0;
  }

  void keep(Chain chain, const Event& event, size_t step) {
    if (std::exchange(chain.last_time, event.time) != event.time) chain.used.clear();
    if (rules_.strict_once) chain.used.push_back(&event);
    std::vector<Chain>& rivals = chains_[step];
    if (rivals.size() == (rules_.strict_once ? kMaxRivals : 1)) rivals.erase(rivals.begin());
    rivals.push_back(std::move(chain));
    reached_ = std::max(reached_, step + 1);
  }

  const Rules& rules_;
  std::vector<std::vector<Chain>> chains_;  ///< By their last step.
  size_t reached_ = 0;
};

TypedAggregate bindFunnel(const AggregateCall& call) {
  if (call.integerParameter(0) < 0) throw Error(ErrorCode::BAD_ARGUMENTS, "The window of {} is negative", call.name);
  Rules rules{call.arguments.size() - 1, call.parameters[0].as<UInt64>()};
  for (size_t index = 1; index < call.parameters.size(); ++index) {
    const auto* mode =
        std::ranges::find_if(kModes, [&](auto& row) { return row.first == call.stringParameter(index); });
    if (mode == std::end(kModes)) {
      throw Error(ErrorCode::BAD_ARGUMENTS,
                  "{} has no mode '{}'. It has strict_deduplication, strict_order, strict_increase, strict_once and "
                  "allow_reentry",
                  call.name, call.stringParameter(index));
    }
    rules.*mode->second = true;
  }
  if (rules.allow_reentry && !rules.strict_order) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The mode allow_reentry of {} needs strict_order", call.name);
  }
  return overEvents(call, rules.strict_order, TypeId::UInt8,
                    [rules](std::span<const Event> events) { return Funnel(rules).run(events); });
}
}  // namespace

void registerFunnel(AggregateRegistry& registry) {
  registry.add({"windowFunnel",
                "windowFunnel(window, modes...)(time, conditions...): how many of the conditions are met in turn, "
                "within the window from the first.",
                bindFunnel, 2, AggregateDefinition::kAny, 1, AggregateDefinition::kAny});
}
}  // namespace stoa
