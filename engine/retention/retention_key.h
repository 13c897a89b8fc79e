// Finds the namespace and the date in a table's partition key.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "engine/retention/retention_rules.h"

namespace stoa {
class TimeZone;

class RetentionKey {
 public:
  /// Throws BAD_ARGUMENTS, with the reason, if the key does not fit.
  RetentionKey(const TableDefinition& definition, const MergeTreeLayout& layout);
  static std::optional<RetentionKey> ifItFits(const MergeTreeTable& table);

  /// NULL if the table is partitioned by date alone.
  Value namespaceOf(const PartEntry& part) const { return namespace_type_ ? part.partition[0] : Value(); }
  /// The first and the last day of the part's partition.
  std::pair<Int32, Int32> daysOf(const PartEntry& part) const;
  /// In the time zone that the key's dates are in.
  Int32 dayAt(Int64 unix_seconds) const;
  /// A literal as a value of the namespace's type. NULL stays NULL. Throws if the table can have no such namespace.
  Value namespaceNamed(const Value& literal) const;

  using ReadDays = std::pair<Int32, Int32> (*)(const Value& element, const TimeZone& zone);

 private:
  std::string table_name_;
  std::optional<DataType> namespace_type_;
  size_t date_position_ = 0;
  ReadDays read_days_ = nullptr;
  const TimeZone* zone_ = nullptr;
};

/// A string as it is, an integer's digits, or nothing for NULL.
std::string namespaceText(const Value& name_space);
/// The opposite, for namespaces of a physical type. Nothing if none has this text.
std::optional<Value> namespaceOfText(const DataType& type, const std::string& text);
/// The same for a literal. Throws BAD_ARGUMENTS instead.
Value requireNamespace(const DataType& type, const Value& literal, std::string_view table_name);

/// Adds the rules to the definition, each in place of any earlier one for its namespace. Throws as RetentionKey does.
void addRetentionRules(std::span<const ast::RetentionRule> rules, TableDefinition& definition,
                       const std::string& table_name);
/// Whether the table has a rule or a budget.
bool isManaged(const MergeTreeTable& table);
/// For a new or altered table: throws if it has rules or a budget that its key does not allow.
void checkRetention(const MergeTreeTable& table);
}  // namespace stoa
