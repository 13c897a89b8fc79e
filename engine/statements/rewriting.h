// What the statements that rewrite parts share. Each is one commit, and has ended when it answers. The work is done in
// PreparedStatement::commit, as it waits for the disk part by part.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "engine/statements/prepared_statement.h"

namespace stoa {
/// Runs `rewrite` under the table's claim, and again whenever a part that it read was dropped before its commit.
/// It is given the table as it is then, which may have other retention rules. After any other ALTER, throws ABORTED.
PreparedStatement rewriting(const MergeTreePtr& table, const Context& context, bool is_mutation,
                            std::function<void(const MergeTreePtr&)> rewrite);
}  // namespace stoa
