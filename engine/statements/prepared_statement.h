// What every statement is turned into before it runs.
#pragma once
#include "common/types/data_type.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
struct ResultSummary;

struct PreparedStatement {
  /// Run in order; there may be none. With a `result`, the last one yields its rows and still lacks a sink.
  std::vector<Pipeline> pipelines;
  std::optional<Schema> result;
  /// If set, adds what an output format shows after the result's rows.
  std::function<void(ResultSummary&)> summarize;
  /// If set, runs once the pipelines have succeeded, on an I/O thread, where it may wait for the disk.
  std::function<void()> commit;
};
}  // namespace stoa
