// Takes tuples apart for binders.
#pragma once
#include "engine/functions/function.h"

namespace stoa {
/// Throws unless `tuple` is one.
std::vector<ExpressionPtr> fieldsOf(const Call& call, const ExpressionPtr& tuple);
ExpressionPtr sumOfFields(const Call& call, const ExpressionPtr& tuple);
/// The fields' names, or their numbers from 1.
std::vector<std::string> namesOfFields(const DataType& tuple);
}  // namespace stoa
