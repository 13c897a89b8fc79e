// The pieces of a running query: a source, transforms and a sink, through which workers push blocks.
//
//   Source --morsels--> lane 1: transforms --+                          +--> Sink::Lane (one for each lane)
//                  \--> lane 2: transforms --+--> or, if ordered: gate --> serial transforms --> one Sink::Lane
//
// A lane is one worker's share of a pipeline. Nothing here may wait: it answers "blocked" and calls a waker later.
#pragma once
#include <memory>
#include <string>
#include <vector>
#include "common/scheduler/task_group.h"
#include "common/vectors/vector.h"

namespace stoa {
/// A piece of a source's work, done by one lane. The heavy work belongs in next(), which runs in parallel.
class Morsel {
 public:
  virtual ~Morsel() = default;
  /// Fills `block` with the next rows, possibly none, or returns false at the end.
  virtual bool next(Block& block) = 0;
};

/// Hands out morsels lazily, in the order of their rows. Never called by two threads at once; outlives its morsels.
class Source {
 public:
  /// A morsel; or none, because the source is `blocked` and will call the waker, or else because it is exhausted.
  struct Next {
    std::unique_ptr<Morsel> morsel;
    bool blocked = false;
  };

  virtual ~Source() = default;
  virtual std::string name() const = 0;
  /// Called once, after all earlier pipelines have finished. Returns how many lanes are worth running.
  virtual size_t start() = 0;
  virtual Next nextMorsel(const Waker& wake) = 0;
};

/// What a consumer of blocks answers. Enough stops the source.
enum class Flow : UInt8 { More, Enough };

/// Turns one block into another. Called by all lanes at once, unless it stands behind the gate.
class Transform {
 public:
  virtual ~Transform() = default;
  virtual std::string name() const = 0;
  /// Changes `block`, which has rows, in place. What is left in it goes on even if the answer is Enough.
  virtual Flow apply(Block& block) = 0;
};

class Sink {
 public:
  /// One lane's private state. It moves between threads, but only one uses it at a time.
  class Lane {
   public:
    virtual ~Lane() = default;
    /// `block` has rows.
    virtual Flow consume(Block block) = 0;
    /// The blocks since the previous call were all of morsel number `sequence`. Numbers run from 0 without gaps.
    /// Not called behind a gate, where blocks arrive in order anyway.
    virtual void endMorsel(UInt64 /*sequence*/) {}
    /// The lane's last call unless the query fails. Lanes finish in parallel.
    virtual void finish() {}
  };

  virtual ~Sink() = default;
  virtual std::string name() const = 0;
  /// Called one or more times, never at once.
  virtual std::unique_ptr<Lane> openLane() = 0;
  /// Asked before each block is made, by any lane. A sink that answers false calls `wake` when it has room again.
  virtual bool isReady(const Waker& /*wake*/) { return true; }
  /// Called once, after every lane has finished, unless the query fails.
  virtual void finish() {}
};

struct Pipeline {
  std::shared_ptr<Source> source;
  std::vector<std::shared_ptr<Transform>> transforms;
  /// Where the gate stands: transforms from this index on, and the sink, get blocks one at a time in source order.
  std::optional<size_t> gate;
  std::shared_ptr<Sink> sink;
  size_t max_lanes = 1;
  /// A LIMIT may well be met by the first block, so no other worker is woken until it has not been.
  bool start_alone = false;

  /// What is added from now on sees the blocks in order.
  void keepOrder() { gate = gate.value_or(transforms.size()); }
};
}  // namespace stoa
