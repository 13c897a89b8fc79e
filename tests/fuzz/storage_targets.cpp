// Part files, manifests and the log. Whatever table comes out of them is also pruned and scanned.
#include <algorithm>
#include <filesystem>
#include "common/vectors/vector_ops.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/suitable_parts.h"
#include "engine/catalog/table_engines.h"
#include "engine/context/context.h"
#include "engine/scan/merge_tree_reader.h"
#include "storage/buffer_pool.h"
#include "storage/encodings/column_encoder.h"
#include "storage/part/front_coding.h"
#include "storage/part/pages.h"
#include "storage/store/store.h"
#include "storage/store/stored_part.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/stored_files.h"
#include "tests/fuzz/target.h"
#include "tests/unit/storage/simulated_disk.h"

namespace stoa::fuzz {
namespace {
constexpr std::string_view kSource = "The input";
constexpr size_t kMaxComparedRows = 64;

/// Tuples without fields take no bytes, however many there are.
bool hasFewElements(const Vector& vector) {
  return vector.size() <= kMaxBlockRows && std::ranges::all_of(vector.base().children(), hasFewElements);
}

/// Reads the bytes that some of the rows point to.
Value::List valuesOf(const Vector& vector) {
  Value::List values;
  if (!hasFewElements(vector) || byteSize(vector) > 1 << 20) return values;
  for (size_t row = 0; row < vector.size(); row += 1 + vector.size() / kMaxComparedRows) {
    values.push_back(vector.valueAt(row));
  }
  return values;
}

void scan(const MergeTreePtr& table, const PartsSnapshot& parts, Rig& rig) {
  BufferPool pool(Rig::kMemoryBytes, MemoryBudget::current());
  const auto reader = makeMergeTreeReader({{table, &table->layout()}, parts, &pool});
  const Schema& schema = reader->schema();
  ScanRequest request{.output_count = schema.size()};
  for (ColumnId column = 0; column < schema.size(); ++column) request.columns.push_back({column, column});
  const auto touch = [](const Block& block) {
    for (const Vector& column : block.columns) valuesOf(column);
  };
  // In the samples, the first columns have the keys and the index.
  for (ColumnId column = 0; column < std::min<size_t>(schema.size(), 4); ++column) {
    const auto& [name, type] = schema[column];
    if (type.isNested()) continue;
    request.filters = {makeCall(column % 2 == 0 ? "greater" : "equals",
                                {makeColumn(column, name, type), makeConstant(type.plain().defaultValue(), type)},
                                rig.context().functionContext())};
    drain(*reader->scan(request), touch);
  }
  request.filters.clear();
  drain(*reader->scan(request), touch);
  for (size_t column = 0; column < schema.size(); ++column) reader->extremes(column);
}

/// The number of rows, the size of the strings, and the streams. Rows must not depend on how they are asked for.
void decodeColumn(BinaryReader in) {
  const UInt32 rows = in.readFixed<UInt16>() + 1;
  const auto strings = std::make_shared<std::vector<char>>(in.readFixed<UInt16>() + 1, 'x');
  const auto decoder = ColumnDecoder::open(in, rows, strings->size());
  const auto read = [&](const RowSubset& subset) { return decoder->read(subset, {strings->data(), {strings}}); };
  const Vector all = read({0, rows});
  for (const UInt32 step : {1, 3, 700}) {
    Selection listed(0);
    for (UInt32 row = rows / 3; row < rows; row += step) listed.append(row);
    const Vector some = step == 1 ? read({rows / 3, rows}) : read({.end = rows, .listed = listed});
    const Value::List expected = valuesOf(gather(all, listed));
    const Value::List found = valuesOf(some);
    if (!expected.empty() && !found.empty() && std::is_neq(expected <=> found)) {
      throw Finding{fmt::format("Every {}. row differs from that of the whole column", step)};
    }
  }
}

class BytesAsPart final : public PartFile {
 public:
  explicit BytesAsPart(std::string bytes) : bytes_(std::move(bytes)) {}
  UInt64 id() const override { return 1; }
  UInt64 size() const override { return bytes_.size(); }
  std::string describe() const override { return std::string(kSource); }
  void read(UInt64 offset, std::span<char> target) const override {
    BinaryReader in(bytes_, kSource);
    in.readBytes(offset);
    in.readBytes(target.size()).copy(target.data(), target.size());
  }

