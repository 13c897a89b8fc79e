// A sink that keeps rows in memory for a later pipeline.
#pragma once
#include <deque>
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// Must stand behind the gate.
class RowBuffer final : public Sink {
 public:
  struct Bounds {
    UInt64 first = UINT64_MAX;  ///< It needs no more rows once it has been given this many.
    UInt64 last = UINT64_MAX;   ///< It may forget all but this many of the latest rows.
  };

  RowBuffer() = default;
  explicit RowBuffer(Bounds bounds) : bounds_(bounds) {}

  std::string name() const override { return "Buffer"; }
  std::unique_ptr<Lane> openLane() override;

  /// How many it was given.
  UInt64 rows() const { return rows_; }
  /// Those from row number `begin` up to `end`. Leaves the buffer empty.
  std::vector<Block> take(UInt64 begin = 0, UInt64 end = UINT64_MAX);

 private:
  class OnlyLane;
  Flow add(const Block& block);

  const Bounds bounds_{};
  std::deque<Block> blocks_;
  UInt64 forgotten_ = 0;
  UInt64 rows_ = 0;
};
}  // namespace stoa
