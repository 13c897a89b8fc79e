// The stored form of retention rules, and their arithmetic.
#include "engine/retention/retention_rules.h"
#include "common/io/binary.h"
#include "common/time/calendar.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
constexpr std::string_view kExtraName = "retention";
using Unit = ast::RetentionRule::Unit;
}  // namespace

RetentionRules readRetentionRules(const TableDefinition& definition) {
  RetentionRules rules;
  const auto stored = definition.extras.find(kExtraName);
  if (stored == definition.extras.end()) return rules;
  for (BinaryReader in(stored->second, "A table's retention"); !in.atEnd();) {
    const ast::RetentionRule rule{in.readVarint(), in.readFixed<Unit>(), in.readValue(), in.readFixed<bool>()};
    if (rule.unit > Unit::Year) in.fail("a rule has an unknown unit");
    rules[rule.name_space] = rule;
  }
  return rules;
}

void writeRetentionRules(const RetentionRules& rules, TableDefinition& definition) {
  BinaryWriter out;
  for (const auto& [name_space, rule] : rules) {
    out.writeVarint(rule.count);
    out.writeFixed(rule.unit);
    out.writeValue(name_space);
    out.writeFixed(rule.is_protected);
  }
  definition.extras.erase(std::string(kExtraName));
  if (!rules.empty()) definition.extras.emplace(kExtraName, std::move(out).finish());
}

const ast::RetentionRule* ruleFor(const RetentionRules& rules, const Value& name_space) {
  auto found = rules.find(name_space);
  if (found == rules.end()) found = rules.find(Value());
  return found == rules.end() ? nullptr : &found->second;
}

Int32 oldestKeptDay(const ast::RetentionRule& rule, Int32 today) {
  const auto count = static_cast<Int32>(std::min<UInt64>(rule.count, kMaxDate));  // That reaches back past any Date.
  if (rule.unit == Unit::Day) return today - count;
  const Int32 month = monthNumber(today) - count * (rule.unit == Unit::Year ? 12 : 1);
  return dayInMonth(std::max(month, monthNumber(0) - 1), civilDate(today).day);
}

std::string periodText(const ast::RetentionRule& rule) { return formatRetention({rule.count, rule.unit}); }
}  // namespace stoa