 private:
  const std::string bytes_;
};

/// The first byte is C for a column, F for a front-coded page after its size, or else picks the table of a part.
void runPart(Rig& rig, std::string_view input) {
  BinaryReader in(input, kSource);
  const auto kind = in.readFixed<UInt8>();
  if (kind == 'C') return decodeColumn(in);
  if (kind == 'F') {
    std::vector<char> page(in.readFixed<UInt16>() + 1);
    return decodeFrontCoded(in.rest(), page, kSource);
  }
  const MergeTreePtr table = rig.table((kind & 7) % samples().size());
  PartEntry entry = *table->parts().at(0);
  entry.file = std::make_shared<BytesAsPart>(sealPart(in.rest()));
  BufferPool no_cache(0, MemoryBudget::current());
  const RowGroup last = PartReader(entry.file, no_cache).rowGroups().back();
  entry.rows = last.first_row + last.rows;
  scan(table, PartsSnapshot().changed({}, {std::make_shared<PartEntry>(std::move(entry))}), rig);
}

/// Does what a start-up does, and then a clean stop.
void recoverAndScan(SimulatedDisk& disk, Rig& rig) {
  Store store(disk, {.path = "data", .background_thread = false});
  for (const auto& [id, state] : store.state().tables) {
    if (state.damage) throw Error(*state.damage);
    TableDefinition definition = decodeDefinition(state.definition, kSource);
    const TableEngine& engine = engineOf(definition);
    const TablePtr table = engine.make(store, state.table, state.name, std::move(definition));
    requireSuitableParts(table);
    if (engine.hasParts()) scan(MergeTreeTable::from(table), table->parts(), rig);
  }
}

/// Each piece is a record. An empty first one has the second stand as it is behind an empty catalog.
void runLog(Rig& rig, std::string_view input) {
  const std::vector<std::string_view> records = splitPieces(input);
  const bool is_raw = records.size() == 2 && records[0].empty();
  SimulatedDisk disk(0);
  disk.overwrite("data/commit.log", is_raw ? sealLog({records.data(), 1}, 0).append(records[1]) : sealLog(records, 0));
  recoverAndScan(disk, rig);
}

/// The first piece is the manifest of table 1, and the others are the records that follow it in the log.
void runManifest(Rig& rig, std::string_view input) {
  constexpr UInt64 kCheckpoint = 100;
  using namespace std::string_view_literals;
  std::vector<std::string_view> pieces = splitPieces(input);
  SimulatedDisk disk(0);
  disk.createDirectory("data/tables");
  disk.createDirectory("data/tables/1");
  disk.overwrite("data/tables/1/manifest", sealManifest(pieces[0]));
  pieces[0] = "\x01\x64\x04\x01\x05\x07\x64\x65\x66\x61ult\x01t\x0C\x01"sv;  // NextId, Table, Name and Manifest.
  disk.overwrite("data/commit.log", sealLog(pieces, kCheckpoint));
  recoverAndScan(disk, rig);
}

struct Written {
  std::string log;
  std::string manifest;
};

/// What a new data directory holds after the statements: the log before the clean stop, and the first manifest after.
Written writeDirectory(Rig& rig, std::span<const std::string> statements) {
  const std::string path = rig.context().catalog().temporaryDirectory() + "/sample";
  const auto read = [&](const char* name) { return posixFileSystem().open(path + name, OpenMode::Read)->readAll(); };
  std::filesystem::remove_all(path);
  Written written;
  {
    LocalEngine engine(path, {"max_thread_pool_size=1", "max_io_thread_pool_size=1"});
    for (const std::string& text : statements) engine.run({text});
    written.log = unsealLog(read("/commit.log"));
  }
  written.manifest = unsealManifest(read("/tables/1/manifest"));
  return written;
}

std::vector<Written> writeDirectories(Rig& rig) {
  std::vector<Written> all;
  for (const Sample& sample : samples()) {
    const std::string statements[] = {sample.create("t"), sample.insert("t", 2), sample.insert("t", 1),
                                      "OPTIMIZE TABLE t FINAL", "ALTER TABLE t ADD COLUMN later Int8 DEFAULT 1"};
    all.push_back(writeDirectory(rig, statements));
  }
  const std::string statements[] = {
      ("CREATE TABLE t (space String, day Date, n UInt8 MATERIALIZED 1, m ALIAS n + 1) ENGINE = SummingMergeTree "
       "PARTITION BY (space, toYYYYMM(day)) ORDER BY day SETTINGS non_replicated_deduplication_window = 2"),
      "ALTER TABLE t SET RETENTION 99 YEAR FOR NAMESPACE 'a' PROTECTED",
      "CREATE DATABASE d",
      "CREATE MATERIALIZED VIEW d.v ENGINE = MergeTree ORDER BY day AS SELECT day FROM t",
      "CREATE VIEW w AS SELECT 1",
      "INSERT INTO t SETTINGS insert_deduplication_token = 'x' VALUES ('a', '2024-01-01')",
      "TRUNCATE TABLE d.v",
      "RENAME TABLE w TO d.w",
      "DROP DATABASE d"};
  all.push_back(writeDirectory(rig, statements));
  return all;
}

Seeds logSeeds(Rig& rig) {
  Seeds all;
  for (Written& written : writeDirectories(rig)) all.push_back(std::move(written.log));
  const std::string_view records[] = {"", "\x02\x01x"};
  all.push_back(std::string(kSeparator) + sealLog(records, 0).substr(sealLog({records, 1}, 0).size()));
  return all;
}

Seeds manifestSeeds(Rig& rig) {
  Seeds all;
  for (const Written& written : writeDirectories(rig)) {
    // The parts' files are not there, so the log removes all of them, and then has the first insert again.
    const std::string_view insert = splitPieces(written.log)[2];
    all.push_back(fmt::format("{0}{1}\x04\x01\x07{1}{2}", written.manifest, kSeparator, insert));
  }
  return all;
}

void addColumnSeeds(const PartReader& part, size_t columns, Seeds& all) {
  const UInt32 rows = part.rowGroups()[0].rows;
  for (size_t column = 0; column < columns; ++column) {
    const EncodedColumn encoded = encodeColumn(flatten(part.read(column, 0, {0, rows})));
    BinaryWriter seed;
    seed.writeBytes("C");
    seed.writeFixed(static_cast<UInt16>(rows - 1));
    seed.writeFixed(static_cast<UInt16>(encoded.string_bytes.size()));
    seed.writeBytes(encoded.streams.view());
    all.push_back(std::move(seed).finish());
  }
}

Seeds partSeeds(Rig& rig) {
  constexpr size_t kRowsForAllEncodings = 1100;
  const UInt32 lengths[] = {3, 4};
  Seeds all = {std::string("F\x06\x00", 3).append(FrontCoder(lengths).encode("abcabde"))};
  for (size_t index = 0; index < samples().size(); ++index) {
    rig.query(samples()[index].create("large"));
    rig.query(samples()[index].insert("large", kRowsForAllEncodings));
    const PartPtr large = rig.context().catalog().table(kDefaultDatabase, "large")->parts().at(0);
    for (const PartPtr& part : {rig.table(index)->parts().at(0), large}) {
      std::string bytes(part->bytes, '\0');
      part->file->read(0, bytes);
      all.push_back(std::to_string(index) + unsealPart(bytes));
      if (part != large) all.push_back(std::to_string(index) + bytes);
    }
    addColumnSeeds({large->file, rig.context().bufferPool()}, rig.table(index)->layout().schema.size(), all);
    rig.query("DROP TABLE large");
  }
  return all;
}
}  // namespace

std::vector<Target> storageTargets() {
  return {{"part", runPart, partSeeds}, {"manifest", runManifest, manifestSeeds}, {"log", runLog, logSeeds}};
}
}  // namespace stoa::fuzz
