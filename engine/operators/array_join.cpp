// Makes a row for each element of an array.
#include "engine/operators/array_join.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
class ArrayJoinSource final : public Source {
 public:
  ArrayJoinSource(Pipeline input, size_t position) : input_(std::move(input)), position_(position) {}

  std::string name() const override {
    std::string text = input_.source->name();
    for (const auto& transform : input_.transforms) text += ", " + transform->name();
    return text + ", ArrayJoin";
  }

  size_t start() override { return input_.source->start(); }

  Next nextMorsel(const Waker& wake) override {
    Next next = enough_ ? Next() : input_.source->nextMorsel(wake);
    if (next.morsel) next.morsel = std::make_unique<Expansion>(*this, std::move(next.morsel));
    return next;
  }

 private:
  class Expansion final : public Morsel {
   public:
    Expansion(ArrayJoinSource& source, std::unique_ptr<Morsel> input) : source_(source), input_(std::move(input)) {}

    bool next(Block& block) override {
      if (row_ == current_.rows && !refill()) return false;
      if (current_.rows > 0) block = expandSome(current_.columns[source_.position_]);
      return true;
    }

   private:
    bool refill() {
      current_ = {};
      row_ = 0;
      if (source_.enough_ || !input_->next(current_)) return false;
      for (const auto& transform : source_.input_.transforms) {
        if (current_.rows > 0 && transform->apply(current_) == Flow::Enough) source_.enough_ = true;
      }
      return true;
    }

    Block expandSome(const Vector& arrays) {
      Selection rows;
      Selection elements;
      while (row_ < current_.rows && rows.size() < kMaxBlockRows) {
        const ListRef list = arrays.base().data<ListRef>()[arrays.baseRow(row_)];
        for (; element_ < list.size && rows.size() < kMaxBlockRows; ++element_) {
          rows.append(row_);
          elements.append(list.offset + element_);
        }
        if (element_ < list.size) break;
        element_ = 0;
        ++row_;
      }
      Block block = gather(current_, rows);
      block.columns.push_back(gather(arrays.base().children()[0], elements));
      return block;
    }

    ArrayJoinSource& source_;
    const std::unique_ptr<Morsel> input_;
    Block current_;
    UInt32 row_ = 0;
    UInt32 element_ = 0;
  };

  const Pipeline input_;
  const size_t position_;
  std::atomic<bool> enough_ = false;
};
}  // namespace

void joinArray(Pipeline& pipeline, size_t position) {
  // Transforms behind a gate need their blocks one at a time and in order, which one lane gives them too.
  Pipeline joined{.max_lanes = pipeline.gate ? 1 : pipeline.max_lanes};
  joined.source = std::make_shared<ArrayJoinSource>(std::move(pipeline), position);
  pipeline = std::move(joined);
}
}  // namespace stoa
