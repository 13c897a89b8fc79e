// The engine inside a command, with no server around it.
#pragma once
#include <atomic>
#include <optional>
#include "common/scheduler/chunk_queue.h"
#include "server/client/http_client.h"

namespace stoa {
class Context;
class ContextSharedPart;
class TemporaryDirectory;

struct LocalQuery {
  std::string text;
  std::string default_format = "TabSeparated";
  /// If set, gives an insert's data chunk by chunk, and then nothing. If it throws, nothing is inserted.
  std::function<std::optional<Chunk>()> next_data;
  /// Takes the result as it is made. May be empty.
  std::function<void(std::string_view)> on_output;
  /// Empty for a random one.
  std::string id;
  /// If not, it starts from the default settings, and may run beside another query.
  bool in_session = true;
  /// If set, is called now and then. If it throws, the query is cancelled.
  std::function<void()> on_wait;
};

/// One session over one data directory, which it owns for as long as it lives.
class LocalEngine {
 public:
  /// Without `data_directory`, tables last until destruction. `overrides` are KEY=VALUE, as for `stoa server --set`.
  explicit LocalEngine(const std::optional<std::string>& data_directory, std::vector<std::string> overrides = {});
  /// A data directory that it has made goes again if all queries failed: its name may well be mistyped.
  ~LocalEngine();

  Context& session() { return *session_; }
  /// Returns when the statement has ended, or throws its Error. The callbacks run on this thread.
  QuerySummary run(const LocalQuery& query);

 private:
  /// The data directory and those of its parents that did not exist, innermost first.
  std::vector<std::string> new_folders_;
  std::atomic<size_t> started_ = 0;
  std::atomic<size_t> succeeded_ = 0;
  std::unique_ptr<TemporaryDirectory> scratch_;
  std::unique_ptr<ContextSharedPart> shared_;
  std::shared_ptr<Context> session_;
};
}  // namespace stoa
