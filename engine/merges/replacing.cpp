// ReplacingMergeTree([version[, is_deleted]]): of each key, the newest row with the highest version stays.
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/catalog/table_definition.h"
#include "engine/merges/row_folding.h"

namespace stoa {
namespace {
class Replacing final : public RowFolding {
 public:
  Replacing(std::optional<size_t> version, std::optional<size_t> is_deleted)
      : version_(version), is_deleted_(is_deleted) {}

  Selection survivors(const KeyGroups& groups, const ColumnGetter& column, Occasion occasion) const override {
    const Vector deleted = is_deleted_ && occasion != Occasion::Merge ? column(*is_deleted_) : Vector();
    Vector versions;  // Read only once some key has several rows.
    Selection kept;
    for (size_t group = 0; group < groups.size(); ++group) {
      const Rows rows = groups[group];
      UInt32 best = rows.back();
      for (size_t older = rows.size() - 1; version_ && older-- > 0;) {
        if (!versions) versions = column(*version_);
        if (compareRows(versions, rows[older], versions, best) > 0) best = rows[older];
      }
      if (!deleted || deleted.data<UInt8>()[best] == 0) kept.append(best);
    }
    return kept;
  }

  bool ranksBy(size_t position) const override { return position == version_; }

  void checkRows(const Block& block) const override {
    if (!is_deleted_) return;
    const Vector flags = flatten(block.columns[*is_deleted_]);
    for (const UInt8 flag : flags.span<UInt8>()) {
      if (flag > 1) throw Error(ErrorCode::INCORRECT_DATA, "The is_deleted column must hold 0 or 1, not {}", flag);
    }
  }

 private:
  const std::optional<size_t> version_;
  const std::optional<size_t> is_deleted_;
};

bool canBeVersion(const DataType& type) { return type.isInteger() || type.isDateOrTime(); }
bool canBeFlag(const DataType& type) { return type.id() == TypeId::UInt8 || type.id() == TypeId::Bool; }
}  // namespace

std::shared_ptr<const RowFolding> bindReplacing(const TableDefinition& definition, const MergeTreeLayout& /*layout*/) {
  const auto argument = [&](size_t index, bool (*suits)(const DataType&), std::string_view rule) {
    if (index >= definition.engine_arguments.size()) return std::optional<size_t>();
    const size_t position = columnOfArgument(definition, definition.engine_arguments[index]);
    const ColumnDescription& column = definition.columns[position];
    if (suits(column.type) && !column.type.isNullable()) return std::optional(position);
    throw Error(ErrorCode::BAD_TYPE_OF_FIELD, "{}, and column {} is {}", rule, column.name, column.type.name());
  };
  const auto version = argument(0, canBeVersion, "A version must be an integer, a date or a time");
  const auto is_deleted = argument(1, canBeFlag, "is_deleted must be a UInt8");
  if (version && version == is_deleted) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The version and is_deleted must be different columns");
  }
  return std::make_shared<Replacing>(version, is_deleted);
}
}  // namespace stoa
