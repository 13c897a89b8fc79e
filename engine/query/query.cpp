#include "engine/query/query.h"
#include "common/memory/process_memory.h"
#include "common/scheduler/worker_pool.h"
#include "common/vectors/vector_ops.h"
#include "engine/binder/subquery.h"
#include "engine/context/context_shared_part.h"
#include "engine/formats/output/output_formats.h"
#include "engine/pipeline/executor.h"
#include "engine/query/query_services.h"
#include "engine/query/random_ids.h"
#include "engine/query/read_limit.h"
#include "engine/query/statement_kind.h"
#include "engine/statements/statement_registry.h"
#include "metrics/stack_sampler.h"
#include "sql/parameter_names.h"
#include "sql/secrets.h"

namespace stoa {
namespace {
using Clock = DeadlineTimer::Clock;

class CountRows : public Transform {
 public:
  CountRows(std::atomic<UInt64>& rows, std::atomic<UInt64>& bytes) : rows_(rows), bytes_(bytes) {}
  std::string name() const override { return "CountRows"; }
  Flow apply(Block& block) override {
    rows_.fetch_add(block.rows, std::memory_order_relaxed);
    bytes_.fetch_add(byteSize(block), std::memory_order_relaxed);
    return Flow::More;
  }

 private:
  std::atomic<UInt64>& rows_;
  std::atomic<UInt64>& bytes_;
};

Clock::duration durationOf(double seconds) {
  constexpr double kForever = 4e9;
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(std::min(seconds, kForever)));
}

std::shared_ptr<TaskGroup> makeGroup(const Context& context) {
  return std::make_shared<TaskGroup>(std::make_shared<MemoryBudget>("max_memory_usage", 0, context.shared().memory()));
}

void setSamplePeriods(const Settings& settings, SampleLabel& label) {
  label.periods_ns[static_cast<size_t>(SampleClock::Real)] = settings.query_profiler_real_time_period_ns;
  label.periods_ns[static_cast<size_t>(SampleClock::Cpu)] = settings.query_profiler_cpu_time_period_ns;
}

void requireWritable(const ast::Statement& statement, const Context& context, std::string_view read_only_because) {
  const bool kills_own = std::holds_alternative<ast::KillQuery>(statement.body) && !context.user()->is_admin;
  if (read_only_because.empty() && (context.settings()->readonly == 0 || kills_own)) return;
  throw Error(ErrorCode::READONLY, "Cannot execute query in readonly mode. {}",
              read_only_because.empty() ? "The setting readonly is not 0" : read_only_because);
}

/// A user at its limit can still kill, but a KILL's condition may be any work.
UInt64 limitForUser(const ast::Statement& statement, bool needs_slot, const Context& context) {
  constexpr UInt64 kSpareForKills = 2;
  const UInt64 limit = context.settings()->max_concurrent_queries_for_user;
  if (needs_slot || limit == 0) return limit;
  const bool is_bounded = std::holds_alternative<ast::KillQuery>(statement.body) && !context.user()->is_admin;
  return is_bounded ? std::max(limit, limit + kSpareForKills) : 0;
}

Error clientLeft() { return {ErrorCode::QUERY_WAS_CANCELLED, "Query was cancelled: its client has disconnected"}; }
}  // namespace

Query::Query(const Context& context, QueryRequest request)
    : request_(std::move(request)),
      context_(context),
      services_(context.shared().queries()),
      group_(makeGroup(context)),
      reader_(std::move(request_.text), request_.input_continues_text ? request_.input : nullptr) {
  if (request_.id.empty()) request_.id = randomUuid();
  for (const SettingChange& change : context_.changedSettings()) {
    if (!change.name.starts_with(kParameterPrefix)) continue;
    request_.parameters.try_emplace(change.name.substr(kParameterPrefix.size()), change.value);
  }
  record_->id = request_.id;
  record_->user = context_.user()->name;
  record_->client = std::move(request_.client);
  context_.beginQuery(request_.id);
  group_->sampleLabel().query_id = request_.id;
  group_->sampleLabel().user_key = std::hash<std::string>()(record_->user);
  setSamplePeriods(*context_.settings(), group_->sampleLabel());
}

Query::~Query() = default;

void Query::start() { schedule(context_.workers(), &Query::readStatement); }

void Query::cancel(const Error& reason) {
  group_->cancel(reason);
  if (request_.input) request_.input->abort(reason);
}

void Query::abandon() {
  abandoned_ = true;
  if (needs_client_) cancel(clientLeft());
}

QueryProgress Query::progress() const {
  const EventCounters& events = group_->events();
  return {events[ProfileEvent::SelectedRows],
          events[ProfileEvent::SelectedBytes],
          events[ProfileEvent::InsertedRows],
          events[ProfileEvent::InsertedBytes],
          result_rows_.load(std::memory_order_relaxed),
          result_bytes_.load(std::memory_order_relaxed),
          group_->memory()->peakBytes(),
          Clock::now() - record_->started};
}

