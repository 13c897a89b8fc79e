// Describes plans and pipelines for EXPLAIN.
#include "engine/plan/plan_text.h"
#include "engine/plan/grouping_hints.h"
#include "engine/plan/plan.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
using Lines = std::vector<std::string>;
using Note = std::function<std::string(const PlanNode&)>;

template <class Items, class Describe>
std::string listOf(const Items& items, Describe describe) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + describe(item);
  return text;
}

/// A constant may be all the rows of a subquery.
std::string shortened(std::string text) {
  constexpr size_t kMaxConstantBytes = 200;
  if (text.size() <= kMaxConstantBytes) return text;
  size_t end = kMaxConstantBytes;
  while (end > 0 && (static_cast<UInt8>(text[end]) & 0xC0) == 0x80) --end;  // Not within a UTF-8 character.
  return text.substr(0, end) + "...";
}

/// Computed columns have no names in a plan. Each is called by its expression, once the step that makes it is
/// described.
class StepDescriber final : public ColumnNames {
 public:
  StepDescriber(const Plan& plan, bool indexes, const Note& note) : indexes_(indexes), note_(note) {
    for (const NamedType& column : plan.columns) names_.push_back(column.name);
  }

  Lines describeTree(const PlanNode& node) {
    Lines below;
    for (const PlanNode& input : node.inputs) {
      for (const std::string& line : describeTree(input)) below.push_back("  " + line);
    }
    Lines lines = std::visit([&](const auto& step) { return describe(step); }, node.step);
    if (note_) lines[0] += note_(node);
    lines.insert(lines.end(), below.begin(), below.end());
    return lines;
  }

 private:
  Lines describe(const ScanStep& scan) const {
    const ScanRequest& request = scan.request;
    const std::string columns = namesOf(std::span(request.columns).first(request.output_count));
    Lines lines{"Scan " + scan.table->name() + (columns.empty() ? "" : ": " + columns)};
    for (const ExpressionPtr& filter : request.filters) lines.push_back("  Where: " + textOf(filter));
    if (request.limit) lines.push_back(fmt::format("  Rows wanted: {}", *request.limit));
    if (scan.in_key_order) lines.emplace_back("  In key order, so no sort is needed");
    if (!indexes_) return lines;
    for (const std::string& line : scan.table->explainIndexes(request)) lines.push_back("  " + line);
    return lines;
  }

  Lines describe(const FilterStep& filter) const { return {"Filter: " + textOf(filter.condition)}; }

  Lines describe(const ProjectStep& project) {
    const std::string items =
        listOf(project.items, [this](const auto& item) { return define(item.id, textOf(item.expression)); });
    return {"Project: " + (items.empty() ? "no columns" : items)};
  }

  Lines describe(const AggregateStep& aggregate) {
    const std::string items = listOf(aggregate.items, [this](const AggregateStep::Item& item) {
      const BoundAggregate& function = item.aggregate;
      return define(item.id, fmt::format("{}{}({}{})", function.name, function.filtered ? "If" : "",
                                         function.distinct ? "DISTINCT " : "", namesOf(item.arguments)));
    });
    Lines lines{fmt::format("Aggregate{}{}{}{}{}", aggregate.in_order ? " in order" : "",
                            aggregate.keys.empty() ? "" : " by ", namesOf(aggregate.keys), items.empty() ? "" : ": ",
                            items)};
    if (aggregate.hints) describe(*aggregate.hints, lines);
    return lines;
  }

  void describe(const GroupingHints& hints, Lines& lines) const {
    if (hints.top_count) lines.push_back("  Skips hash bins too light for the top by: " + names_[*hints.top_count]);
    if (hints.order)
      lines.push_back("  Finishes groups as it reads, in the order of: " + namesOf(hints.sorted_columns));
    if (hints.partitions_inputs) lines.emplace_back("  Partitions rows instead of states while keys do not repeat");
    if (hints.ranges.empty()) return;
    lines.push_back("  Packs by min/max: " + listOf(hints.ranges, [this](auto& range) { return names_[range.first]; }));
  }

  Lines describe(const OperatorStep& step) { return {step.op->describe(*this)}; }

