// CHECK TABLE, which finds damaged parts, and DETACH and ATTACH PART, which set them aside and bring them back.
#include "common/text/escaping.h"
#include "engine/access/namespaces.h"
#include "engine/backup/detached_parts.h"
#include "engine/backup/step_statement.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/merge_tree_table.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "storage/part/part_check.h"
#include "storage/store/commit.h"

namespace stoa {
namespace {
/// Empty if the part is sound.
std::string describeDamage(const Table& table, const PartEntry& part) {
  // An open descriptor would go on reading a file that has been deleted or replaced.
  table.stored()->folder->directory().descriptors().close(part.id);
  try {
    checkPart(part.file, part.rows, table.definition().next_column_id);
    return "";
  } catch (const Error& error) {
    checkCancelled();
    if (error.code() == ErrorCode::MEMORY_LIMIT_EXCEEDED) throw;
    return error.message();
  }
}
}  // namespace

PreparedStatement prepare(const ast::CheckTable& statement, StatementInput& input) {
  const auto table = tableToWrite(statement.table, input.context);
  const PartsSnapshot parts = visibleParts(*input.context.user(), *table);
  if (input.context.settings()->check_query_single_value_result) {
    return prepareSteps({{"result", TypeId::UInt8}}, parts.size() + 1, [=, sound = true](size_t step) mutable {
      if (step == parts.size()) return Value::List{Value(sound)};
      sound = sound && describeDamage(*table, *parts.at(step)).empty();
      return Value::List();
    });
  }
  Schema result = {{"part_path", TypeId::String}, {"is_passed", TypeId::UInt8}, {"message", TypeId::String}};
  return prepareSteps(std::move(result), parts.size(), [=](size_t step) {
    const PartEntry& part = *parts.at(step);
    const std::string damage = describeDamage(*table, part);
    return Value::List{Value(std::to_string(part.id)), Value(damage.empty()), Value(damage)};
  });
}

PreparedStatement prepare(const ast::AlterPart& statement, StatementInput& input) {
  const auto table = tableToWrite(statement.table, input.context);
  if (table->stored()->folder->partMemory()) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "The parts of table {} have no files to set aside", table->fullName());
  }
  const std::optional<UInt64> id = parseId(statement.part);
  if (!id) {
    throw Error(ErrorCode::BAD_DATA_PART_NAME, "{} is not a part's name, which is a number. See system.parts",
                quoteExcerpt(statement.part));
  }
  const auto change = statement.action == ast::AlterPart::Action::Detach ? detachPart : attachPart;
  return {.commit = [&context = input.context, table, change, id = *id] {
    change(context.catalog(), *table, id);
    if (const TablePtr changed = context.catalog().findTable(table->database(), table->name())) {
      context.shared().merges().review(*changed);
    }
  }};
}
}  // namespace stoa
