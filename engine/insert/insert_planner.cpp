#include "engine/insert/insert_planner.h"

#include <algorithm>
#include "engine/access/authors.h"
#include "engine/access/namespaces.h"
#include "engine/access/visible_catalog.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/insert/async_insert.h"
#include "engine/insert/inserted_rows.h"
#include "engine/optimizer/optimizer.h"
#include "engine/plan/planner.h"
#include "engine/views/view_query.h"

namespace stoa {
namespace {
/// Views that branch and join again multiply the work of an insert.
constexpr size_t kMaxTablesWritten = 1000;

void checkPartCount(const MergeTreeTable& table, const User& user) {
  const UInt64 limit = table.settings().max_parts_in_total;
  if (limit == 0 || table.parts().size() < limit) return;
  throw Error(ErrorCode::TOO_MANY_PARTS,
              "Table {} has {} parts (limit {}). Insert in larger batches, use a coarser partition key, or raise the "
              "table's max_parts_in_total",
              visibleName(user, table), table.parts().size(), limit);
}
}  // namespace

void InsertPlanner::addInput() { pipelines_.push_back({.max_lanes = context_.maxThreads()}); }

Schema InsertPlanner::addQuery(const ast::Select& select, const Context& context) {
  Plan plan = bindSelect(select, {statement_, context});
  optimize(plan, context_);
  std::ranges::move(buildPipelines(plan, context_), std::back_inserter(pipelines_));
  return plan.header;
}

std::shared_ptr<InsertSink> InsertPlanner::addSink(const MergeTreePtr& table, const GivenColumns& given) {
  const UserPtr user = context_.user();
  checkPartCount(*table, *user);
  if (sinks_.size() == kMaxTablesWritten) {
    throw Error(ErrorCode::TOO_MANY_MATERIALIZED_VIEWS, "The insert feeds more than {} views", kMaxTablesWritten);
  }
  const Context& context = path_.empty() ? context_ : *path_.back().context;
  const auto settings = context.settings();
  Pipeline& last = pipelines_.back();
  if (settings->max_insert_threads != 0)
    last.max_lanes = std::min<size_t>(last.max_lanes, settings->max_insert_threads);
  last.transforms.push_back(makeColumnFiller(table->definition(), given, context.functionContext()));
  // A view may fill a table without namespaces, such as a sum over all tenants: its author chose that.
  if (hasOwnRows(*user, *table)) last.transforms.push_back(makeNamespaceGuard(user, table));
  last.sink = sinks_.emplace_back(std::make_shared<InsertSink>(
      table, InsertOptions{.lanes = last.max_lanes,
                           .max_partitions_per_run = settings->max_partitions_per_insert_block,
                           .max_held_bytes = max_batched_bytes_,
                           .folds = settings->optimize_on_insert}));
  return sinks_.back();
}

/// A table that is still being created feeds none.
std::vector<TablePtr> InsertPlanner::viewsFedBy(const Table& table) const {
  std::vector<TablePtr> views = context_.catalog().viewsFedBy(table.database(), table.name());
  if (views.empty()) return views;
  const TablePtr listed = context_.catalog().findTable(table.database(), table.name());
  if (!listed || listed->stored() != table.stored()) views.clear();
  return views;
}

void InsertPlanner::writeTo(const TablePtr& named, const GivenColumns& given) {
  const MergeTreePtr table =
      tableWithRows(named, context_, [&](const Table& view) { requireAuthorMayFeed(view, context_); });
  const std::shared_ptr<InsertSink> sink = addSink(table, given);
  std::vector<TablePtr> views = viewsFedBy(*table);
  if (named != table) std::ranges::move(viewsFedBy(*named), std::back_inserter(views));
  if (views.empty()) return;

  const size_t writing = pipelines_.size() - 1;
  const auto rows = std::make_shared<InsertedRows>(table, context_);
  for (const TablePtr& view : views) {
    if (std::ranges::count(path_, view.get(), &FedView::view) > 0) {
      throw Error(ErrorCode::INFINITE_LOOP, "The materialized view {} feeds itself",
                  visibleName(*context_.user(), *view));
    }
    Schema header;
    try {
      statement_.inserted = {view->definition().view.source, table, rows};
      path_.push_back({view.get(), contextForFeeding(*view, context_)});
      header = addQuery(*parseViewQuery(view->definition().view), *path_.back().context);
    } catch (const Error& error) {
      throw Error(error.code(), "{} (in the materialized view {})", error.message(),
                  visibleName(*context_.user(), *view));
    }
    pipelines_.back().transforms.push_back(rows->guard());
    writeByName(view, header);
    path_.pop_back();
  }
  pipelines_[writing].sink = rows->keepFrom(sink, pipelines_[writing].max_lanes);
}

void InsertPlanner::writeByName(const TablePtr& named, const Schema& header) {
  writeTo(named, GivenColumns::byName(header, tableWithRows(named, context_)->definition()));
}

InsertPlan InsertPlanner::finish() {
  InsertPlan plan{std::move(pipelines_), [sinks = sinks_] {
                    std::vector<NewParts> written;
                    written.reserve(sinks.size());
                    for (const auto& sink : sinks) written.push_back({sink->table(), sink->takeParts()});
                    return written;
                  }};
  if (max_batched_bytes_ > 0) finishInBatch(plan, std::move(sinks_), context_);
  return plan;
}
}  // namespace stoa
