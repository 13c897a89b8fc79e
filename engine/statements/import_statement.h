// An INSERT of data, with what `stoa import` adds to it: a table that is created from the data, and a report.
#pragma once
#include "engine/statements/statement_registry.h"

namespace stoa {
PreparedStatement prepareImport(const ast::Insert& statement, StatementInput& input);
}  // namespace stoa
