#include "server/client/sql_session.h"
#include <utility>
#include "common/error.h"
#include "common/text/escaping.h"
#include "engine/query/random_ids.h"
#include "server/client/local_engine.h"
#include "sql/lexer.h"

namespace stoa {
namespace {
class ServerSession final : public SqlSession {
 public:
  explicit ServerSession(const ServerUrl& server) : client_(server) {}

  QuerySummary run(const SqlRequest& request) override {
    const QuerySummary summary = postOrRestore(request);
    if (nextToken(request.text, 0).isAnyOf({"SET", "USE"})) changes_.push_back(request.text);
    return summary;
  }

 private:
  void runOutsideSession(const SqlRequest& request) override { post(request, {}); }

  QuerySummary postOrRestore(const SqlRequest& request) const {
    try {
      return post(request, {{"session_id", id_}, {"session_check", changes_.empty() ? "0" : "1"}});
    } catch (const Error& error) {
      // Data that has been sent cannot be read again.
      if (error.code() != ErrorCode::SESSION_NOT_FOUND || request.more_data) throw;
    }
    for (const std::string& change : changes_) post({.text = change}, {{"session_id", id_}});
    return post(request, {{"session_id", id_}});
  }

  QuerySummary post(const SqlRequest& request, UrlParameters parameters) const {
    parameters.emplace_back("default_format", request.default_format);
    if (!request.id.empty()) parameters.emplace_back("query_id", request.id);
    if (request.more_data) parameters.emplace_back("query", request.text);
    return client_.post({.parameters = std::move(parameters),
                         .body = request.more_data ? "" : request.text,
                         .more_body = request.more_data,
                         .on_output = request.on_output,
                         .on_wait = request.on_wait});
  }

  const HttpClient client_;
  const std::string id_ = randomUuid();
  std::vector<std::string> changes_;
};

class LocalSession final : public SqlSession {
 public:
  LocalSession(const std::optional<std::string>& data_directory, std::vector<std::string> overrides)
      : engine_(data_directory, std::move(overrides)) {}

  QuerySummary run(const SqlRequest& request) override { return engine_.run(queryOf(request, true)); }

 private:
  void runOutsideSession(const SqlRequest& request) override { engine_.run(queryOf(request, false)); }

  static LocalQuery queryOf(const SqlRequest& request, bool in_session) {
    LocalQuery query{request.text, request.default_format, nullptr, request.on_output, request.id,
                     in_session,   request.on_wait};
    if (!request.more_data) return query;
    query.next_data = [&request] {
      std::string bytes = request.more_data();
      return bytes.empty() ? std::nullopt : std::optional(Chunk{std::move(bytes)});
    };
    return query;
  }

  LocalEngine engine_;
};

SqlSession::Rows rowsOf(std::string_view tab_separated) {
  SqlSession::Rows rows(1);
  for (size_t end = 0; (end = tab_separated.find_first_of("\t\n")) != std::string_view::npos;) {
    TextBuffer field;
    unescape(tab_separated.substr(0, end), field);
    rows.back().emplace_back(field.view());
    if (tab_separated[end] == '\n') rows.emplace_back();
    tab_separated.remove_prefix(end + 1);
  }
  rows.pop_back();
  return rows;
}
}  // namespace

SqlSession::Rows SqlSession::ask(const std::string& sql) {
  std::string output;
  const auto collect = [&](std::string_view bytes) { output += bytes; };
  try {
    runOutsideSession({.text = sql + " FORMAT TabSeparated SETTINGS log_queries = 0", .on_output = collect});
  } catch (const Error& error) {
    if (error.code() != ErrorCode::READONLY && error.code() != ErrorCode::SETTING_CONSTRAINT_VIOLATION) throw;
    runOutsideSession({.text = sql, .on_output = collect});
  }
  return rowsOf(output);
}

std::unique_ptr<SqlSession> openServerSession(const ServerUrl& server) {
  return std::make_unique<ServerSession>(server);
}

std::unique_ptr<SqlSession> openLocalSession(const std::optional<std::string>& data_directory,
                                             std::vector<std::string> overrides) {
  return std::make_unique<LocalSession>(data_directory, std::move(overrides));
}
}  // namespace stoa
