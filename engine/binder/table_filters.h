// The setting additional_table_filters.
#pragma once
#include "engine/binder/source_binder.h"

namespace stoa {
/// The condition that the setting puts on `source`, over its `columns`; or null.
ExpressionPtr bindTableFilter(const ast::TableSource& source, SourceColumns& columns, const FromScope& scope);
}  // namespace stoa
