// Writes a lane's sorted runs to disk, and merges them there before they are too many for one merge to hold.
#pragma once
#include "engine/operators/sorting/sorted_runs.h"

namespace stoa {
/// For one lane.
class RunSpiller {
 public:
  explicit RunSpiller(const SortedRuns& sort) : sort_(sort) {}

  void add(const Block& sorted);
  /// Needs memory, so it is best called when the lane holds no rows.
  void mergeFullLevels();
  std::vector<SortedRun> take();

 private:
  /// The runs whose rows have been merged equally often. They share a file, which goes when they are merged again.
  struct Level {
    std::vector<SortedRun> runs;
    std::shared_ptr<SpillFile> file;
  };
  const std::shared_ptr<SpillFile>& fileOf(size_t level);
  bool isFull(const Level& level) const;
  void merge(size_t level);

  const SortedRuns& sort_;
  std::vector<Level> levels_;
};
}  // namespace stoa