void Query::schedule(WorkerPool& pool, Step step) {
  if (TaskGroup::current() == group_.get()) TaskScope::flush();  // The query may be logged before this task ends.
  const MemoryScope no_budget(nullptr);
  pool.submit(group_, [self = shared_from_this(), step] { self->attempt(step); });
}

void Query::attempt(Step step) {
  try {
    (this->*step)();
  } catch (...) {
    finish(std::current_exception());
  }
}

void Query::readStatement() {
  const UInt64 max_size = context_.settings()->max_query_size;
  const Waker wake = [self = shared_from_this()] { self->start(); };
  {
    const EventTimer timer(ProfileEvent::QueryParseMicroseconds);
    std::optional<ast::Statement> statement =
        reader_.read({max_size ? max_size : SIZE_MAX, &request_.parameters}, wake);
    if (!statement) return;
    statement_ = std::move(statement);
  }
  // Before its SETTINGS are looked at, so that a refusal does not depend on them.
  if (statement_->writes()) requireWritable(*statement_, context_, request_.read_only_because);
  context_.changeSettings(statement_->settings);
  const bool needs_slot = !bypassesAdmission(*statement_, context_.currentDatabase(), context_);
  announce(needs_slot);
  needs_slot ? awaitSlot() : run();
}

/// Makes the query known to the process list, and arms all that can stop it.
void Query::announce(bool needs_slot) {
  describe();
  countEvent(ProfileEvent::Query);
  if (std::holds_alternative<ast::Select>(statement_->body)) countEvent(ProfileEvent::SelectQuery);
  const auto* insert = std::get_if<ast::Insert>(&statement_->body);
  if (insert) countEvent(ProfileEvent::InsertQuery);
  const std::shared_ptr<const Settings> settings = context_.settings();
  services_.processes.add({record_, group_}, limitForUser(*statement_, needs_slot, context_));
  listed_ = true;

  group_->sampleLabel().query_kind = statementKind(*statement_);
  setSamplePeriods(*settings, group_->sampleLabel());
  sampleThreadFor(&group_->sampleLabel());
  group_->memory()->setLimit(settings->max_memory_usage);
  if (settings->max_execution_time > 0) {
    cancelAt(time_limit_, record_->started + durationOf(settings->max_execution_time),
             {ErrorCode::TIMEOUT_EXCEEDED, "Timeout exceeded: the query has run for {} s (max_execution_time)",
              settings->max_execution_time});
  }
  needs_client_ = settings->cancel_http_readonly_queries_on_client_close && (!insert || insert->select);
  if (needs_client_ && abandoned_) throw clientLeft();
}

void Query::describe() {
  record_->text = withoutSecrets(reader_.text().substr(0, QueryRecord::kMaxTextBytes));
  record_->kind = statement_ ? statementKind(*statement_) : "";
  record_->database = context_.currentDatabase();
  record_->log_comment = context_.settings()->log_comment;
  record_->changed_settings = context_.changedSettings();
  for (SettingChange& change : record_->changed_settings) {
    if (namesSecret(change.name)) change.value = kHiddenSecret;
  }
}

void Query::cancelAt(std::optional<DeadlineTimer::Alarm>& alarm, Clock::time_point deadline, Error reason) {
  alarm = services_.deadlines.set(deadline, [group = group_, reason = std::move(reason)] { group->cancel(reason); });
}

void Query::awaitSlot() {
  queued_at_ = Clock::now();
  const auto self = shared_from_this();
  // The wait ends on another thread, which must not go on before this one has finished setting the wait up.
  const auto arrivals = std::make_shared<std::atomic<int>>(0);
  const Waker arrive = [self, arrivals] {
    if (++*arrivals == 2) self->schedule(self->context_.workers(), &Query::resumeAfterQueue);
  };
  const std::optional<AdmissionQueue::Ticket> ticket = services_.admission.enter(arrive);
  holds_slot_ = true;
  if (!ticket) return run();

  if (const UInt64 wait_ms = context_.settings()->queue_max_wait_ms) {
    cancelAt(queue_limit_, queued_at_ + durationOf(static_cast<double>(wait_ms) / 1000),
             {ErrorCode::TOO_MANY_SIMULTANEOUS_QUERIES,
              "Too many simultaneous queries: none ended within {} ms (queue_max_wait_ms)", wait_ms});
  }
  const Waker withdraw = [self, arrive, ticket = *ticket] {
    if (!self->services_.admission.withdraw(ticket)) return;
    self->holds_slot_ = false;
    arrive();
  };
  group_->onCancel(withdraw);
  if (group_->isCancelled()) withdraw();
  arrive();
}

void Query::resumeAfterQueue() {
  countMicroseconds(ProfileEvent::ConcurrentQueryWaitMicroseconds, Clock::now() - queued_at_);
  group_->onCancel({});
  if (queue_limit_) services_.deadlines.clear(*queue_limit_);
  run();
}

