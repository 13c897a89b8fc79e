#include "engine/pipeline/pipeline_profile.h"
#include <algorithm>

namespace stoa {
namespace {
using Clock = PipelineProfile::Clock;

/// A shorter pause is the executor's own work, and joins two spans.
constexpr auto kLongestGap = std::chrono::microseconds(50);
constexpr size_t kMaxSpansPerWorker = 20'000;

/// The time of the metered calls within the present one.
thread_local Clock::duration time_in_callees;
}  // namespace

/// Stands around a piece. It charges an account, or else draws a pipeline on the timeline.
struct PipelineProfile::Meter {
  class Scope {
   public:
    explicit Scope(const Meter& meter)
        : meter_(meter),
          memory_(meter.account ? meter.account->memory : MemoryBudget::current()),
          outer_(std::exchange(time_in_callees, {})) {}

    ~Scope() {
      const Clock::time_point end = Clock::now();
      if (meter_.account) {
        meter_.account->busy_ns += std::chrono::nanoseconds(end - begin_ - time_in_callees).count();
      } else {
        meter_.profile->addSpan(meter_.pipeline, begin_, end);
      }
      time_in_callees = outer_ + (end - begin_);
    }

   private:
    const Meter& meter_;
    const MemoryScope memory_;
    const Clock::duration outer_;
    const Clock::time_point begin_ = Clock::now();
  };

  template <class Call>
  auto around(const Call& call) const {
    const Scope scope(*this);
    return call();
  }
  void count(const Block& block) const {
    for (Account* counted : row_accounts) counted->rows += block.rows;
  }

  PipelineProfile* profile;
  Account* account = nullptr;
  size_t pipeline = 0;
  std::vector<Account*> row_accounts;  ///< Several, if operators above it add no piece of their own.
};

class PipelineProfile::MeteredSource final : public Source {
 public:
  MeteredSource(std::shared_ptr<Source> source, Meter meter) : source_(std::move(source)), meter_(std::move(meter)) {}
  Meter& meter() { return meter_; }

  std::string name() const override { return source_->name(); }
  size_t start() override {
    return meter_.around([&] { return source_->start(); });
  }
  Next nextMorsel(const Waker& wake) override {
    Next next = meter_.around([&] { return source_->nextMorsel(wake); });
    if (next.morsel) next.morsel = std::make_unique<MeteredMorsel>(std::move(next.morsel), meter_);
    return next;
  }

 private:
  class MeteredMorsel final : public Morsel {
   public:
    MeteredMorsel(std::unique_ptr<Morsel> morsel, const Meter& meter) : morsel_(std::move(morsel)), meter_(meter) {}

    bool next(Block& block) override {
      const Meter::Scope scope(meter_);
      if (!morsel_->next(block)) morsel_.reset();  // Freeing its memory takes time too.
      if (morsel_) meter_.count(block);
      return morsel_ != nullptr;
    }

   private:
    std::unique_ptr<Morsel> morsel_;
    const Meter& meter_;
  };

  const std::shared_ptr<Source> source_;
  Meter meter_;
};

class PipelineProfile::MeteredTransform final : public Transform {
 public:
  MeteredTransform(std::shared_ptr<Transform> transform, Meter meter)
      : transform_(std::move(transform)), meter_(std::move(meter)) {}
  Meter& meter() { return meter_; }

  std::string name() const override { return transform_->name(); }
  Flow apply(Block& block) override {
    const Flow flow = meter_.around([&] { return transform_->apply(block); });
    meter_.count(block);
    return flow;
  }

 private:
  const std::shared_ptr<Transform> transform_;
  Meter meter_;
};

class PipelineProfile::MeteredSink final : public Sink {
 public:
  MeteredSink(std::shared_ptr<Sink> sink, Meter meter) : sink_(std::move(sink)), meter_(std::move(meter)) {}

  std::string name() const override { return sink_->name(); }
  std::unique_ptr<Lane> openLane() override {
    return std::make_unique<MeteredLane>(meter_.around([&] { return sink_->openLane(); }), meter_);
  }
  bool isReady(const Waker& wake) override { return sink_->isReady(wake); }
  void finish() override {
    meter_.around([&] { sink_->finish(); });
  }

