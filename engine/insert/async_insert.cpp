// The last step of an insert under async_insert: it waits, holding no thread, for others to join its batch.
#include "engine/insert/async_insert.h"
#include <algorithm>
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/insert/insert_sink.h"
#include "engine/query/query_services.h"

namespace stoa {
namespace {
constexpr UInt64 kMaxWaitMs = 3'600'000;

/// Gives no rows, and is blocked until the batch is due.
class BatchWait final : public Source {
 public:
  BatchWait(std::vector<std::shared_ptr<InsertSink>> sinks, const Context& context)
      : sinks_(std::move(sinks)),
        services_(context.shared().queries()),
        user_(context.user()),
        limits_{std::chrono::milliseconds(std::min(context.settings()->async_insert_busy_timeout_ms, kMaxWaitMs)),
                maxBatchedBytes(context)} {}

  std::string name() const override { return "AsyncInsert"; }

  size_t start() override {
    if (std::ranges::any_of(sinks_, &InsertSink::hasParts)) return 1;
    std::vector<TableRun> held;
    for (const auto& sink : sinks_) held.push_back({sink->table(), sink->takeHeldRows()});
    if (std::ranges::any_of(held, [](const TableRun& one) { return one.run.rows > 0; })) {
      member_ = services_.insert_batches.join(std::move(held), user_->name, limits_, services_.deadlines);
    }
    return 1;
  }

  Next nextMorsel(const Waker& wake) override { return {.blocked = member_ && !member_->isDue(wake)}; }

  void commit(MergeScheduler& merges) {
    if (member_) member_->commit(merges);
  }

 private:
  const std::vector<std::shared_ptr<InsertSink>> sinks_;
  QueryServices& services_;
  const UserPtr user_;
  const BatchLimits limits_;
  std::unique_ptr<BatchMember> member_;
};

class NoRows final : public Sink {
 public:
  std::string name() const override { return "NoRows"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<IdleLane>(); }

 private:
  struct IdleLane final : Lane {
    Flow consume(Block /*block*/) override { return Flow::More; }
  };
};
}  // namespace

size_t maxBatchedBytes(const Context& context) {
  const auto settings = context.settings();
  // A token, a limit on partitions and a wish not to fold are about one insert's own rows.
  const bool alone = !settings->insert_deduplication_token.empty() || settings->max_partitions_per_insert_block != 0 ||
                     !settings->optimize_on_insert;
  return settings->async_insert && !alone ? settings->async_insert_max_data_size : 0;
}

void finishInBatch(InsertPlan& plan, std::vector<std::shared_ptr<InsertSink>> sinks, const Context& context) {
  const auto wait = std::make_shared<BatchWait>(std::move(sinks), context);
  plan.pipelines.push_back({.source = wait, .sink = std::make_shared<NoRows>()});
  plan.take_parts = [wait, &merges = context.shared().merges(), take_written = std::move(plan.take_parts)] {
    wait->commit(merges);
    return take_written();
  };
}
}  // namespace stoa
