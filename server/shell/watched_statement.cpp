// The statement runs on a thread of its own. Progress and cancelling are plain queries beside it, and so are the same
// for a server and for a local engine.
#include "server/shell/watched_statement.h"
#include <atomic>
#include <future>
#include "common/error.h"
#include "common/text/quantities.h"
#include "engine/query/random_ids.h"
#include "server/client/sql_session.h"
#include "server/shell/interrupts.h"
#include "server/shell/screen.h"

namespace stoa {
namespace {
using Clock = std::chrono::steady_clock;
constexpr auto kTick = std::chrono::milliseconds(25);
constexpr size_t kTicksPerProgress = 8;
/// After Ctrl-C, a piece of output that is larger is not worth showing. A smaller one may tell of a commit.
constexpr size_t kFloodBytes = 4096;

std::string exactRows(uint64_t rows) { return fmt::format("{} {}", rows, rows == 1 ? "row" : "rows"); }

std::string roughRows(uint64_t rows) {
  return rows < 1'000'000 ? exactRows(rows) : readableQuantity(static_cast<double>(rows)) + " rows";
}

std::string describeWork(const QuerySummary& work, double seconds) {
  std::string text;
  if (work.written_rows > 0) text += fmt::format(" Wrote {}.", roughRows(work.written_rows));
  if (work.read_bytes > 0 || work.read_rows > 1) {
    text += fmt::format(" Read {}, {} ({}/s).", roughRows(work.read_rows),
                        readableSize(static_cast<double>(work.read_bytes)),
                        roughRows(static_cast<uint64_t>(static_cast<double>(work.read_rows) / seconds)));
  }
  return text;
}

class WatchedStatement {
 public:
  WatchedStatement(SqlSession& session, Screen& screen) : session_(session), screen_(screen) {}

  void run(const std::string& text, const std::string& default_format) {
    const SqlRequest request{.text = text,
                             .id = id_,
                             .default_format = default_format,
                             .on_output =
                                 [this](std::string_view bytes) {
                                   giveUpIf(bytes.size() > kFloodBytes && Interrupts::happened());
                                   screen_.writeResult(bytes);
                                 },
                             .on_wait = [this] { giveUpIf(cannot_kill_); }};
    std::future<QuerySummary> outcome = std::async(std::launch::async, [&] { return session_.run(request); });
    for (size_t tick = 1; outcome.wait_for(kTick) != std::future_status::ready; ++tick) {
      if (Interrupts::happened()) {
        cancel();
      } else if (tick % kTicksPerProgress == 0) {
        showProgress();
      }
    }
    report(outcome.get());
  }

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  /// If this fails because the server has gone, the statement itself says so.
  SqlSession::Rows askAboutIt(std::string_view statement, std::string_view condition = "1") {
    try {
      return session_.ask(fmt::format("{} WHERE query_id = '{}' AND {}", statement, id_, condition));
    } catch (const Error&) {
      return {};
    }
  }

  static void giveUpIf(bool condition) {
    if (condition) throw Error(ErrorCode::QUERY_WAS_CANCELLED, "Query was cancelled by Ctrl-C");
  }

  /// Repeated until the statement ends: at first it may not have reached the server. Unlike leaving it, KILL tells
  /// whether an insert had committed. A read-only server refuses KILL, but cancels the query of a client that leaves.
  void cancel() {
    screen_.showProgress("Cancelling");
    try {
      session_.ask(fmt::format("KILL QUERY WHERE query_id = '{}'", id_));
    } catch (const Error&) {
      cannot_kill_ = true;
    }
  }

  static QuerySummary workOf(const std::vector<std::string>& row) {
    return {.read_rows = std::stoull(row.at(0)),
            .written_rows = std::stoull(row.at(1)),
            .read_bytes = std::stoull(row.at(2))};
  }

  void showProgress() {
    const SqlSession::Rows rows = askAboutIt("SELECT read_rows, written_rows, read_bytes FROM system.processes");
    screen_.showProgress(fmt::format("Running for {:.1f} s.{}", seconds(),
                                     rows.empty() ? "" : describeWork(workOf(rows[0]), seconds())));
  }

  /// For a result that began to arrive before its query had ended.
  QuerySummary loggedSummary() {
    const SqlSession::Rows rows = askAboutIt(
        "SELECT read_rows, written_rows, read_bytes, result_rows FROM system.query_log", "type = 'QueryFinish'");
    if (rows.empty()) return {};
    QuerySummary summary = workOf(rows[0]);
    summary.result_rows = std::stoull(rows[0].at(3));
    return summary;
  }

  void report(QuerySummary summary) {
    const double elapsed = seconds();
    if (!summary.is_final) summary = loggedSummary();
    screen_.say(fmt::format("{} in {:.3f} s.{}\n", summary.result_rows ? exactRows(*summary.result_rows) : "Done",
                            elapsed, describeWork(summary, elapsed)));
  }

  SqlSession& session_;
  Screen& screen_;
  const std::string id_ = randomUuid();
  const Clock::time_point start_ = Clock::now();
  std::atomic<bool> cannot_kill_ = false;
};
}  // namespace

bool runWatched(SqlSession& session, Screen& screen, const std::string& text, const std::string& default_format) {
  const Interrupts interrupts(Interrupts::Calls::Resume);
  WatchedStatement statement(session, screen);
  try {
    statement.run(text, default_format);
    return !Interrupts::happened();
  } catch (const Error& error) {
    const bool is_cancelled = Interrupts::happened() && error.code() == ErrorCode::QUERY_WAS_CANCELLED;
    screen.say(is_cancelled ? fmt::format("Cancelled after {:.3f} s.\n", statement.seconds())
                            : error.displayText() + '\n');
    return false;
  }
}
}  // namespace stoa
