// What one session, query or subquery knows: its user, settings and database, and the way to what the server shares.
#pragma once
#include <memory>
#include <span>
#include <vector>
#include "common/memory/memory_budget.h"
#include "engine/context/settings.h"
#include "engine/functions/function_context.h"
#include "metrics/shared_mutex.h"

namespace stoa {
class BufferPool;
class Catalog;
class ContextSharedPart;
class WorkerPool;
struct Configuration;
struct SubqueryAnswers;
struct User;
namespace ast {
struct Setting;
}

/// Thread-safe, behind a mutex of its own: reading settings never touches the server's. A query's context outlives
/// its pipelines and its commit, but operators should be given option structs instead.
class Context {
 public:
  /// The server's own: with its default settings and database, and every right. Never for a client's request.
  explicit Context(ContextSharedPart& shared);
  /// With the settings, database and rights of a user of `configuration`.
  Context(ContextSharedPart& shared, std::shared_ptr<const Configuration> configuration,
          std::shared_ptr<const User> user);
  /// Starts as a copy of `parent`. Changes to either do not reach the other.
  Context(const Context& parent);
  Context& operator=(const Context&) = delete;

  /// For a session: its changes of settings are charged to `budget` from now on. Copies are not.
  void chargeSettingsTo(std::shared_ptr<MemoryBudget> budget) STOA_EXCLUDES(mutex_);
  /// A context for a subquery with SETTINGS.
  std::shared_ptr<Context> child(std::span<const ast::Setting> changes) const;
  /// A copy in which `user` has the say on what may be read and written. The settings stay, except that `readonly` 1
  /// becomes 2: a view's SETTINGS are not changes by its reader.
  std::shared_ptr<Context> behindView(std::shared_ptr<const User> user) const;

  /// Never null.
  std::shared_ptr<const User> user() const STOA_EXCLUDES(mutex_);
  /// The settings as they are now. The snapshot never changes.
  std::shared_ptr<const Settings> settings() const STOA_EXCLUDES(mutex_);
  /// Applies all of the changes or none. Throws UNKNOWN_SETTING, READONLY, SETTING_CONSTRAINT_VIOLATION, or why a
  /// value is wrong.
  void changeSettings(std::span<const SettingChange> changes) STOA_EXCLUDES(mutex_);
  void changeSettings(std::span<const ast::Setting> changes) STOA_EXCLUDES(mutex_);
  /// The changes made so far, here and in parents, in order: only the last for each name.
  std::vector<SettingChange> changedSettings() const STOA_EXCLUDES(mutex_);
  /// For a session: if the server's configuration is newer than this context, takes up its user's new rights, and
  /// puts those changes that are still allowed on the new defaults. Throws AUTHENTICATION_FAILED if the user is gone.
  void followConfiguration() STOA_EXCLUDES(mutex_);
  /// The server's, as it was when this context was made or last followed it. Takes no lock of the server's.
  std::shared_ptr<const Configuration> configuration() const STOA_EXCLUDES(mutex_);

  std::string currentDatabase() const STOA_EXCLUDES(mutex_);
  /// Throws UNKNOWN_DATABASE or ACCESS_DENIED.
  void useDatabase(std::string name) STOA_EXCLUDES(mutex_);
  /// Gives this context a query's id, and the present as its now().
  void beginQuery(std::string query_id) STOA_EXCLUDES(mutex_);
  /// Of the query that has begun; its subqueries' contexts share them.
  SubqueryAnswers& subqueryAnswers() const STOA_EXCLUDES(mutex_);

  /// max_threads as a number of lanes: at least one, and no more than there are workers.
  size_t maxThreads() const;
  FunctionContext functionContext() const STOA_EXCLUDES(mutex_);
  FormatOptions formatOptions() const;

  ContextSharedPart& shared() const { return shared_; }
  Catalog& catalog() const;
  BufferPool& bufferPool() const;
  WorkerPool& workers() const;
  /// For work that waits for the disk.
  WorkerPool& ioPool() const;

 private:
  struct State {
    std::shared_ptr<const Configuration> configuration;
    std::shared_ptr<const User> user;
    std::shared_ptr<const Settings> settings;
    std::vector<SettingChange> changes;
    std::string database;
    std::string query_id;
    Int64 now = 0;  ///< Unix nanoseconds.
    std::shared_ptr<SubqueryAnswers> subquery_answers;
  };
  State state() const STOA_EXCLUDES(mutex_);

  ContextSharedPart& shared_;
  mutable SharedMutex mutex_{LockKind::Context};
  State state_ STOA_GUARDED_BY(mutex_);
  std::shared_ptr<MemoryBudget> settings_budget_ STOA_GUARDED_BY(mutex_);
  MemoryCharge settings_memory_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
