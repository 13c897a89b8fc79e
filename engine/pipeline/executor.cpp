#include "engine/pipeline/executor.h"
#include <algorithm>
#include <list>
#include <utility>
#include "common/scheduler/worker_pool.h"
#include "engine/pipeline/gate.h"
#include "engine/pipeline/lane_limit.h"

namespace stoa {
namespace {
using Clock = std::chrono::steady_clock;

/// How long a lane keeps its worker while other tasks wait.
constexpr auto kTimeSlice = std::chrono::milliseconds(1);
constexpr size_t kWaitingBlocksPerLane = 2;
constexpr size_t kLanesSummonedByEach = 2;

/// One pipeline being run. It keeps itself alive until its last lane leaves, and that lane calls `done`. What keeps
/// track of the lanes runs outside the query's budget, since a refusal of memory there would lose one.
class PipelineRun : public std::enable_shared_from_this<PipelineRun> {
 public:
  PipelineRun(Pipeline pipeline, WorkerPool& pool, std::shared_ptr<TaskGroup> group,
              std::function<void(std::exception_ptr)> done)
      : pipeline_(std::move(pipeline)), pool_(pool), group_(std::move(group)), done_(std::move(done)) {}

  void start() {
    self_ = shared_from_this();
    makeWaker();
    Lane* lane = join();
    try {
      open(*lane);
    } catch (...) {
      stop(std::current_exception());
    }
    work(*lane);
  }

 private:
  struct Lane {
    std::unique_ptr<Sink::Lane> sink;
    std::unique_ptr<Morsel> morsel;
    UInt64 sequence = 0;
    bool has_summoned = false;
  };
  enum class Step : UInt8 { Progressed, Blocked, Finished };

  void makeWaker() {
    const MemoryScope no_budget(nullptr);
    waker_ = [weak = weak_from_this()] {
      if (const auto run = weak.lock()) run->wake();
    };
    group_->onCancel(waker_);
  }

  void open(Lane& first) {
    const size_t lanes = std::clamp<size_t>(std::min(pipeline_.source->start(), pipeline_.max_lanes), 1, pool_.size());
    lane_limit_.emplace(*group_->memory(), lanes);
    if (!pipeline_.gate || lanes == 1) {
      openSink(first);
    } else {
      gated_sink_ = pipeline_.sink->openLane();
      const auto pass = [this](Block block) {
        group_->throwIfCancelled();
        if (!stopped_ && transform(block, *pipeline_.gate, pipeline_.transforms.size())) consume(*gated_sink_, block);
      };
      gate_.emplace(lanes * kWaitingBlocksPerLane, pass, waker_);
    }
  }

  /// A lane counts only once a worker takes it up, so the pipeline never waits for one that had nothing to do. Each
  /// summons the next few, so that no lane has to wake them all, and a short pipeline is over before most are woken.
  void summonLanes(Lane& summoner) {
    if (std::exchange(summoner.has_summoned, true) && !lane_limit_->holdsBack()) return;
    for (size_t i = 0; i < kLanesSummonedByEach && lane_limit_->admit(); ++i) {
      pool_.submit(group_, [self = shared_from_this()] {
        if (Lane* lane = self->join()) self->work(*lane);
      });
    }
  }

  Lane* join() STOA_EXCLUDES(mutex_) {
    const MemoryScope no_budget(nullptr);
    const LockGuard lock(mutex_);
    if (exhausted_ || stopped_) return nullptr;
    ++active_lanes_;
    ++staying_lanes_;
    return &lanes_.emplace_back();
  }

  void resume(Lane& lane) {
    const MemoryScope no_budget(nullptr);
    pool_.submit(group_, [self = shared_from_this(), &lane] { self->work(lane); });
  }

