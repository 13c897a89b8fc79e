// The figures about the process and its data that are computed when they are asked for.
#pragma once
#include "engine/system/system_tables.h"

namespace stoa {
/// The rows of system.asynchronous_metrics: name, value and description.
void listComputedMetrics(const Context& context, const AddRow& add);
}  // namespace stoa
