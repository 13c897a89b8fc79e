#include "storage/store/commit_log.h"

#include "common/io/checksum.h"
#include "storage/store/preamble.h"

namespace stoa {
namespace {
constexpr std::string_view kMagic = "STOA.LOG";
constexpr size_t kMarkBytes = 16;
constexpr size_t kHeaderBytes = kPreambleBytes + kMarkBytes;
constexpr size_t kRecordHeaderBytes = 24;
/// At least this much disk space is held past the end of the log.
constexpr UInt64 kReserveBytes = UInt64{1} << 20;
constexpr UInt64 kReserveStepBytes = kReserveBytes / 4;

std::string encodeMark(UInt64 synced_bytes) {
  BinaryWriter out;
  out.writeFixed(synced_bytes);
  out.writeFixed(checksum(out.view()));
  return std::move(out).finish();
}

std::optional<UInt64> decodeMark(std::string_view bytes) {
  const auto synced_bytes = BinaryReader(bytes, "").readFixed<UInt64>();
  return encodeMark(synced_bytes) == bytes ? std::optional(synced_bytes) : std::nullopt;
}

void writeRecord(BinaryWriter& out, RecordNumber number, const Commit& commit) {
  BinaryWriter payload;
  writeCommit(payload, commit);
  out.writeFixed(number);
  out.writeFixed<UInt64>(payload.size());
  out.writeFixed(checksum(payload.view(), number));
  out.writeBytes(payload.view());
}

struct Record {
  RecordNumber number;
  std::string_view payload;
};

/// The whole, consecutive records at the start of `bytes`.
std::vector<Record> readRecords(std::string_view bytes) {
  std::vector<Record> records;
  for (BinaryReader in(bytes, ""); in.rest().size() >= kRecordHeaderBytes;) {
    const auto number = in.readFixed<RecordNumber>();
    const auto size = in.readFixed<UInt64>();
    const auto expected = in.readFixed<UInt64>();
    if (size > in.rest().size() || (!records.empty() && number != records.back().number + 1)) break;
    const std::string_view payload = in.readBytes(size);
    if (checksum(payload, number) != expected) break;
    records.push_back({number, payload});
  }
  return records;
}
}  // namespace

void CommitLog::create(const Commit& catalog) {
  BinaryWriter record;
  writeRecord(record, 0, catalog);
  install(record.view(), "");
}

bool CommitLog::open(const std::function<void(RecordNumber, BinaryReader&)>& replay) {
  file_ = directory_.files().open(path_, OpenMode::Update);
  const std::string bytes = file_->readAll();
  const std::string source = "The commit log " + path_;
  BinaryReader in(bytes, source);
  readPreamble(in, kMagic, path_);
  // Without a mark to go by, nothing can be shown to be a torn tail.
  const UInt64 synced_bytes = decodeMark(in.readBytes(kMarkBytes)).value_or(bytes.size());
  const std::vector<Record> records = readRecords(in.rest());
  if (records.empty()) in.fail("its first record is unreadable");

  const auto end_of = [&](const Record& record) -> UInt64 {
    return record.payload.data() + record.payload.size() - bytes.data();
  };
  first_commit_offset_ = end_of(records.front());
  end_ = {end_of(records.back()), records.back().number};
  if (end_.offset < synced_bytes) {
    in.fail(
        fmt::format("{} bytes were committed, but only the first {} are readable. Restore the data directory from a "
                    "backup",
                    synced_bytes, end_.offset));
  }
  const bool torn = end_.offset < bytes.size();
  if (torn) {
    directory_.options().warn(fmt::format("Dropped the last {} bytes of {}: a crash interrupted a commit there",
                                          bytes.size() - end_.offset, path_));
    file_->truncate(end_.offset);
  }
  // A killed process may have left these records unsynced. Had its sync failed, only writing them again would help.
  file_->write(synced_bytes, std::string_view(bytes).substr(synced_bytes, end_.offset - synced_bytes));
  file_->sync();
  directory_.files().syncDirectory(directory_.path());
  name_is_durable_ = true;
  moveMark();

  for (const Record& record : records) {
    BinaryReader payload(record.payload, source);
    replay(record.number, payload);
  }
  return torn;
}

void CommitLog::append(std::span<const Commit* const> commits, Space space) {
  if (in_doubt_) takeBack();
  if (!name_is_durable_) directory_.files().syncDirectory(directory_.path());
  name_is_durable_ = true;

  BinaryWriter records;
  RecordNumber number = end_.last_record;
  for (const Commit* commit : commits) writeRecord(records, ++number, *commit);
  try {
    reserveFor(end_.offset + records.size());
  } catch (const Error&) {
    if (space == Space::KeepReserve) throw;
  }
  try {
    file_->write(end_.offset, records.view());
    file_->sync();
  } catch (const Error& error) {
    in_doubt_ = true;
    try {
      takeBack();
      reserveFor(end_.offset);  // Truncating gave the reserve up.
    } catch (const Error& second) {
      if (in_doubt_) {
        throw Error(error.code(), "{}. The commit could not be taken back either ({}), so it may appear after a crash",
                    error.message(), second.message());
      }
    }
    throw;
  }
  end_ = {end_.offset + records.size(), number};
  moveMark();
}

void CommitLog::cut(Position position, const Commit& catalog) {
  std::string later_records(end_.offset - position.offset, '\0');
  file_->read(position.offset, later_records);
  BinaryWriter record;
  writeRecord(record, position.last_record, catalog);
  install(record.view(), later_records);
}

void CommitLog::install(std::string_view first_record, std::string_view later_records) {
  FileSystem& files = directory_.files();
  const UInt64 size = kHeaderBytes + first_record.size() + later_records.size();
  BinaryWriter bytes;
  writePreamble(bytes, kMagic);
  bytes.writeBytes(encodeMark(size));
  bytes.writeBytes(first_record);
  bytes.writeBytes(later_records);

  const std::string new_path = path_ + ".new";
  std::unique_ptr<File> file = files.open(new_path, OpenMode::Create);
  file->write(0, bytes.view());
  file->reserve(size + kReserveBytes);
  file->sync();
  file->rename(path_);

  file_ = std::move(file);
  end_.offset = size;
  first_commit_offset_ = size - later_records.size();
  reserved_bytes_ = size + kReserveBytes;
  name_is_durable_ = false;
  files.syncDirectory(directory_.path());
  name_is_durable_ = true;
}

void CommitLog::takeBack() {
  reserved_bytes_ = 0;
  file_->truncate(end_.offset);
  file_->sync();
  in_doubt_ = false;
}

void CommitLog::reserveFor(UInt64 end_offset) {
  if (end_offset + kReserveBytes <= reserved_bytes_) return;
  const UInt64 bytes = end_offset + kReserveBytes + kReserveStepBytes;
  file_->reserve(bytes);
  reserved_bytes_ = bytes;
}

void CommitLog::moveMark() {
  // It lies within one sector, so it cannot tear. The next sync makes it durable, and one that lags is harmless.
  try {
    file_->write(kPreambleBytes, encodeMark(end_.offset));
  } catch (const Error& error) {
    directory_.options().warn(error.message());
  }
}
}  // namespace stoa