  void work(Lane& lane) {
    try {
      const Clock::time_point slice_end = Clock::now() + kTimeSlice;
      for (Step outcome = Step::Progressed; outcome != Step::Finished;) {
        if (pool_.queuedTasks() > 0 && Clock::now() > slice_end) {
          TaskScope::flush();
          return resume(lane);
        }
        const UInt64 wakes_seen = wakes_;
        outcome = step(lane);
        if (outcome == Step::Blocked && park(lane, wakes_seen)) return;
      }
      lane.morsel.reset();
      if (lane.sink && !failure()) lane.sink->finish();
    } catch (...) {
      stop(std::current_exception());
    }
    leave(lane);
  }

  /// Makes one block and pushes it as far as it goes.
  Step step(Lane& lane) {
    if (stopped_) return Step::Finished;
    group_->throwIfCancelled();
    if (!pipeline_.start_alone) summonLanes(lane);
    if (!lane.morsel) {
      if (const Step taken = takeMorsel(lane); taken != Step::Progressed) return taken;
    }
    if (!pipeline_.sink->isReady(waker_) || (gate_ && !gate_->admits(lane.sequence))) return Step::Blocked;
    if (!gate_ && !lane.sink) openSink(lane);
    Block block;
    const bool goes_on = lane.morsel->next(block);
    lane_limit_->noteBlock(block);
    if (!goes_on) {
      lane.morsel.reset();
      if (gate_) gate_->endMorsel(lane.sequence);
      if (!pipeline_.gate) lane.sink->endMorsel(lane.sequence);
    } else if (gate_) {
      if (transform(block, 0, *pipeline_.gate)) gate_->push(lane.sequence, std::move(block));
    } else if (transform(block, 0, pipeline_.transforms.size())) {
      consume(*lane.sink, block);
    }
    if (!stopped_) summonLanes(lane);
    return Step::Progressed;
  }

  /// A source can be slow, as when it decompresses: a lane that finds it busy gives up its worker.
  Step takeMorsel(Lane& lane) STOA_EXCLUDES(mutex_) {
    {
      const LockGuard lock(mutex_);
      if (exhausted_) return Step::Finished;
      if (staying_lanes_ > 1 && lane_limit_->dismiss()) {
        --staying_lanes_;
        return Step::Finished;
      }
      if (std::exchange(source_busy_, true)) {
        source_wanted_ = true;
        return Step::Blocked;
      }
    }
    Source::Next next = pipeline_.source->nextMorsel(waker_);
    lane.morsel = std::move(next.morsel);
    const Step outcome = lane.morsel ? Step::Progressed : next.blocked ? Step::Blocked : Step::Finished;
    bool wanted = false;
    {
      const LockGuard lock(mutex_);
      if (lane.morsel) lane.sequence = next_sequence_++;
      exhausted_ = outcome == Step::Finished;
      source_busy_ = false;
      wanted = std::exchange(source_wanted_, false);
    }
    // If the source is blocked, its own wake-up serves every lane. One that came meanwhile makes this lane retry.
    if (outcome == Step::Finished || (wanted && outcome == Step::Progressed)) wake();
    return outcome;
  }

  void openSink(Lane& lane) STOA_EXCLUDES(sink_mutex_) {
    const LockGuard lock(sink_mutex_);
    lane.sink = pipeline_.sink->openLane();
  }

  /// Returns whether rows are left.
  bool transform(Block& block, size_t begin, size_t end) {
    for (size_t i = begin; i < end && block.rows > 0; ++i) {
      if (pipeline_.transforms[i]->apply(block) == Flow::Enough) stop(nullptr);
    }
    if (begin < end) lane_limit_->noteBlock(block);
    return block.rows > 0;
  }

  void consume(Sink::Lane& sink, Block& block) {
    if (sink.consume(std::move(block)) == Flow::Enough) stop(nullptr);
  }

  /// Returns false if a wake-up came since the lane looked, so that it must look again.
  bool park(Lane& lane, UInt64 wakes_seen) STOA_EXCLUDES(mutex_) {
    TaskScope::flush();
    const LockGuard lock(mutex_);
    if (wakes_ != wakes_seen) return false;
    parked_.push_back(&lane);
    return true;
  }