 private:
  class MeteredLane final : public Lane {
   public:
    MeteredLane(std::unique_ptr<Lane> lane, const Meter& meter) : lane_(std::move(lane)), meter_(meter) {}

    Flow consume(Block block) override {
      return meter_.around([&] { return lane_->consume(std::move(block)); });
    }
    void endMorsel(UInt64 sequence) override {
      meter_.around([&] { lane_->endMorsel(sequence); });
    }
    void finish() override {
      meter_.around([&] { std::exchange(lane_, nullptr)->finish(); });
    }

   private:
    std::unique_ptr<Lane> lane_;
    const Meter& meter_;
  };

  const std::shared_ptr<Sink> sink_;
  const Meter meter_;
};

namespace {
template <class Metered, class Piece, class Meter>
void wrap(std::shared_ptr<Piece>& piece, const Meter& meter) {
  const bool is_paid_for = meter.account && dynamic_cast<Metered*>(piece.get());
  if (piece && !is_paid_for) piece = std::make_shared<Metered>(std::move(piece), meter);
}
}  // namespace

PipelineProfile::Account& PipelineProfile::openAccount() {
  Account& account = accounts_.emplace_back();
  account.memory = std::make_shared<MemoryBudget>("", 0, MemoryBudget::current());
  return account;
}

void PipelineProfile::attach(Pipeline& pipeline, const Meter& meter) {
  wrap<MeteredSource>(pipeline.source, meter);
  for (std::shared_ptr<Transform>& transform : pipeline.transforms) wrap<MeteredTransform>(transform, meter);
  wrap<MeteredSink>(pipeline.sink, meter);
}

void PipelineProfile::measure(std::span<Pipeline> pipelines, Account& account) {
  for (Pipeline& pipeline : pipelines) attach(pipeline, {this, &account});
}

void PipelineProfile::countRows(Pipeline& pipeline, Account& account) {
  Meter& last = pipeline.transforms.empty() ? dynamic_cast<MeteredSource&>(*pipeline.source).meter()
                                            : dynamic_cast<MeteredTransform&>(*pipeline.transforms.back()).meter();
  last.row_accounts.push_back(&account);
}

void PipelineProfile::trace(std::span<Pipeline> pipelines) {
  for (size_t number = 0; number < pipelines.size(); ++number) attach(pipelines[number], {this, nullptr, number});
}

void PipelineProfile::addSpan(size_t pipeline, Clock::time_point begin, Clock::time_point end) {
  const LockGuard lock(mutex_);
  auto worker = std::ranges::find(workers_, std::this_thread::get_id(), &decltype(workers_)::value_type::first);
  if (worker == workers_.end()) worker = workers_.insert(worker, {std::this_thread::get_id(), {}});
  std::vector<Span>& spans = worker->second;
  const Span span{static_cast<size_t>(worker - workers_.begin()), pipeline, begin - began_, end - began_};
  const bool continues = !spans.empty() && spans.back().pipeline == pipeline &&
                         (span.begin - spans.back().end < kLongestGap || spans.size() >= kMaxSpansPerWorker);
  if (continues) {
    spans.back().end = span.end;
  } else {
    spans.push_back(span);
  }
}

std::vector<PipelineProfile::Span> PipelineProfile::spans() const {
  const LockGuard lock(mutex_);
  std::vector<Span> all;
  for (const auto& [thread, own] : workers_) all.insert(all.end(), own.begin(), own.end());
  return all;
}

Clock::duration PipelineProfile::parallelTime() const {
  std::vector<std::pair<Clock::duration, int>> changes;
  for (const Span& span : spans()) changes.insert(changes.end(), {{span.begin, 1}, {span.end, -1}});
  std::ranges::sort(changes);
  Clock::duration parallel{};
  int busy = 0;
  for (size_t i = 0; i + 1 < changes.size(); ++i) {
    busy += changes[i].second;
    if (busy > 1) parallel += changes[i + 1].first - changes[i].first;
  }
  return parallel;
}
}  // namespace stoa
