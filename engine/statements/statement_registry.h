// Every kind of statement, and the function that makes it ready to run.
#pragma once
#include "engine/statements/prepared_statement.h"
#include "sql/parser.h"

namespace stoa {
class ChunkQueue;
class Context;

struct StatementInput {
  /// The query's, with its SETTINGS applied.
  Context& context;
  /// What SET and USE change; null if the query belongs to no session.
  Context* session = nullptr;
  /// Gives, once, the start of an insert's data: what followed the statement in the text that was parsed.
  std::function<std::string()> take_inline_data;
  /// The rest of it; null if there is no more.
  std::shared_ptr<ChunkQueue> data;
  /// Whether the output format shows how many rows reached a LIMIT.
  bool counts_rows_before_limit = false;
  /// For the expressions in VALUES, which are parsed later than the statement. They outlive the pipelines.
  const QueryParameters* parameters = nullptr;
};

/// Calls the overload for the statement's kind.
PreparedStatement prepareStatement(const ast::Statement& statement, StatementInput& input);

// Each runs on a worker, in the query's TaskScope, so it must not wait: changes that need the disk go in `commit`.
// The statement and the context outlive the pipelines and the commit; `input` itself does not.
PreparedStatement prepare(const ast::Select& statement, StatementInput& input);
PreparedStatement prepare(const ast::Explain& statement, StatementInput& input);
PreparedStatement prepare(const ast::CreateTable& statement, StatementInput& input);
PreparedStatement prepare(const ast::CreateDatabase& statement, StatementInput& input);
PreparedStatement prepare(const ast::DropDatabase& statement, StatementInput& input);
PreparedStatement prepare(const ast::DropTable& statement, StatementInput& input);
PreparedStatement prepare(const ast::Truncate& statement, StatementInput& input);
PreparedStatement prepare(const ast::Insert& statement, StatementInput& input);
PreparedStatement prepare(const ast::Show& statement, StatementInput& input);
PreparedStatement prepare(const ast::ShowCreateTable& statement, StatementInput& input);
PreparedStatement prepare(const ast::Describe& statement, StatementInput& input);
PreparedStatement prepare(const ast::Exists& statement, StatementInput& input);
PreparedStatement prepare(const ast::Set& statement, StatementInput& input);
PreparedStatement prepare(const ast::Use& statement, StatementInput& input);
PreparedStatement prepare(const ast::KillQuery& statement, StatementInput& input);
PreparedStatement prepare(const ast::System& statement, StatementInput& input);
PreparedStatement prepare(const ast::AlterTable& statement, StatementInput& input);
PreparedStatement prepare(const ast::ModifyColumn& statement, StatementInput& input);
PreparedStatement prepare(const ast::Materialize& statement, StatementInput& input);
PreparedStatement prepare(const ast::ModifyTtl& statement, StatementInput& input);
PreparedStatement prepare(const ast::Mutation& statement, StatementInput& input);
PreparedStatement prepare(const ast::DropPartition& statement, StatementInput& input);
PreparedStatement prepare(const ast::AlterPart& statement, StatementInput& input);
PreparedStatement prepare(const ast::SetRetention& statement, StatementInput& input);
PreparedStatement prepare(const ast::DropRetention& statement, StatementInput& input);
PreparedStatement prepare(const ast::DropNamespace& statement, StatementInput& input);
PreparedStatement prepare(const ast::ExplainRetention& statement, StatementInput& input);
PreparedStatement prepare(const ast::RenameTables& statement, StatementInput& input);
PreparedStatement prepare(const ast::ExchangeTables& statement, StatementInput& input);
PreparedStatement prepare(const ast::Optimize& statement, StatementInput& input);
PreparedStatement prepare(const ast::CheckTable& statement, StatementInput& input);
PreparedStatement prepare(const ast::Backup& statement, StatementInput& input);
PreparedStatement prepare(const ast::Unsupported& statement, StatementInput& input);
}  // namespace stoa
