// One query, from its text to the end of its output.
//
//   read and parse --> wait for a slot --> prepare, run the pipelines --> commit --> finish
//       (worker)         (no thread)              (workers)            (I/O pool)
//
// Preparing starts over after each subquery that has to be answered first (see engine/binder/subquery.h).
// Any step may fail and skip to the last. Only one runs at a time, and a small query takes them all in one task.
#pragma once
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/query/admission_queue.h"
#include "engine/query/deadline_timer.h"
#include "engine/query/query_record.h"
#include "engine/query/statement_reader.h"
#include "metrics/gauges.h"

namespace stoa {
struct OutputFormat;
struct PreparedStatement;
class QueryServices;

struct QueryRequest {
  std::string text;
  /// An insert's data; may be null. It is aborted when the query ends, so that its producer never waits in vain.
  std::shared_ptr<ChunkQueue> input;
  /// The statement itself may go on in `input`, as it does in the body of an HTTP request.
  bool input_continues_text = false;
  /// Gets the result. The query neither finishes nor aborts it: see isDone().
  std::shared_ptr<ChunkQueue> output;
  /// Empty for a random one.
  std::string id;
  std::string default_format = "TabSeparated";
  /// Picks the layout of Native output.
  UInt64 client_protocol_version = 0;
  QueryParameters parameters;
  /// If not empty, statements that write are refused for this reason, whatever the settings say.
  std::string_view read_only_because;
  /// What SET and USE change. May be null.
  std::shared_ptr<Context> session;
  QueryClient client;
  /// Called once isDone().
  Waker on_done;
};

/// What a query has done so far.
struct QueryProgress {
  UInt64 read_rows = 0;
  UInt64 read_bytes = 0;
  UInt64 written_rows = 0;
  UInt64 written_bytes = 0;
  UInt64 result_rows = 0;
  UInt64 result_bytes = 0;
  UInt64 peak_memory_bytes = 0;
  std::chrono::nanoseconds elapsed{};
};

/// The public functions are thread-safe, and none of them waits.
class Query : public std::enable_shared_from_this<Query> {
 public:
  /// Works on a copy of `context`.
  Query(const Context& context, QueryRequest request);
  ~Query();

  /// Call it once. The query keeps itself alive until it is done.
  void start();
  /// Makes it fail with `reason` soon, unless it has begun to commit.
  void cancel(const Error& reason);

  const std::string& id() const { return request_.id; }
  const Context& context() const { return context_; }
  QueryProgress progress() const;
  /// Null until the statement is known to have a result, which is before any of it is written.
  const OutputFormat* outputFormat() const { return output_format_.load(std::memory_order_acquire); }
  /// Whether all of its output has been pushed, and it has been committed and logged.
  bool isDone() const { return done_.load(std::memory_order_acquire); }
  /// Only once isDone().
  const std::optional<Error>& error() const { return error_; }
  /// Only once isDone().
  const QueryRecord& record() const { return *record_; }
  /// Tells it that nobody will read its answer. That cancels it, unless it is an insert of the request's own data,
  /// or cancel_http_readonly_queries_on_client_close is off.
  void abandon();

 private:
  using Step = void (Query::*)();
  void schedule(WorkerPool& pool, Step step);
  void attempt(Step step);

  void readStatement();
  void announce(bool needs_slot);
  void describe();
  void awaitSlot();
  void resumeAfterQueue();
  void run();
  void runAgain();
  void finishOrCommit();
  const OutputFormat& chosenFormat() const;
  void attachOutput(PreparedStatement& prepared);
  void commit();
  void finish(const std::exception_ptr& failure);
  void log();
  void cancelAt(std::optional<DeadlineTimer::Alarm>& alarm, DeadlineTimer::Clock::time_point deadline, Error reason);

  QueryRequest request_;
  Context context_;
  QueryServices& services_;
  const std::shared_ptr<TaskGroup> group_;
  const std::shared_ptr<QueryRecord> record_ = std::make_shared<QueryRecord>();

  // Only the step that is running touches these.
  StatementReader reader_;
  std::optional<ast::Statement> statement_;
  std::shared_ptr<const Catalog::Version> catalog_version_;  ///< Until the statement has been prepared for good.
  std::function<void()> commit_;
  std::optional<DeadlineTimer::Alarm> time_limit_;
  std::optional<DeadlineTimer::Alarm> queue_limit_;
  std::optional<GaugeIncrement> running_;
  DeadlineTimer::Clock::time_point queued_at_;
  std::optional<Error> error_;
  bool listed_ = false;
  bool holds_slot_ = false;
  bool began_ = false;

  std::atomic<const OutputFormat*> output_format_ = nullptr;
  std::atomic<UInt64> result_rows_ = 0;
  std::atomic<UInt64> result_bytes_ = 0;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> needs_client_ = false;
  std::atomic<bool> done_ = false;
};
}  // namespace stoa
