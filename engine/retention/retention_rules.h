// A table's retention rules, which are kept in its definition.
#pragma once
#include "engine/catalog/table_definition.h"
#include "sql/statement.h"

namespace stoa {
/// By namespace. The rule for the whole table is under NULL.
using RetentionRules = std::map<Value, ast::RetentionRule>;

RetentionRules readRetentionRules(const TableDefinition& definition);
void writeRetentionRules(const RetentionRules& rules, TableDefinition& definition);

/// The namespace's own rule, else the table's, else null.
const ast::RetentionRule* ruleFor(const RetentionRules& rules, const Value& name_space);
/// The first day of which the rule keeps any part.
Int32 oldestKeptDay(const ast::RetentionRule& rule, Int32 today);
/// Such as "31 DAY".
std::string periodText(const ast::RetentionRule& rule);
}  // namespace stoa
