#include "engine/query/read_limit.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
/// Not a Transform, which would see nothing of the blocks that a scan's filters empty.
class LimitedMorsel final : public Morsel {
 public:
  LimitedMorsel(std::unique_ptr<Morsel> morsel, UInt64 max_rows) : morsel_(std::move(morsel)), max_rows_(max_rows) {}

  bool next(Block& block) override {
    const bool has_block = morsel_->next(block);
    TaskScope::flush();
    if (TaskGroup::current()->events()[ProfileEvent::SelectedRows] > max_rows_) {
      throw Error(ErrorCode::TOO_MANY_ROWS, "The query reads more than {} rows (max_rows_to_read)", max_rows_);
    }
    return has_block;
  }

 private:
  const std::unique_ptr<Morsel> morsel_;
  const UInt64 max_rows_;
};

class LimitedSource final : public Source {
 public:
  LimitedSource(std::shared_ptr<Source> source, UInt64 max_rows) : source_(std::move(source)), max_rows_(max_rows) {}

  std::string name() const override { return source_->name(); }
  size_t start() override { return source_->start(); }

  Next nextMorsel(const Waker& wake) override {
    Next next = source_->nextMorsel(wake);
    if (next.morsel) next.morsel = std::make_unique<LimitedMorsel>(std::move(next.morsel), max_rows_);
    return next;
  }

 private:
  const std::shared_ptr<Source> source_;
  const UInt64 max_rows_;
};
}  // namespace

void limitRowsRead(std::vector<Pipeline>& pipelines, UInt64 max_rows) {
  for (Pipeline& pipeline : pipelines) pipeline.source = std::make_shared<LimitedSource>(pipeline.source, max_rows);
}
}  // namespace stoa
