// What the targets share: an engine with sample tables, and ways to run parts of a query on this thread.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "engine/pipeline/pipeline.h"
#include "server/client/local_engine.h"

namespace stoa::fuzz {
/// Between them, the samples have every type and every encoding. Inputs name one by its position, so only append.
struct Sample {
  /// What follows CREATE TABLE t.
  std::string_view definition;
  /// Its columns, as expressions of `n`.
  std::string_view values;

  std::string create(std::string_view table) const;
  std::string insert(std::string_view table, size_t rows) const;
};
std::span<const Sample> samples();

class Rig {
 public:
  static constexpr size_t kMemoryBytes = 48 << 20;

  /// Has the tables t0, t1 and so on, one for each sample, with a few rows.
  Rig();

  Context& context() { return engine_.session(); }
  std::string query(std::string text);
  MergeTreePtr table(size_t sample);

 private:
  LocalEngine engine_;
};

/// Passes on the source's blocks, and returns false if there are too many to wait for. It must never be blocked.
bool drain(Source& source, const std::function<void(Block)>& take, const std::function<void()>& end_morsel = [] {});
/// Only for a pipeline without transforms.
bool runHere(const Pipeline& pipeline);
}  // namespace stoa::fuzz
