// Describes a syntax tree for EXPLAIN AST.
#pragma once
#include "sql/ast.h"

namespace stoa {
/// A line for each node, with its children indented below it.
std::vector<std::string> describeSyntaxTree(const ast::Select& select);
}  // namespace stoa
