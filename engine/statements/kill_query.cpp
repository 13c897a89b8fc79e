// KILL QUERY: one pipeline selects ids from system.processes, and a second cancels those queries and reports on them.
#include <set>
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/pipeline/block_source.h"
#include "engine/query/query_services.h"
#include "engine/statements/statement_registry.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
using Mode = ast::KillQuery::Mode;
/// Each with its user.
using QueryIds = std::set<std::pair<std::string, std::string>>;

/// Stands behind the gate.
class CollectIds : public Sink {
 public:
  explicit CollectIds(std::shared_ptr<QueryIds> ids) : ids_(std::move(ids)) {}
  std::string name() const override { return "CollectIds"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<IdLane>(*ids_); }

 private:
  struct IdLane : Lane {
    explicit IdLane(QueryIds& ids) : ids(ids) {}
    Flow consume(Block block) override {
      for (size_t row = 0; row < block.rows; ++row)
        ids.emplace(block.columns[0].valueAt(row).string(), block.columns[1].valueAt(row).string());
      return Flow::More;
    }
    QueryIds& ids;
  };
  std::shared_ptr<QueryIds> ids_;
};

class KillSource : public Source {
 public:
  KillSource(std::shared_ptr<const QueryIds> ids, Mode mode, const Context& context)
      : ids_(std::move(ids)),
        mode_(mode),
        user_(context.user()),
        must_kill_(mode != Mode::Test && context.settings()->kill_throw_if_noop),
        processes_(context.shared().queries().processes) {}

  std::string name() const override { return "KillQuery"; }

  size_t start() override {
    for (Process& process : processes_.snapshot()) {
      if (!ids_->contains({process.record->id, process.record->user}) || process.group.get() == TaskGroup::current())
        continue;
      // An alias in the condition can make the two columns say anything.
      if (!user_->seesQueriesOf(process.record->user)) continue;
      if (mode_ != Mode::Test)
        process.group->cancel({ErrorCode::QUERY_WAS_CANCELLED, "Query was cancelled by KILL QUERY"});
      victims_.push_back(std::move(process));
    }
    if (victims_.empty() && must_kill_) throw Error(ErrorCode::NOTHING_TO_KILL, "No query to kill");
    return 1;
  }

  Next nextMorsel(const Waker& wake) override {
    if (reported_ == victims_.size()) return {};
    if (mode_ == Mode::Sync && !processes_.hasEnded(victims_[reported_], wake)) return {.blocked = true};
    const std::string_view status = mode_ == Mode::Sync    ? "finished"
                                    : mode_ == Mode::Async ? "waiting"
                                                           : "unknown_status";
    return {makeMorsel([status, record = victims_[reported_++].record] {
      Block block{.rows = 1};
      for (const std::string_view text : {status, {record->id}, {record->user}, {record->text}}) {
        block.columns.push_back(Vector::constant(TypeId::String, Value(text), 1));
      }
      return block;
    })};
  }

 private:
  const std::shared_ptr<const QueryIds> ids_;
  const Mode mode_;
  const UserPtr user_;
  const bool must_kill_;
  ProcessList& processes_;
  std::vector<Process> victims_;
  size_t reported_ = 0;
};
}  // namespace

PreparedStatement prepare(const ast::KillQuery& statement, StatementInput& input) {
  ast::Select select;
  select.columns = {ast::makeIdentifier("query_id"), ast::makeIdentifier("user")};
  select.from = ast::TableSource{.name = {std::string(kSystemDatabase), "processes"}};
  select.where = statement.where;
  PreparedStatement prepared = prepare(select, input);

  const auto ids = std::make_shared<QueryIds>();
  prepared.pipelines.back().keepOrder();
  prepared.pipelines.back().sink = std::make_shared<CollectIds>(ids);
  prepared.pipelines.push_back({.source = std::make_shared<KillSource>(ids, statement.mode, input.context)});
  prepared.result = {{"kill_status", TypeId::String},
                     {"query_id", TypeId::String},
                     {"user", TypeId::String},
                     {"query", TypeId::String}};
  return prepared;
}
}  // namespace stoa
