#include "engine/catalog/table.h"

#include "sql/formatter.h"

namespace stoa {
std::string Table::fullName() const { return formatTableName({database_, name_}); }

std::shared_ptr<TableReader> RowlessTable::read(const Context& /*context*/, bool /*final*/) const {
  throw Error(ErrorCode::NOT_IMPLEMENTED, "Merge over the view {} is not implemented", fullName());
}
}  // namespace stoa
