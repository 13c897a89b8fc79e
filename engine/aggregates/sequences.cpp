// sequenceMatch and sequenceCount: patterns over events. Matches are found from the pattern's end backwards, for all
// starting places at once, so no pattern takes exponential time.
#include <algorithm>
#include <charconv>
#include <numeric>
#include <string_view>
#include <vector>
#include "common/scheduler/task_group.h"
#include "engine/aggregates/events.h"

namespace stoa {
namespace {
struct Step {
  enum class Kind : UInt8 { Condition, AnyEvent, AnyEvents, Delay };
  Kind kind;
  size_t condition = 0;
  /// A Delay passes over events up to one that is this long after the step before.
  Int128 least = 0;
  Int128 most = UINT64_MAX;

  bool takesEvent() const { return kind == Kind::Condition || kind == Kind::AnyEvent; }
};

class PatternParser {
 public:
  PatternParser(std::string_view pattern, size_t conditions)
      : pattern_(pattern), rest_(pattern), conditions_(conditions) {}

  std::vector<Step> parse() {
    std::vector<Step> steps{{Step::Kind::AnyEvents}};
    while (!rest_.empty()) {
      steps.push_back(step());
      if (steps.back().kind == Step::Kind::Delay && steps[steps.size() - 2].kind == Step::Kind::Delay) {
        throw Error(ErrorCode::BAD_ARGUMENTS, "In the pattern '{}', one time condition follows another", pattern_);
      }
    }
    return steps;
  }

 private:
  Step step() {
    if (accept(".*")) return {Step::Kind::AnyEvents};
    if (accept(".")) return {Step::Kind::AnyEvent};
    if (accept("(?t<=")) return {.kind = Step::Kind::Delay, .most = closingNumber()};
    if (accept("(?t<")) return {.kind = Step::Kind::Delay, .most = closingNumber() - 1};
    if (accept("(?t>=")) return {.kind = Step::Kind::Delay, .least = closingNumber()};
    if (accept("(?t>")) return {.kind = Step::Kind::Delay, .least = closingNumber() + 1};
    if (accept("(?t==")) {
      const Int128 delay = closingNumber();
      return {.kind = Step::Kind::Delay, .least = delay, .most = delay};
    }
    if (!accept("(?")) fail();
    const auto number = static_cast<UInt64>(closingNumber());
    if (number == 0 || number > conditions_) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "The pattern '{}' names condition {} of {}", pattern_, number, conditions_);
    }
    return {Step::Kind::Condition, number - 1};
  }

  Int128 closingNumber() {
    UInt64 number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    rest_.remove_prefix(end - rest_.data());
    if (error != std::errc() || !accept(")")) fail();
    return number;
  }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  [[noreturn]] void fail() const {
    throw Error(ErrorCode::SYNTAX_ERROR, "Cannot read the pattern '{}' at position {}: it takes (?1), (?t>5), . and .*",
                pattern_, pattern_.size() - rest_.size());
  }

  std::string_view pattern_;
  std::string_view rest_;
  size_t conditions_;
};

constexpr UInt32 kNoMatch = UINT32_MAX;

/// For each place, where the earliest match from there ends. Place `events.size()` is the end.
Selection matchEnds(std::span<const Step> steps, std::span<const Event> events) {
  const auto count = static_cast<UInt32>(events.size());
  Selection ends(count + 1);
  std::iota(ends.begin(), ends.end(), 0);
  Selection later(count + 1);
  Selection next_match(count + 1);  // The first place from each on where the later steps match, or the end.
  for (size_t index = steps.size(); index-- > 0;) {
    checkCancelled();
    const Step& step = steps[index];
    std::swap(ends, later);
    next_match[count] = count;
    ends[count] = step.takesEvent() || step.least > 0 ? kNoMatch : later[count];
    for (UInt32 place = count; place-- > 0;) {
      next_match[place] = later[place] != kNoMatch ? place : next_match[place + 1];
      if (step.takesEvent()) {
        ends[place] =
            step.kind == Step::Kind::AnyEvent || events[place].meets(step.condition) ? later[place + 1] : kNoMatch;
      } else if (step.kind == Step::Kind::AnyEvents) {
        ends[place] = later[next_match[place]];
      } else {
        const Int128 since = events[steps[index - 1].takesEvent() && place > 0 ? place - 1 : place].time;
        const auto first = std::ranges::lower_bound(events.subspan(place), since + step.least, {}, &Event::time);
        const UInt32 found = next_match[std::to_address(first) - events.data()];
        ends[place] = found < count && events[found].time - since <= step.most ? later[found] : kNoMatch;
      }
    }
  }
  return ends;
}

template <bool kCounts>
TypedAggregate bindSequence(const AggregateCall& call) {
  if (call.arguments.size() < 3) {
    throw Error(ErrorCode::TOO_FEW_ARGUMENTS_FOR_FUNCTION, "{} takes a time and at least two conditions", call.name);
  }
  const auto measure = [steps = PatternParser(call.stringParameter(0), call.arguments.size() - 1).parse()](
                           std::span<const Event> events) -> UInt64 {
    const Selection ends = matchEnds(steps, events);
    if (!kCounts) return ends[0] != kNoMatch;
    UInt64 matches = 0;
    for (UInt32 place = 0; place < events.size() && ends[place] != kNoMatch; ++matches) {
      place = std::max(ends[place], place + 1);
    }
    return matches;
  };
  return overEvents(call, false, kCounts ? TypeId::UInt64 : TypeId::UInt8, measure);
}
}  // namespace

void registerSequences(AggregateRegistry& registry) {
  registry.add({"sequenceMatch",
                "sequenceMatch(pattern)(time, conditions...): whether events follow a pattern such as "
                "'(?1).*(?2)(?t<=60)(?3)'.",
                bindSequence<false>, 1, AggregateDefinition::kAny, 1, 1});
  registry.add({"sequenceCount", "How often the pattern of sequenceMatch occurs, without overlaps.", bindSequence<true>,
                1, AggregateDefinition::kAny, 1, 1});
}
}  // namespace stoa
