#include "engine/operators/spilling/block_queue.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
void BlockQueue::push(Block block) {
  if (!file_) pushed_bytes_ += byteSize(block);
  if (!file_ && space_.shouldSpill(pushed_bytes_)) {
    file_ = std::make_unique<SpillFile>(space_);
    for (Entry& entry : entries_) entry.extent = file_->write(std::exchange(entry.block, {}));
  }
  entries_.push_back(file_ ? Entry{.extent = file_->write(block)} : Entry{std::move(block)});
}

Block& BlockQueue::front() {
  Entry& entry = entries_.front();
  if (entry.block.rows == 0) entry.block = file_->read(entry.extent);
  return entry.block;
}
}  // namespace stoa
