// The store's promises about damage, full disks, ownership, concurrent commits and the life of files.
#include <atomic>
#include "common/io/checksum.h"
#include "metrics/gauges.h"
#include "storage/store/stored_part.h"
#include "tests/unit/catch.h"
#include "tests/unit/storage/modelled_store.h"

namespace stoa {
namespace {
constexpr size_t kSmall = 10;
constexpr size_t kLarge = 2 * ModelledStore::kSmallBytes;
constexpr const char* kLog = "data/commit.log";

/// Two checkpointed tables.
struct Filled : ModelledStore {
  Filled() : ModelledStore(1) {
    open();
    create("a", {kSmall, kLarge});
    create("b", {kSmall, kLarge});
    store->checkpoint();
    manifest_of_a = find("a")->folder->pathOf(kManifestName);
  }
  std::string manifest_of_a;
};

std::optional<ErrorCode> failureOf(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const Error& error) {
    return error.code();
  }
}

/// Each byte flipped in turn, and each shorter length.
std::vector<std::string> damagedCopies(const std::string& bytes) {
  std::vector<std::string> copies;
  for (size_t offset = 0; offset < bytes.size(); ++offset) {
    copies.emplace_back(bytes)[offset] ^= 1;
    copies.push_back(bytes.substr(0, offset));
  }
  return copies;
}

std::string withNextVersion(std::string bytes) {
  BinaryWriter fields;
  fields.writeFixed<UInt32>(2);
  fields.writeFixed(static_cast<UInt32>(checksum(bytes.substr(0, 8), 2)));
  return bytes.replace(8, fields.size(), fields.view());
}
}  // namespace

TEST_CASE_METHOD(Filled, "damage to the log is never taken for a torn tail") {
  insert("a", {kSmall});
  insert("b", {kSmall});
  kill();
  for (const std::string& damaged : damagedCopies(disk.contentOf(kLog))) {
    disk.overwrite(kLog, damaged);
    const auto failure = failureOf([&] { open(); });
    REQUIRE((failure ? *failure == ErrorCode::CORRUPTED_DATA && disk.contentOf(kLog) == damaged : read() == model));
    kill();
  }
}

TEST_CASE_METHOD(Filled, "a torn tail is dropped, and files that it may have owned are set aside") {
  const std::string stray = find("a")->folder->pathOf("999.part");
  kill();
  disk.overwrite(kLog, disk.contentOf(kLog) + "half a record");
  disk.overwrite(stray, "rows");
  open();
  tidy();
  REQUIRE(read() == model);
  REQUIRE(disk.contentOf(disk.filesUnder("data/set_aside").at(0)) == "rows");
}

TEST_CASE_METHOD(Filled, "any fault in a manifest disables that table alone, until it is put right") {
  close();
  const std::string intact = disk.contentOf(manifest_of_a);
  Contents expected = model;
  expected["a"] = {"damaged"};
  for (const std::string& damaged : damagedCopies(intact)) {
    disk.overwrite(manifest_of_a, damaged);
    open();
    REQUIRE(read() == expected);
    toggleDatabase("other");
    toggleDatabase("other");
    close();
  }
  disk.overwrite(manifest_of_a, intact);
  open();
  REQUIRE(read() == model);
}

TEST_CASE_METHOD(Filled, "a table with a missing or outdated manifest is disabled, and can be dropped") {
  const std::string outdated = disk.contentOf(manifest_of_a);
  insert("a", {kSmall});
  close();
  GENERATE(true, false) ? disk.overwrite(manifest_of_a, outdated) : disk.remove(manifest_of_a);
  open();
  REQUIRE(read()["a"].contains("damaged"));
  drop("a");
  tidy();
  REQUIRE(disk.filesUnder("data/tables") == expectedFiles());
  kill();
  open();
  REQUIRE(read() == model);
}

TEST_CASE_METHOD(Filled, "commits to a table that is disabled are set aside before the log is cut") {
  insert("a", {kSmall});
  kill();
  disk.overwrite(manifest_of_a, "");
  open();
  REQUIRE(disk.contentOf(disk.filesUnder("data/set_aside").at(0)) == disk.contentOf(kLog));
}

TEST_CASE_METHOD(Filled, "a log that is missing or older than the manifests stops the start, and deletes nothing") {
  const std::string outdated = disk.contentOf(kLog);
  insert("b", {kLarge});
  close();
  const auto files = disk.filesUnder("data/tables");
  GENERATE(true, false) ? disk.overwrite(kLog, outdated) : disk.remove(kLog);
  REQUIRE(failureOf([&] { open(); }) == ErrorCode::CORRUPTED_DATA);
  REQUIRE(disk.filesUnder("data/tables") == files);
}

TEST_CASE_METHOD(Filled, "files that the store does not know are set aside") {
  const std::string notes = find("a")->folder->pathOf("notes.txt");
  close();
  disk.createDirectory("data/tables/777");
  for (const std::string& path : {notes, {"data/tables/777/manifest"}, {"data/tables/readme"}})
    disk.overwrite(path, "x");
  open();
  tidy();
  REQUIRE(disk.filesUnder("data/set_aside").size() == 3);
  REQUIRE(disk.filesUnder("data/tables") == expectedFiles());
}

