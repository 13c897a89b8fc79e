#include "engine/operators/grouping/count_bound.h"
#include <algorithm>
#include <bit>
#include "engine/operators/grouping/aggregation.h"
#include "engine/operators/grouping/packed_rows.h"

namespace stoa {
namespace {
/// The average bin holds this many times less than is asked for.
constexpr size_t kHeadroom = 8;
/// Bins use the bits of the hash that neither tables nor partitions do.
constexpr unsigned kFirstHashBit = 24;
constexpr size_t kMaxBins = size_t{1} << 24;

/// Of one row. Counts stop at what is asked for.
struct Share {
  UInt32 hash;
  UInt32 count;
};

/// Returns the sum of the counts. A row of inputs counts once at the most.
size_t readShares(const RowChunks& chunks, const Aggregation& aggregation, size_t function, UInt64 least,
                  Share* __restrict out) {
  UInt64 one = 1;
  size_t total = 0;
  for (const RowChunk& chunk : chunks) {
    const size_t row_words = aggregation.rowWords(chunk);
    const UInt64* rows = chunk.words.data();
    // A chunk is too short for the CPU's own prefetcher to get up to speed.
    const UInt64* next_chunk = (&chunk == &chunks.back() ? chunk : (&chunk)[1]).words.data();
    const States counts = chunk.holds_inputs ? States{reinterpret_cast<char*>(&one), 0}
                                             : aggregation.states(function, chunk.words.data());
    dispatchWords(aggregation.layout().fixedWords(), [&, size = chunk.words.size() / row_words](auto words) {
      for (size_t row = 0; row < size; ++row) {
        __builtin_prefetch(next_chunk + row * row_words, 0, 2);
        const auto count = static_cast<UInt32>(std::min(counts.at<UInt64>(row), least));
        *out++ = {static_cast<UInt32>(hashWords(rows + row * row_words, words) >> kFirstHashBit), count};
        total += count;
      }
    });
  }
  return total;
}

template <class Sum>
Selection rowsInHeavyBins(std::span<const Share> shares, size_t total, Sum least) {
  Buffer<Sum> bins(std::min(kMaxBins, std::bit_ceil(kHeadroom * total / least + 1)), 0);
  Sum* __restrict sums = bins.data();
  const size_t mask = bins.size() - 1;
  for (const Share share : shares) {
    const UInt32 sum = sums[share.hash & mask] + share.count;
    sums[share.hash & mask] = __builtin_unpredictable(sum < least) ? sum : least;
  }
  Selection rows(shares.size());
  UInt32* __restrict out = rows.data();
  size_t kept = 0;
  for (UInt32 row = 0; row < shares.size(); ++row) {
    out[kept] = row;
    kept += sums[shares[row].hash & mask] == least;
  }
  rows.resize(kept);
  return rows;
}
}  // namespace

void dropLightBins(RowChunks& chunks, const Aggregation& aggregation, size_t function, UInt64 least) {
  if (least <= 1) return;
  const auto wanted = static_cast<UInt16>(std::min<UInt64>(least, UINT16_MAX));
  size_t rows = 0;
  for (const RowChunk& chunk : chunks) rows += chunk.words.size() / aggregation.rowWords(chunk);
  Buffer<Share> shares(rows);
  const size_t total = readShares(chunks, aggregation, function, wanted, shares.data());
  // The less is asked for, the more bins there are, and the more it matters that they fit in the cache.
  const Selection kept = wanted <= UINT8_MAX ? rowsInHeavyBins(shares, total, static_cast<UInt8>(wanted))
                                             : rowsInHeavyBins(shares, total, wanted);
  if (kept.size() <= shares.size() / 4 * 3) chunks = aggregation.pickRows(chunks, kept);
}
}  // namespace stoa
