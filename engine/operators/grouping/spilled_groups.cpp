#include "engine/operators/grouping/spilled_groups.h"
#include <algorithm>
#include "engine/operators/grouping/packed_rows.h"
#include "engine/operators/spilling/spilled_partition.h"

namespace stoa {
namespace {
RowChunks residentRowsOf(const SpilledPartition& piece, const RowChunks& resident, const Aggregation& aggregation) {
  Selection rows;
  UInt32 row = 0;
  for (const RowChunk& chunk : resident) {
    for (size_t first = 0; first < chunk.words.size(); first += aggregation.rowWords(chunk), ++row) {
      if (piece.takes(hashWords(&chunk.words[first], aggregation.layout().fixedWords()))) rows.append(row);
    }
  }
  return aggregation.pickRows(resident, rows);
}

PartialGroups gatherGroups(const SpilledPartition& piece, const RowChunks& resident, const Aggregation& aggregation) {
  const std::unique_ptr<Aggregation> later = aggregation.emptyCopy();
  Aggregator aggregator(*later, {});
  for (size_t input = 0; input < aggregation.spilled().size(); ++input) {
    PartitionedSpill::Reader reader = piece.read(input);
    for (Block block; reader.next(block);) aggregation.spilled()[input].aggregate(block, aggregator);
  }
  aggregator.finish();
  // In the order of the input, which some functions keep.
  RowChunks chunks = residentRowsOf(piece, resident, aggregation);
  for (RowChunks& more : later->takePartitions()) std::ranges::move(more, std::back_inserter(chunks));
  return {std::move(chunks), std::make_shared<std::pair<Owner, Owner>>(aggregation.memoryOwner(), later->memoryOwner()),
          piece.bitsTaken()};
}
}  // namespace

std::unique_ptr<Morsel> mergeWithSpilled(const Aggregation& aggregation, size_t partition, RowChunks resident,
                                         std::function<std::unique_ptr<Morsel>(PartialGroups)> merge) {
  SpilledPartition::Spills inputs;
  for (const Aggregation::Spilled& input : aggregation.spilled()) inputs.push_back(input.rows);
  return workThrough(
      {std::move(inputs), partition},
      [&aggregation](const SpilledPartition& piece) { return piece.tableBytes(aggregation.rowWords()); },
      [&aggregation, resident = std::move(resident), merge = std::move(merge)](const SpilledPartition& piece) {
        return merge(gatherGroups(piece, resident, aggregation));
      });
}
}  // namespace stoa