void Query::run() {
  group_->throwIfCancelled();
  if (!running_) running_.emplace(Gauge::Query);
  PreparedStatement prepared;
  Step next = &Query::finishOrCommit;
  // An import that has only inferred its columns looks again, since another may have created its table.
  if (context_.subqueryAnswers().known.empty()) catalog_version_ = context_.catalog().latest();
  try {
    const EventTimer timer(ProfileEvent::QueryPlanBuildMicroseconds);
    const Catalog::Frozen frozen(catalog_version_);
    StatementInput input{context_, request_.session.get(), [this] { return reader_.takeData(); }, request_.input};
    input.parameters = &request_.parameters;
    input.counts_rows_before_limit =
        std::holds_alternative<ast::Select>(statement_->body) && chosenFormat().shows_rows_before_limit;
    prepared = prepareStatement(*statement_, input);
    if (prepared.result) attachOutput(prepared);
    began_ = true;
  } catch (UnansweredSubquery& subquery) {
    prepared.pipelines = std::move(subquery.pipelines);
    next = &Query::runAgain;
  }
  if (began_) catalog_version_.reset();
  commit_ = std::move(prepared.commit);
  if (const UInt64 max_rows = context_.settings()->max_rows_to_read) {
    const auto* insert = std::get_if<ast::Insert>(&statement_->body);
    limitRowsRead(prepared.pipelines, max_rows, began_ && insert && !insert->select);
  }
  runPipelines(std::move(prepared.pipelines), context_.workers(), group_,
               [self = shared_from_this(), next](const std::exception_ptr& failure) {
                 failure ? self->finish(failure) : self->attempt(next);
               });
}

/// As a task of its own, so that the stack does not grow with the number of subqueries.
void Query::runAgain() { schedule(context_.workers(), &Query::run); }

void Query::finishOrCommit() { commit_ ? schedule(context_.ioPool(), &Query::commit) : finish(nullptr); }

const OutputFormat& Query::chosenFormat() const {
  const std::string& named = statement_->output_format;
  return findOutputFormat(named.empty() ? request_.default_format : named);
}

void Query::attachOutput(PreparedStatement& prepared) {
  const OutputFormat& format = chosenFormat();
  const auto summarize = [this, add_own = std::move(prepared.summarize)] {
    TaskScope::flush();
    const QueryProgress done = progress();
    ResultSummary summary{std::chrono::duration<double>(done.elapsed).count(), done.read_rows, done.read_bytes};
    if (add_own) add_own(summary);
    return summary;
  };
  Pipeline& last = prepared.pipelines.back();
  last.keepOrder();
  last.transforms.push_back(std::make_shared<CountRows>(result_rows_, result_bytes_));
  FormatOptions options = context_.formatOptions();
  options.client_protocol_version = request_.client_protocol_version;
  last.sink = makeOutputSink(format, *prepared.result, options, request_.output, summarize);
  output_format_.store(&format, std::memory_order_release);
}

void Query::commit() {
  group_->throwIfCancelled();
  commit_();
  finish(nullptr);
}

void Query::finish(const std::exception_ptr& failure) {
  const MemoryScope no_budget(nullptr);  // Nothing may refuse the memory that it takes to end a query.
  commit_ = nullptr;                     // Lets go of what an insert has written and not published.
  catalog_version_.reset();
  group_->onCancel({});
  if (time_limit_) services_.deadlines.clear(*time_limit_);
  if (failure) {
    const Error error = Error::from(failure);
    error_ = Error(error.code(), "{}",
                   withoutSecretsOf(reader_.text().substr(0, QueryRecord::kMaxTextBytes), error.message()));
    countEvent(ProfileEvent::FailedQuery);
  }
  log();
  statement_.reset();  // Here it is still in the cache, which it would not be on the connection's thread.
  if (error_ && error_->code() == ErrorCode::MEMORY_LIMIT_EXCEEDED) releaseFreedMemory();
  running_.reset();
  if (listed_) services_.processes.remove(*record_);
  if (holds_slot_) services_.admission.leave();
  done_.store(true, std::memory_order_release);
  if (request_.input) request_.input->abort({ErrorCode::ABORTED, "The query has ended"});
  request_.on_done();
}

void Query::log() {
  const auto duration = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - record_->started);
  countEvent(ProfileEvent::QueryTimeMicroseconds, duration.count());
  TaskScope::flush();
  if (!listed_) describe();
  const std::shared_ptr<const Settings> settings = context_.settings();
  const bool too_fast = static_cast<UInt64>(duration.count() / 1000) < settings->log_queries_min_query_duration_ms;
  if (!settings->log_queries || (too_fast && !error_)) return;
  services_.log.add({record_, duration, began_, error_, result_rows_.load(), group_->memory()->peakBytes(),
                     group_->events().values()});
}
}  // namespace stoa
