#include "engine/pipeline/concatenation.h"
#include <algorithm>
#include <utility>
#include "engine/pipeline/block_source.h"
#include "engine/pipeline/expansion.h"
#include "engine/pipeline/wrapped_morsels.h"

namespace stoa {
namespace {
class ConcatenatedSource final : public Source {
 public:
  ConcatenatedSource(std::string name, std::vector<Pipeline> parts)
      : name_(std::move(name)), parts_(std::move(parts)) {}

  std::string name() const override {
    std::string text;
    for (const Pipeline& part : parts_) text += (text.empty() ? "" : "; ") + part.source->name();
    return name_ + " of (" + text + ')';
  }

  size_t start() override {
    size_t lanes = 0;
    for (const Pipeline& part : parts_) {
      const size_t own = std::min(part.source->start(), part.max_lanes);
      if (part.max_lanes > 1) lanes += own;
    }
    return std::max<size_t>(lanes, 1);
  }

  Next nextMorsel(const Waker& wake) override {
    for (; current_ < parts_.size(); ++current_) {
      if (parts_[current_].max_lanes == 1 && running_.any()) return {.blocked = true};
      Next next = parts_[current_].source->nextMorsel(wake);
      if (next.morsel) return {running_.add(std::move(next.morsel), wake)};
      if (next.blocked) return next;
    }
    return {};
  }

 private:
  const std::string name_;
  const std::vector<Pipeline> parts_;
  size_t current_ = 0;
  RunningMorsels running_;
};
}  // namespace

Pipeline concatenatePipelines(std::string name, std::vector<Pipeline> parts, size_t max_lanes) {
  std::ranges::for_each(parts, foldTransforms);
  return {.source = std::make_shared<ConcatenatedSource>(std::move(name), std::move(parts)), .max_lanes = max_lanes};
}

void appendMorsel(Pipeline& pipeline, std::string name, std::function<std::unique_ptr<Morsel>()> make) {
  const size_t max_lanes = pipeline.max_lanes;
  Pipeline rest{.source = makeMorselSource("Rest", std::move(make))};
  pipeline = concatenatePipelines(std::move(name), {std::move(pipeline), std::move(rest)}, max_lanes);
}
}  // namespace stoa