  void wake() STOA_EXCLUDES(mutex_) {
    std::vector<Lane*> parked;
    {
      const LockGuard lock(mutex_);
      ++wakes_;
      parked.swap(parked_);
    }
    for (Lane* lane : parked) resume(*lane);
  }

  void stop(const std::exception_ptr& failure) STOA_EXCLUDES(mutex_) {
    {
      const LockGuard lock(mutex_);
      if (!failure_) failure_ = failure;
      stopped_ = true;
    }
    wake();
  }

  std::exception_ptr failure() STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    return failure_;
  }

  void leave(Lane& lane) STOA_EXCLUDES(mutex_) {
    lane.morsel.reset();
    lane.sink.reset();
    TaskScope::flush();
    {
      const LockGuard lock(mutex_);
      if (--active_lanes_ > 0) return;
    }
    try {
      if (gated_sink_ && !failure()) gated_sink_->finish();
      if (!failure()) pipeline_.sink->finish();
    } catch (...) {
      stop(std::current_exception());
    }
    gate_.reset();
    gated_sink_.reset();
    pipeline_ = {};
    const auto self = std::move(self_);
    std::exchange(done_, nullptr)(failure());
  }

  Pipeline pipeline_;
  WorkerPool& pool_;
  const std::shared_ptr<TaskGroup> group_;
  std::function<void(std::exception_ptr)> done_;
  std::shared_ptr<PipelineRun> self_;
  Waker waker_;
  std::optional<Gate> gate_;  ///< A single lane needs none.
  std::unique_ptr<Sink::Lane> gated_sink_;
  std::optional<LaneLimit> lane_limit_;
  std::atomic<bool> stopped_ = false;
  std::atomic<UInt64> wakes_ = 0;

  Mutex sink_mutex_;
  Mutex mutex_;
  std::list<Lane> lanes_ STOA_GUARDED_BY(mutex_);
  std::vector<Lane*> parked_ STOA_GUARDED_BY(mutex_);
  size_t active_lanes_ STOA_GUARDED_BY(mutex_) = 0;
  size_t staying_lanes_ STOA_GUARDED_BY(mutex_) = 0;  ///< Those that were not dismissed, to save memory.
  UInt64 next_sequence_ STOA_GUARDED_BY(mutex_) = 0;
  bool source_busy_ STOA_GUARDED_BY(mutex_) = false;
  bool source_wanted_ STOA_GUARDED_BY(mutex_) = false;
  bool exhausted_ STOA_GUARDED_BY(mutex_) = false;
  std::exception_ptr failure_ STOA_GUARDED_BY(mutex_);
};

struct QueryRun {
  std::vector<Pipeline> pipelines;
  WorkerPool& pool;
  std::shared_ptr<TaskGroup> group;
  std::function<void(std::exception_ptr)> done;
};

void runFrom(const std::shared_ptr<QueryRun>& query, size_t index, const std::exception_ptr& failure) {
  if (failure || index == query->pipelines.size()) {
    query->pipelines.clear();
    std::exchange(query->done, nullptr)(failure);
    return;
  }
  const auto make_run = [&] {
    const MemoryScope no_budget(nullptr);
    const auto go_on = [query, index](const std::exception_ptr& outcome) { runFrom(query, index + 1, outcome); };
    return std::make_shared<PipelineRun>(std::move(query->pipelines[index]), query->pool, query->group, go_on);
  };
  make_run()->start();
}
}  // namespace

void runPipelines(std::vector<Pipeline> pipelines, WorkerPool& pool, std::shared_ptr<TaskGroup> group,
                  std::function<void(std::exception_ptr)> done) {
  runFrom(std::make_shared<QueryRun>(std::move(pipelines), pool, std::move(group), std::move(done)), 0, nullptr);
}
}  // namespace stoa
