// Ends pipelines in tables, and follows each table by the materialized views that it feeds.
#pragma once
#include "engine/binder/query_scope.h"
#include "engine/insert/column_filler.h"
#include "engine/insert/insert_plan.h"

namespace stoa {
class InsertSink;

/// A view's query runs once, over all the rows that the insert gave its source, after the pipeline that wrote those.
class InsertPlanner {
 public:
  /// An insert whose rows take less than `max_batched_bytes` in every table is committed in a batch.
  InsertPlanner(const Context& context, size_t max_batched_bytes)
      : context_(context), max_batched_bytes_(max_batched_bytes), statement_{context} {}

  /// Adds a pipeline, which is left without a source, for the insert's data.
  void addInput();
  /// Adds the query's pipelines, and returns its columns.
  Schema addQuery(const ast::Select& select) { return addQuery(select, context_); }
  /// Ends the last pipeline in the table that `named` is, or that it is a materialized view to.
  void writeTo(const TablePtr& named, const GivenColumns& given);
  /// The same with `header` matched by name, as a materialized view's columns are.
  void writeByName(const TablePtr& named, const Schema& header);

  InsertPlan finish();

 private:
  struct FedView {
    const Table* view;
    std::shared_ptr<Context> context;  ///< For its query, and for the table that it fills.
  };

  Schema addQuery(const ast::Select& select, const Context& context);
  std::shared_ptr<InsertSink> addSink(const MergeTreePtr& table, const GivenColumns& given);
  std::vector<TablePtr> viewsFedBy(const Table& table) const;

  const Context& context_;
  const size_t max_batched_bytes_;
  StatementState statement_;
  std::vector<Pipeline> pipelines_;
  std::vector<std::shared_ptr<InsertSink>> sinks_;
  std::vector<FedView> path_;  ///< The views that lead to the table that is being planned.
};
}  // namespace stoa