TEST_CASE_METHOD(Filled, "files of a newer format version are refused as such") {
  close();
  disk.overwrite(manifest_of_a, withNextVersion(disk.contentOf(manifest_of_a)));
  open();
  REQUIRE(store->state().tables.begin()->second.damage.value().code() == ErrorCode::UNKNOWN_FORMAT_VERSION);
  close();
  disk.overwrite(kLog, withNextVersion(disk.contentOf(kLog)));
  REQUIRE(failureOf([&] { open(); }) == ErrorCode::UNKNOWN_FORMAT_VERSION);
}

TEST_CASE_METHOD(Filled, "a data directory has one owner") {
  REQUIRE(failureOf([&] { const Store second(disk, {.path = "data"}); }) == ErrorCode::CANNOT_OPEN_FILE);
}

TEST_CASE_METHOD(Filled, "on a full disk inserts fail, while drops and restarts work") {
  disk.setFull(true);
  REQUIRE(failureOf([&] { insert("a", {kSmall}); }) == ErrorCode::NOT_ENOUGH_SPACE);
  REQUIRE(failureOf([&] { insert("a", {kLarge}); }) == ErrorCode::NOT_ENOUGH_SPACE);
  truncate("a");
  close();
  open();
  drop("b");
  disk.setFull(false);
  insert("a", {kSmall});
  REQUIRE(read() == model);
}

TEST_CASE_METHOD(Filled, "a commit fails if its table, or a part that it replaces, is gone") {
  const std::shared_ptr<StoredTable> table = find("a");
  const PartPtr part = table->parts.snapshot().at(0);
  truncate("a");
  const auto commit = [&](std::vector<PartPtr> removed) {
    store->commit({.tables = {{.table = table, .removed = std::move(removed), .added = {writePart(*table, "x")}}}});
  };
  REQUIRE(failureOf([&] { commit({part}); }) == ErrorCode::NO_SUCH_DATA_PART);
  drop("a");
  REQUIRE(failureOf([&] { commit({}); }) == ErrorCode::TABLE_IS_DROPPED);
  REQUIRE(read() == model);
}

TEST_CASE_METHOD(Filled, "a dropped part's file stays while a snapshot lists it, and no longer") {
  PartsSnapshot snapshot = find("a")->parts.snapshot();
  GENERATE(true, false) ? truncate("a") : drop("a");
  store->checkpoint();
  tidy();
  std::string bytes(kSmall, ' ');
  snapshot.forEach([&](const PartPtr& part) { part->file->read(0, bytes); });
  snapshot = {};
  tidy();
  REQUIRE(disk.filesUnder("data/tables") == expectedFiles());
}

TEST_CASE_METHOD(Filled, "reading keeps a bounded number of part files open") {
  const Int64 before = gaugeValue(Gauge::OpenFileForRead);
  REQUIRE(read() == model);
  REQUIRE(gaugeValue(Gauge::OpenFileForRead) - before == 2);
}

TEST_CASE_METHOD(Filled, "the log is cut as it grows, and a clean stop leaves no commit in it") {
  const size_t empty_bytes = disk.contentOf(kLog).size();
  for (int count = 0; count < 100; ++count) {
    insert("a", {kSmall});
    tidy();
    REQUIRE(disk.contentOf(kLog).size() < empty_bytes + 2100);
  }
  close();
  REQUIRE(disk.contentOf(kLog).size() == empty_bytes);
}

TEST_CASE_METHOD(Filled, "commits made during a checkpoint survive it") {
  insert("a", {kSmall});
  insert("b", {kSmall});
  disk.before_sync = [&, first = true]() mutable {
    if (!std::exchange(first, false)) return;
    insert("a", {kSmall, kLarge});
    drop("b");
  };
  store->checkpoint();
  tidy();
  kill();
  disk.cutPower();
  open();
  REQUIRE(read() == model);
}

TEST_CASE_METHOD(Filled, "concurrent inserts share syncs, lose nothing, and count once if they have one token") {
  constexpr int kThreads = 8;
  constexpr int kInserts = 20;
  std::atomic<int> syncs = 0;
  disk.before_sync = [&] {
    ++syncs;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  const std::shared_ptr<StoredTable> table = find("a");
  std::vector<std::thread> threads(kThreads);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int count = 0; count < kInserts; ++count) {
        store->commit({.tables = {{.table = table, .added = {writePart(*table, "x")}}}});
        const InsertToken token{hashOf(count), kInserts};
        store->commit({.tables = {{.table = table, .added = {writePart(*table, "y")}, .tokens = {token}}}});
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  disk.before_sync = nullptr;
  REQUIRE(syncs < kThreads * kInserts);
  kill();
  disk.cutPower();
  open();
  REQUIRE(read()["a"].count("x") == size_t{kThreads} * kInserts);
  REQUIRE(read()["a"].count("y") == kInserts);
}
}  // namespace stoa
