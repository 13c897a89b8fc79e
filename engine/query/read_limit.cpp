#include "engine/query/read_limit.h"
#include <algorithm>
#include "metrics/profile_events.h"

namespace stoa {
namespace {
UInt64 rowsRead() {
  TaskScope::flush();
  return TaskGroup::current()->events()[ProfileEvent::SelectedRows];
}

/// Not a Transform, which would see nothing of the blocks that a scan's filters empty.
class LimitedMorsel final : public Morsel {
 public:
  LimitedMorsel(std::unique_ptr<Morsel> morsel, UInt64 max_rows, UInt64 free_rows)
      : morsel_(std::move(morsel)), max_rows_(max_rows), free_rows_(free_rows) {}

  bool next(Block& block) override {
    const bool has_block = morsel_->next(block);
    if (std::max(rowsRead(), free_rows_) - free_rows_ > max_rows_) {
      throw Error(ErrorCode::TOO_MANY_ROWS, "The query reads more than {} rows (max_rows_to_read)", max_rows_);
    }
    return has_block;
  }

 private:
  const std::unique_ptr<Morsel> morsel_;
  const UInt64 max_rows_;
  const UInt64 free_rows_;
};

class LimitedSource final : public Source {
 public:
  LimitedSource(std::shared_ptr<Source> source, UInt64 max_rows, std::function<UInt64()> count_free_rows)
      : source_(std::move(source)), max_rows_(max_rows), count_free_rows_(std::move(count_free_rows)) {}

  std::string name() const override { return source_->name(); }
  size_t start() override {
    free_rows_ = count_free_rows_();
    return source_->start();
  }

  Next nextMorsel(const Waker& wake) override {
    Next next = source_->nextMorsel(wake);
    if (next.morsel) next.morsel = std::make_unique<LimitedMorsel>(std::move(next.morsel), max_rows_, free_rows_);
    return next;
  }

 private:
  const std::shared_ptr<Source> source_;
  const UInt64 max_rows_;
  const std::function<UInt64()> count_free_rows_;
  UInt64 free_rows_ = 0;
};
}  // namespace

void limitRowsRead(std::vector<Pipeline>& pipelines, UInt64 max_rows, bool begins_with_input) {
  const auto input_rows = std::make_shared<UInt64>(0);
  for (size_t index = begins_with_input ? 1 : 0; index < pipelines.size(); ++index) {
    const auto count_free_rows = [=, rows_before = rowsRead()] {
      if (begins_with_input && index == 1) *input_rows = rowsRead() - rows_before;
      return *input_rows * (index + 1);
    };
    pipelines[index].source = std::make_shared<LimitedSource>(pipelines[index].source, max_rows, count_free_rows);
  }
}
}  // namespace stoa
