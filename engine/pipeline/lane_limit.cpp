#include "engine/pipeline/lane_limit.h"
#include <algorithm>
#include <bit>
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
/// With this much for each lane, blocks are not even measured.
constexpr size_t kAmpleLaneBytes = size_t{128} << 20;
/// A lane holds a block and what it makes of it, and may leave two more at a gate. That should take half of the room.
constexpr size_t kRoomPerBlockByte = 8;
constexpr size_t kAdmissionsPerLane = 4;
}  // namespace

LaneLimit::LaneLimit(const MemoryBudget& memory, size_t wanted_lanes)
    : memory_(memory),
      wanted_lanes_(wanted_lanes),
      admissions_left_(static_cast<Int64>((wanted_lanes - 1) * kAdmissionsPerLane)) {
  if (wanted_lanes > 1) roomIfTight();
}

size_t LaneLimit::roomIfTight() {
  const size_t room = memory_.roomBytes();
  if (room / wanted_lanes_ >= kAmpleLaneBytes) return SIZE_MAX;
  is_tight_.store(true, std::memory_order_relaxed);
  return room;
}

void LaneLimit::noteBlock(const Block& block) {
  if (!is_tight_.load(std::memory_order_relaxed)) return;
  const size_t bytes = std::max(kMinLaneBytes, byteSize(block) * kRoomPerBlockByte);
  if (bytes > lane_bytes_) lane_bytes_ = bytes;
}

bool LaneLimit::admit() {
  size_t lanes = lanes_;
  if (lanes == wanted_lanes_ || admissions_left_ <= 0) return holds_back_ = false;
  const size_t room = roomIfTight();
  const size_t lane_bytes = lane_bytes_;
  const size_t allowed = room == SIZE_MAX ? SIZE_MAX : lane_bytes == 0 ? 1 : room / lane_bytes;
  while (lanes < std::min(allowed, wanted_lanes_)) {
    if (!lanes_.compare_exchange_weak(lanes, lanes + 1)) continue;
    --admissions_left_;
    return true;
  }
  holds_back_ = true;
  return false;
}

bool LaneLimit::dismiss() {
  // Those that run have taken some of their memory already.
  const size_t lane_bytes = std::max(lane_bytes_.load(), kMinLaneBytes) / 2;
  if (lanes_ <= std::max<size_t>(1, roomIfTight() / lane_bytes)) return false;
  --lanes_;
  return holds_back_ = true;
}

size_t affordableBlockRows() {
  constexpr size_t kLimitPerRow = 8192;
  constexpr size_t kMinRows = 256;
  const auto& memory = MemoryBudget::current();
  return std::clamp(std::bit_floor((memory ? memory->effectiveLimit() : SIZE_MAX) / kLimitPerRow), kMinRows,
                    kMaxBlockRows);
}
}  // namespace stoa
