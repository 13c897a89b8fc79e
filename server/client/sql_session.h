// A session in which a command runs statements: on a server, or on an engine of its own.
#pragma once
#include <optional>
#include "server/client/http_client.h"

namespace stoa {
struct SqlRequest {
  std::string text;
  /// Empty for a random one.
  std::string id;
  std::string default_format = "TabSeparated";
  /// If set, gives an insert's data piece by piece, up to an empty one.
  std::function<std::string()> more_data;
  /// Takes the result as it is made. May be empty.
  std::function<void(std::string_view)> on_output;
  /// If set, is called now and then while there is no output. If either throws, the statement is given up.
  std::function<void()> on_wait;
};

class SqlSession {
 public:
  using Rows = std::vector<std::vector<std::string>>;
  virtual ~SqlSession() = default;

  /// Returns when the statement has ended, or throws its Error. What SET and USE change lasts. One at a time.
  virtual QuerySummary run(const SqlRequest& request) = 0;
  /// Runs a query of the command's own, which the session's settings do not touch, and which may go on beside run().
  /// It stays out of the query log, unless the server lets no setting be changed.
  Rows ask(const std::string& sql);

 private:
  virtual void runOutsideSession(const SqlRequest& request) = 0;
};

/// Outlives the server's own session: when that has expired, or the server was restarted, SET and USE are repeated.
std::unique_ptr<SqlSession> openServerSession(const ServerUrl& server);
/// The arguments are those of LocalEngine.
std::unique_ptr<SqlSession> openLocalSession(const std::optional<std::string>& data_directory,
                                             std::vector<std::string> overrides);
}  // namespace stoa
