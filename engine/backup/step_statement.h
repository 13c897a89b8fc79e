// A statement that works through a table's parts one by one, giving its worker back between them.
#pragma once
#include "common/types/value.h"
#include "engine/statements/prepared_statement.h"

namespace stoa {
/// Calls `step` with 0, 1, ... up to `steps`, in order. Each call returns a row of the result, or an empty list.
PreparedStatement prepareSteps(Schema result, size_t steps, std::function<Value::List(size_t)> step);
}  // namespace stoa
