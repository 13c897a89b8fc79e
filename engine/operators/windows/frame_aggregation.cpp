#include "engine/operators/windows/frame_aggregation.h"
#include <algorithm>
#include <numeric>
#include <vector>
#include "common/scheduler/task_group.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
using Frames = std::span<const RowRange>;

/// Up to this mean width, frames are added up one by one. That is as fast as merging, and rounds as ClickHouse does.
constexpr size_t kNarrowFrameRows = 8;

/// Some states of one function, and the rows that are waiting to be added to them.
class FrameStates {
 public:
  FrameStates(const AggregateFunction& function, const Block& arguments, size_t count)
      : function_(function), arguments_(arguments), bytes_(count * function.stateBytes(), 0) {}

  void add(UInt32 state, UInt32 row) {
    states_.append(state);
    rows_.append(row);
    if (rows_.size() == kMaxBlockRows) flush();
  }

  void add(UInt32 state, RowRange rows) {
    for (UInt32 row = rows.begin; row < rows.end; ++row) add(state, row);
  }

  /// Takes place after all the rows are added, and in the order asked for.
  void merge(UInt32 target, UInt32 source) {
    targets_.append(target);
    sources_.append(source);
  }

  /// The results of the first `count` states.
  Vector finish(size_t count) {
    flush();
    function_.merge(states(), targets_, states(), sources_, arena_);
    Selection first(count);
    std::iota(first.begin(), first.end(), 0);
    return function_.finish(states(), first);
  }

 private:
  States states() { return {bytes_.data(), function_.stateBytes()}; }

  void flush() {
    checkCancelled();
    if (!rows_.empty()) function_.update(states(), states_, gather(arguments_, rows_).columns, arena_);
    states_.clear();
    rows_.clear();
  }

  const AggregateFunction& function_;
  const Block& arguments_;
  Buffer<char> bytes_;
  Arena arena_;
  Selection states_, rows_;
  Selection targets_, sources_;
};

/// Adds each frame's rows to a state of its own. With `repeats_from`, only those that are the first of their kind
/// there.
Vector oneByOne(const AggregateFunction& function, const Block& arguments, Frames frames, Rows repeats_from) {
  std::vector<Vector> results;
  while (!frames.empty()) {
    size_t count = 0;
    for (size_t rows = 0; count < frames.size() && rows < kMaxBlockRows; ++count) rows += 1 + frames[count].size();
    FrameStates states(function, arguments, count);
    for (UInt32 index = 0; index < count; ++index) {
      for (UInt32 row = frames[index].begin; row < frames[index].end; ++row) {
        if (repeats_from.empty() || repeats_from[row] <= frames[index].begin) states.add(index, row);
      }
    }
    results.push_back(states.finish(count));
    frames = frames.subspan(count);
  }
  return concatenate(results);
}

/// Takes the frames in runs that all touch one pivot. A frame is then its head, up to the pivot, and its tail. A head
/// is a few rows and the next frame's head; a tail is the previous frame's tail and a few rows. Nothing is ever
/// subtracted, so this suits min as well as sum, and floats gather no error.
Vector byMerging(const AggregateFunction& function, const Block& arguments, Frames frames) {
  const auto count = static_cast<UInt32>(frames.size());
  const auto tail = [count](UInt32 frame) { return count + frame; };
  const auto tail_rows = [count](UInt32 frame) { return 2 * count + frame; };
  FrameStates states(function, arguments, size_t{3} * count);
  for (UInt32 first = 0, end = 0; first < count; first = end) {
    const bool overlaps = first > 0 && frames[first].begin < frames[first - 1].end;
    const UInt32 pivot = overlaps ? frames[first].end : frames[first].begin;
    while (end < count && frames[end].begin <= pivot) ++end;
    for (UInt32 frame = end; frame-- > first;) {
      states.add(frame, {frames[frame].begin, frame + 1 < end ? frames[frame + 1].begin : pivot});
      if (frame + 1 < end && frames[frame + 1].begin < pivot) states.merge(frame, frame + 1);
    }
    for (UInt32 frame = first; frame < end; ++frame) {
      states.add(tail_rows(frame), {frame > first ? frames[frame - 1].end : pivot, frames[frame].end});
      if (frame > first) states.merge(tail(frame), tail(frame - 1));
      states.merge(tail(frame), tail_rows(frame));
      states.merge(frame, tail(frame));
    }
  }
  return states.finish(count);
}

/// Leaves only the rows `kept`, which ascend.
void keepRows(Rows kept, Block& arguments, RowRanges& frames) {
  RowRange before{};
  for (RowRange& frame : frames) {
    while (before.begin < kept.size() && kept[before.begin] < frame.begin) ++before.begin;
    while (before.end < kept.size() && kept[before.end] < frame.end) ++before.end;
    frame = before;
  }
  arguments = gather(arguments, kept);
}

/// For each row, the row after the last earlier one with the same arguments, or 0. A frame that begins before that has
/// seen them already.
Selection findRepeats(const Block& arguments) {
  std::vector<SortColumn> keys;
  keys.reserve(arguments.columns.size());
  for (const Vector& column : arguments.columns) keys.push_back({column});
  const Selection order = sortRows(keys, arguments.rows);
  Selection repeats_from(arguments.rows, 0);
  for (size_t index = 1; index < order.size(); ++index) {
    const auto same = [&](const Vector& key) { return compareRows(key, order[index - 1], key, order[index]) == 0; };
    if (std::ranges::all_of(arguments.columns, same)) repeats_from[order[index]] = order[index - 1] + 1;
  }
  return repeats_from;
}

/// Drops repeated arguments once for all frames if those that overlap share their beginning. Else returns
/// findRepeats().
Selection dropRepeats(Block& arguments, RowRanges& frames) {
  Selection repeats_from = findRepeats(arguments);
  const auto slides = [](RowRange one, RowRange next) { return next.begin > one.begin && next.begin < one.end; };
  if (std::ranges::adjacent_find(frames, slides) != frames.end()) return repeats_from;
  Selection kept;
  UInt32 row = 0;
  for (const RowRange frame : frames) {
    for (row = std::max(row, frame.begin); row < frame.end; ++row) {
      if (repeats_from[row] <= frame.begin) kept.append(row);
    }
  }
  keepRows(kept, arguments, frames);
  return {};
}

/// Leaves each different frame once, and returns which of them each row has.
Selection shareFrames(RowRanges& frames) {
  Selection frame_of(frames.size());
  UInt32 last = 0;
  for (size_t row = 0; row < frames.size(); ++row) {
    if (frames[row] != frames[last]) frames[++last] = frames[row];
    frame_of[row] = last;
  }
  frames.resize(last + 1);
  return frame_of;
}
}  // namespace

Vector aggregateFrames(const BoundAggregate& aggregate, std::span<const Vector> arguments, RowRanges frames) {
  Block block{{arguments.begin(), arguments.end()}, frames.size()};
  if (aggregate.filtered) {
    block.columns.pop_back();
    keepRows(selectTrue(arguments.back()), block, frames);
  }
  const Selection repeats_from = aggregate.distinct ? dropRepeats(block, frames) : Selection();
  const Selection frame_of = shareFrames(frames);
  UInt64 total_rows = 0;
  for (const RowRange frame : frames) total_rows += frame.size();
  const bool merges = repeats_from.empty() && !aggregate.function->keepsRows() &&
                      total_rows > kNarrowFrameRows * frames.size() && total_rows > block.rows;
  return gather(merges ? byMerging(*aggregate.function, block, frames)
                       : oneByOne(*aggregate.function, block, frames, repeats_from),
                frame_of);
}
}  // namespace stoa
