// One mutex for every context, against a read-write mutex for the shared part and one for each context.
//
// The contexts are models, so that both variants do exactly the same work and differ only in their locks.
#include <string>
#include <vector>
#include "clickbench/locks/experiment.h"
#include "metrics/shared_mutex.h"

namespace stoa {
namespace {
constexpr size_t kModelSettings = 200;
constexpr size_t kContextsPerQuery = 4;
constexpr size_t kLocalReadsPerContext = 20;
constexpr size_t kSharedReadsPerContext = 5;
constexpr size_t kWorkPerContext = 5000;
constexpr std::chrono::milliseconds kReloadPause{50};

using ModelSettings = std::vector<std::string>;

/// Settings that every context guards with the same exclusive lock.
class BehindOneMutex {
 public:
  explicit BehindOneMutex(ModelSettings settings) : settings_(std::move(settings)) {}

  template <class Reader>
  auto read(Reader reader) const {
    const LockGuard lock(everyones_mutex);
    return reader(settings_);
  }
  void replace(ModelSettings settings) {
    const LockGuard lock(everyones_mutex);
    settings_.swap(settings);
  }

 private:
  static inline CountedMutex everyones_mutex{ProfileEvent::ContextLockWaitMicroseconds};
  ModelSettings settings_ STOA_GUARDED_BY(everyones_mutex);
};

/// Settings with a read-write mutex of their own, as in Context and ContextSharedPart.
class BehindOwnMutex {
 public:
  explicit BehindOwnMutex(ModelSettings settings) : settings_(std::move(settings)) {}

  template <class Reader>
  auto read(Reader reader) const {
    const SharedLockGuard lock(mutex_);
    return reader(settings_);
  }
  void replace(ModelSettings settings) {
    const LockGuard lock(mutex_);
    settings_.swap(settings);
  }

 private:
  mutable SharedMutex mutex_{LockKind::Context};
  ModelSettings settings_ STOA_GUARDED_BY(mutex_);
};

/// Each of a query's contexts copies its parent's settings, and then reads its own and the server's.
template <class ModelContext>
void runQuery(const ModelContext& server) {
  const auto all = [](const ModelSettings& settings) { return settings; };
  const auto one = [](const ModelSettings& settings) { return settings.front(); };
  const ModelContext query(server.read(all));
  for (size_t subquery = 0; subquery < kContextsPerQuery; ++subquery) {
    const ModelContext context(query.read(all));
    for (size_t read = 0; read < kLocalReadsPerContext; ++read) keep(context.read(one));
    for (size_t read = 0; read < kSharedReadsPerContext; ++read) keep(server.read(one));
    work(kWorkPerContext);
  }
}

template <class ModelContext>
void measureContexts(std::string_view variant, size_t threads) {
  const ModelSettings defaults(kModelSettings, "default");
  ModelContext server(defaults);
  const Trial trial{threads, [&](size_t) { runQuery(server); }, [&] { server.replace(defaults); }, kReloadPause};
  report("contexts", variant, threads, measure(trial));
}
}  // namespace

void runContextExperiment() {
  for (const size_t threads : {1, 2, 8, 32, 128}) {
    measureContexts<BehindOneMutex>("one mutex", threads);
    measureContexts<BehindOwnMutex>("split read-write mutexes", threads);
  }
}
}  // namespace stoa