  Lines describe(const JoinStep& join) {
    constexpr std::string_view kKinds[] = {"Inner", "Left", "Right", "Full"};
    constexpr std::string_view kMatches[] = {"", " any", " semi", " anti", " asof", " mark", " single"};
    const auto compare = [this](const JoinStep::Key& key, std::string_view sign) {
      return fmt::format("{} {} {}", names_[key.left], sign, names_[key.right]);
    };
    std::string keys = listOf(join.keys, [&](const auto& key) { return compare(key, key.nulls_match ? "<=>" : "="); });
    if (const auto& asof = join.asof) {
      const std::string sign = std::string(asof->left_is_greater ? ">" : "<") + (asof->or_equal ? "=" : "");
      keys += (keys.empty() ? "" : ", ") + compare(asof->key, sign);
    }
    if (join.mark) define(*join.mark, "matched");
    Lines lines{fmt::format("{}{} join{}", kKinds[static_cast<size_t>(join.kind)],
                            kMatches[static_cast<size_t>(join.matches)],
                            keys.empty() ? " of all pairs" : " on " + keys)};
    if (join.condition) lines.push_back("  Where: " + textOf(join.condition));
    return lines;
  }

  static Lines describe(const UnionStep& /*united*/) { return {"Union"}; }

  Lines describe(const DistinctStep& distinct) const { return {"Distinct: " + namesOf(distinct.keys)}; }

  Lines describe(const SortStep& sort) const {
    const std::string keys = listOf(sort.keys, [this](const SortStep::Key& key) {
      return names_[key.column] + (key.order.descending ? " DESC" : "") + (key.order.nulls_first ? " NULLS FIRST" : "");
    });
    return {sort.limit ? fmt::format("Top {} by {}", *sort.limit, keys) : "Sort by " + keys};
  }

  static Lines describe(const LimitStep& limit) {
    return {"Limit" + (limit.limit ? fmt::format(" {}", *limit.limit) : "") +
            (limit.offset > 0 ? fmt::format(" offset {}", limit.offset) : "")};
  }

  Lines describe(const FetchStep& fetch) const {
    return {"Fetch " + fetch.table->name() + ": " + namesOf(fetch.columns)};
  }

  std::string namesOf(std::span<const ColumnId> ids) const override {
    return listOf(ids, [this](ColumnId id) { return names_[id]; });
  }

  std::string namesOf(std::span<const ScanColumn> columns) const {
    return listOf(columns, [this](const ScanColumn& column) { return names_[column.id]; });
  }

  std::string textOf(const ExpressionPtr& expression) const {
    if (expression->isColumn()) return names_[expression->column];
    if (expression->isConstant()) return shortened(toString(*expression));
    return expression->name + '(' + listOf(expression->arguments, [this](const auto& part) { return textOf(part); }) +
           ')';
  }

  /// Long names are replaced by the column's number, or they could double in length at each step.
  std::string define(ColumnId id, const std::string& text) override {
    constexpr size_t kMaxNameBytes = 60;
    names_[id] = text.size() <= kMaxNameBytes ? text : fmt::format("#{}", id);
    return text.size() <= kMaxNameBytes ? text : text + " AS " + names_[id];
  }

  bool indexes_;
  const Note& note_;
  std::vector<std::string> names_;
};
}  // namespace

Lines describePlan(const Plan& plan, bool indexes, const Note& note) {
  return StepDescriber(plan, indexes, note).describeTree(plan.root);
}

Lines describePipelines(std::span<const Pipeline> pipelines) {
  Lines lines;
  for (const Pipeline& pipeline : pipelines) {
    lines.push_back(fmt::format("Pipeline {}, on up to {} {}", &pipeline - pipelines.data() + 1, pipeline.max_lanes,
                                pipeline.max_lanes == 1 ? "thread" : "threads"));
    lines.push_back("  " + pipeline.source->name());
    for (size_t i = 0; i <= pipeline.transforms.size(); ++i) {
      if (pipeline.gate == i) lines.emplace_back("  (in order from here)");
      if (i < pipeline.transforms.size()) lines.push_back("  " + pipeline.transforms[i]->name());
    }
    lines.push_back("  " + (pipeline.sink ? pipeline.sink->name() : "Output"));
  }
  return lines;
}
}  // namespace stoa
