// The shapes of partition key that retention understands.
#include "engine/retention/retention_key.h"
#include "common/text/column_parser.h"
#include "common/text/escaping.h"
#include "common/time/time_zone.h"
#include "engine/binder/binder.h"
#include "engine/catalog/table_keys.h"
#include "engine/functions/function_context.h"
#include "sql/parser.h"

namespace stoa {
namespace {
using Days = std::pair<Int32, Int32>;

Days oneDay(Int32 day) { return {day, day}; }
Days readDate(const Value& date, const TimeZone& /*zone*/) { return oneDay(date.as<Int32>()); }
Days readMidnight(const Value& time, const TimeZone& zone) { return oneDay(zone.dayAt(time.as<Int64>())); }
Days readDayDigits(const Value& digits, const TimeZone& /*zone*/) {
  const auto number = digits.as<Int32>();
  return oneDay(dayOf({number / 10000, number / 100 % 100, number % 100}));
}
Days readMonthDigits(const Value& digits, const TimeZone& /*zone*/) {
  const Int32 month = digits.as<Int32>() / 100 * 12 + digits.as<Int32>() % 100 - 1;
  return {dayInMonth(month, 1), dayInMonth(month, 31)};
}

constexpr std::pair<std::string_view, RetentionKey::ReadDays> kDateFunctions[] = {{"toDate", readDate},
                                                                                  {"toDate32", readDate},
                                                                                  {"toYYYYMMDD", readDayDigits},
                                                                                  {"toStartOfDay", readMidnight},
                                                                                  {"toYYYYMM", readMonthDigits}};

/// Null if the element is no date. The type does not tell: toMonday() gives a Date too, but one that stands for a week.
RetentionKey::ReadDays dateReaderOf(const std::string& text, const Expression& element) {
  if (element.type.isNullable()) return nullptr;
  if (element.isColumn() && element.type.isDate()) return readDate;
  const ast::ExprPtr written = parseExpression(text);
  for (const auto& [name, read] : kDateFunctions) {
    if (written->isCall(name)) return read;
  }
  return nullptr;
}

/// The zone that a date function names, else its argument's, else the table's.
const TimeZone& zoneOf(const ast::Expr& element, const TableDefinition& definition) {
  const TimeZone& table_zone = TimeZone::byName(definition.time_zone);
  if (element.arguments.empty()) return table_zone;
  const auto bind = [&](const ast::ExprPtr& argument) {
    return bindExpression(*argument, definition.schema(), {&table_zone, &table_zone});
  };
  const Value named = element.arguments.size() > 1 ? bind(element.arguments[1])->value : Value();
  if (named.kind() == Value::Kind::String && !named.string().empty()) return TimeZone::byName(named.string());
  return TimeZone::of(bind(element.arguments[0])->type, table_zone);
}
}  // namespace

RetentionKey::RetentionKey(const TableDefinition& definition, const MergeTreeLayout& layout)
    : table_name_(layout.name) {
  const auto refuse = [&](std::string_view reason) {
    throw Error(
        ErrorCode::BAD_ARGUMENTS,
        "Table {} cannot have retention or a storage budget: {}. It needs PARTITION BY (namespace, date), or by "
        "the date alone, where the date is a Date column or made by toDate, toYYYYMMDD, toStartOfDay or toYYYYMM",
        table_name_, reason);
  };
  const std::vector<ExpressionPtr>& key = layout.partition_key;
  for (; date_position_ < key.size(); ++date_position_) {
    read_days_ = dateReaderOf(definition.partition_key[date_position_], *key[date_position_]);
    if (read_days_ != nullptr) break;
  }
  if (read_days_ == nullptr)
    refuse(key.empty() ? "it has no partition key" : "its partition key has no date that is never NULL");
  if (key.size() > 1) {
    const DataType& type = key[0]->type;
    if (date_position_ == 0) refuse("its partition key begins with the date");
    if (type.isNullable() || !(type.isString() || type.isInteger())) {
      refuse(fmt::format("its namespace {} is a {}, not a string or an integer", definition.partition_key[0],
                         type.name()));
    }
    namespace_type_ = DataType::of(type.physical());
  }
  zone_ = &zoneOf(*parseExpression(definition.partition_key[date_position_]), definition);
}

std::optional<RetentionKey> RetentionKey::ifItFits(const MergeTreeTable& table) {
  try {
    return RetentionKey(table.definition(), table.layout());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::BAD_ARGUMENTS) throw;
    return std::nullopt;
  }
}

Days RetentionKey::daysOf(const PartEntry& part) const { return read_days_(part.partition[date_position_], *zone_); }

Int32 RetentionKey::dayAt(Int64 unix_seconds) const { return zone_->dayAt(unix_seconds); }

Value RetentionKey::namespaceNamed(const Value& literal) const {
  if (literal.isNull()) return literal;
  if (!namespace_type_) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "Table {} is partitioned by date alone, so it has no namespaces",
                table_name_);
  }
  return requireNamespace(*namespace_type_, literal, table_name_);
}

std::string namespaceText(const Value& name_space) {
  if (name_space.kind() == Value::Kind::Signed) return std::to_string(name_space.as<Int64>());
  if (name_space.kind() == Value::Kind::Unsigned) return std::to_string(name_space.as<UInt64>());
  return name_space.isNull() ? "" : name_space.string();
}

std::optional<Value> namespaceOfText(const DataType& type, const std::string& text) {
  std::optional<Value> value = type.isString() ? Value(text) : parseValue(type, text);
  return value && namespaceText(*value) == text ? value : std::nullopt;
}

Value requireNamespace(const DataType& type, const Value& literal, std::string_view table_name) {
  const std::string text = namespaceText(literal);
  if (std::optional<Value> value = namespaceOfText(type, text)) return *std::move(value);
  throw Error(ErrorCode::BAD_ARGUMENTS, "The namespaces of table {} are of type {}, which {} is not", table_name,
              type.name(), quoteExcerpt(text));
}

void addRetentionRules(std::span<const ast::RetentionRule> rules, TableDefinition& definition,
                       const std::string& table_name) {
  if (rules.empty()) return;
  const RetentionKey key(definition, bindLayout(table_name, definition));
  RetentionRules all = readRetentionRules(definition);
  for (ast::RetentionRule rule : rules) {
    rule.name_space = key.namespaceNamed(rule.name_space);
    all[rule.name_space] = rule;
  }
  writeRetentionRules(all, definition);
}

bool isManaged(const MergeTreeTable& table) {
  return table.settings().storage_budget_bytes > 0 || table.settings().target_disk_utilization > 0 ||
         !readRetentionRules(table.definition()).empty();
}

void checkRetention(const MergeTreeTable& table) {
  if (!isManaged(table)) return;
  const RetentionKey key(table.definition(), table.layout());
  for (const auto& [name_space, rule] : readRetentionRules(table.definition())) {
    if (key.namespaceNamed(name_space) == name_space) continue;
    throw Error(ErrorCode::BAD_ARGUMENTS, "The retention rule for namespace {} does not suit the key of table {}",
                quoteExcerpt(namespaceText(name_space)), table.fullName());
  }
}
}  // namespace stoa
