// Joins the small morsels of an insert, which finish in any order, into runs of consecutive rows.
#pragma once
#include <map>
#include "engine/insert/run.h"

namespace stoa {
/// Neighbours are joined wherever they are, without waiting for earlier morsels. So a slow lane holds nothing up, and
/// no more runs are open than there are morsels under way, plus one. Not thread-safe.
class RunJoiner {
 public:
  struct ReadyRun {
    UInt64 first_morsel;
    Run run;
  };

  /// Returns the runs that have reached `full_bytes`, or that can grow no more.
  std::vector<ReadyRun> add(UInt64 morsel, Run run, size_t full_bytes);
  /// The same for a morsel whose rows went into parts of their own: no run may span it.
  std::vector<ReadyRun> skip(UInt64 morsel);
  /// Whatever is left, once all morsels have come.
  std::vector<ReadyRun> finish();

 private:
  /// The morsels from its key in the map up to `end`.
  struct Stretch {
    UInt64 end;
    bool written;
    Run run;
  };
  using Iterator = std::map<UInt64, Stretch>::iterator;

  /// Merges it with the neighbours that touch it and are of its kind.
  Iterator coalesce(Iterator stretch);
  bool isEnclosed(Iterator stretch);
  std::vector<ReadyRun> takeReady(size_t full_bytes);

  std::map<UInt64, Stretch> stretches_;
};
}  // namespace stoa
