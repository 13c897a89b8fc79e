#include "engine/pipeline/row_buffer.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"

namespace stoa {
class RowBuffer::OnlyLane final : public Lane {
 public:
  explicit OnlyLane(RowBuffer& buffer) : buffer_(buffer) {}
  Flow consume(Block block) override { return buffer_.add(block); }

 private:
  RowBuffer& buffer_;
};

std::unique_ptr<Sink::Lane> RowBuffer::openLane() { return std::make_unique<OnlyLane>(*this); }

Flow RowBuffer::add(const Block& block) {
  blocks_.push_back(detach(block));
  rows_ += block.rows;
  while (blocks_.size() > 1 && rows_ - forgotten_ - blocks_.front().rows >= bounds_.last) {
    forgotten_ += blocks_.front().rows;
    blocks_.pop_front();
  }
  return rows_ >= bounds_.first ? Flow::Enough : Flow::More;
}

std::vector<Block> RowBuffer::take(UInt64 begin, UInt64 end) {
  std::vector<Block> taken;
  for (; !blocks_.empty(); blocks_.pop_front()) {
    const Block& block = blocks_.front();
    const UInt64 first = std::max(begin, forgotten_);
    const UInt64 last = std::min(end, forgotten_ + block.rows);
    if (first < last) taken.push_back(slice(block, first - forgotten_, last - first));
    forgotten_ += block.rows;
  }
  return taken;
}
}  // namespace stoa
