#include "tests/fuzz/rig.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"

namespace stoa::fuzz {
namespace {
constexpr size_t kSampleRows = 4;
/// A few bytes can stand for any number of rows.
constexpr size_t kMaxRows = 100'000;

constexpr Sample kSamples[] = {
    {"(s String) ENGINE = MergeTree ORDER BY s", "concat('https://example.com/a/long/shared/path/', toString(n))"},
    {"(id UInt64, runs Int32, sparse UInt16 DEFAULT id % 7, few Int64, tiny Nullable(Int8), price Float64, "
     "ratio Float32, money Decimal(9, 2), wide Decimal(38, 6), flag Bool) ENGINE = ReplacingMergeTree(sparse) "
     "PARTITION BY intDiv(few, 1000000000000) ORDER BY (id, runs) SETTINGS non_replicated_deduplication_window = 3",
     "n * 3, intDiv(n, 200), if(n % 97 = 1, n, 0), intHash32(n % 5), if(n % 3 = 0, NULL, intDiv(n, 4) % 100 - 50), "
     "n / 100, 1 / (n - 1), n / 4, n * 1e15, n % 2"},
    {"(day Date, at DateTime('Europe/Berlin'), far Date32, fine Nullable(DateTime64(6, 'UTC')), id UUID, v4 IPv4, "
     "v6 IPv6) ENGINE = MergeTree PARTITION BY toYear(day) ORDER BY (day, at) TTL day + INTERVAL 100 YEAR",
     "toDate('2024-02-28') + n % 30, 1711846000 + n * 900, toDate32('1903-01-01') + n, "
     "if(n = 2, NULL, toDateTime64(n / 7, 6)), toUUID(concat('61f0c404-5cb3-11e7-907b-a6006ad3', toString(1000 + n))), "
     "toIPv4(concat('10.0.0.', toString(n % 256))), toIPv6(concat('2001:db8::', toString(n)))"},
    {"(tag LowCardinality(String), note String DEFAULT 'none' COMMENT 'c' CODEC(ZSTD(1)), maybe Nullable(String), "
     "code FixedString(2), kind Enum8('a' = 1, 'b c' = -2), INDEX i note TYPE bloom_filter GRANULARITY 1) "
     "ENGINE = MergeTree PARTITION BY empty(tag) ORDER BY tag",
     R"(toString(n % 3), concat('"é,\t\n\\', toString(n)), if(n % 2, NULL, 'x'), toString(10 + n % 9), )"
     "if(n % 2, 'a', 'b c')"},
    {"(n UInt8, list Array(Nullable(Int16)), deep Array(Array(String)), map Map(String, Array(Date)), "
     "pair Tuple(a Float64, b Tuple(LowCardinality(String), UInt8))) ENGINE = MergeTree ORDER BY n",
     "n % 256, [n, NULL], [[], ['a', toString(n)]], map('k', [toDate(n)]), (n / 2, ('x', n % 9))"},
};
}  // namespace

std::string Sample::create(std::string_view table) const {
  return fmt::format("CREATE TABLE {} {}", table, definition);
}

std::string Sample::insert(std::string_view table, size_t rows) const {
  return fmt::format("INSERT INTO {} SELECT {} FROM (SELECT number AS n FROM numbers({}))", table, values, rows);
}

std::span<const Sample> samples() { return kSamples; }

Rig::Rig()
    : engine_(std::nullopt, {"user_files_path=user_files", "max_thread_pool_size=1", "max_io_thread_pool_size=1",
                             "retention_interval_ms=0", "timezone=UTC", "query_profiler_real_time_period_ns=0",
                             "query_profiler_cpu_time_period_ns=0", fmt::format("max_memory_usage={}", kMemoryBytes)}) {
  for (size_t index = 0; index < samples().size(); ++index) {
    query(samples()[index].create(fmt::format("t{}", index)));
    query(samples()[index].insert(fmt::format("t{}", index), kSampleRows));
  }
}

std::string Rig::query(std::string text) {
  std::string answer;
  engine_.run({.text = std::move(text), .on_output = [&](std::string_view bytes) { answer += bytes; }});
  return answer;
}

MergeTreePtr Rig::table(size_t sample) {
  return MergeTreeTable::from(context().catalog().table(kDefaultDatabase, fmt::format("t{}", sample)));
}

bool drain(Source& source, const std::function<void(Block)>& take, const std::function<void()>& end_morsel) {
  source.start();
  size_t rows = 0;
  while (const auto morsel = source.nextMorsel([] {}).morsel) {
    for (Block block; morsel->next(block); block = {}) {
      rows += block.rows;
      if (rows > kMaxRows) return false;
      if (block.rows > 0) take(std::move(block));
    }
    end_morsel();
  }
  return true;
}

bool runHere(const Pipeline& pipeline) {
  const std::unique_ptr<Sink::Lane> lane = pipeline.sink->openLane();
  UInt64 morsels = 0;
  const auto take = [&](Block block) { lane->consume(std::move(block)); };
  if (!drain(*pipeline.source, take, [&] { lane->endMorsel(morsels++); })) return false;
  lane->finish();
  pipeline.sink->finish();
  return true;
}
}  // namespace stoa::fuzz
