#include "engine/operators/spilling/spill_space.h"
#include <algorithm>
#include <filesystem>
#include "common/io/checksum.h"
#include "common/io/file_system.h"
#include "common/scheduler/task_group.h"
#include "common/vectors/vector_ops.h"
#include "engine/pipeline/lane_limit.h"
#include "metrics/profile_events.h"
#include "storage/encodings/column_decoder.h"
#include "storage/encodings/column_encoder.h"

namespace stoa {
namespace {
/// What stays in memory must leave room to work on what does not.
constexpr double kSpillAtShare = 0.55;
/// An operator is left alone while the room is this many times its size. However many there are, some room stays.
constexpr size_t kRoomPerSmallOperator = 8;
/// The lanes of an operator share this fraction of the limit, or of the room if that is less.
constexpr size_t kWorkingSharesPerLimit = 4;
constexpr size_t kWorkingSharesPerRoom = 2;
constexpr size_t kMinWorkingBytes = size_t{1} << 20;
constexpr size_t kMaxBufferBytes = size_t{64} << 20;
constexpr size_t kBytesPerLookAtDisk = size_t{16} << 20;

size_t flatByteSize(const Vector& vector) {
  if (vector.isConstant() || vector.isDictionary()) {
    const Vector& values = vector.values();
    const size_t bytes = flatByteSize(values);
    if (values.children().empty()) return bytes + vector.size() * (widthOf(vector.type()) + 1);
    return bytes / std::max<size_t>(values.size(), 1) * vector.size();
  }
  if (vector.children().empty()) return byteSize(vector);
  size_t bytes = vector.size() * widthOf(vector.type());
  for (const Vector& child : vector.children()) bytes += flatByteSize(child);
  return bytes;
}

struct Pin {
  Pin(Owner its_pages, std::shared_ptr<MemoryBudget> its_budget, size_t its_bytes)
      : pages(std::move(its_pages)), budget(std::move(its_budget)), bytes(its_bytes) {}
  ~Pin() { budget->unpin(bytes); }
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;

  const Owner pages;
  const std::shared_ptr<MemoryBudget> budget;
  const size_t bytes;
};
}  // namespace

SpillSpace::SpillSpace(std::string directory, std::shared_ptr<MemoryBudget> server_memory, size_t workers)
    : directory_(std::move(directory)), server_memory_(std::move(server_memory)), workers_(workers) {
  // A file has a name only between its creation and the next call.
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(directory_, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("spill-") || name.starts_with("spool-")) std::filesystem::remove(entry, ignored);
  }
}

const MemoryBudget& SpillSpace::memory() const {
  const TaskGroup* query = TaskGroup::current();
  return query ? *query->memory() : *server_memory_;
}

void SpillSpace::setLimit(UInt64 bytes) {
  follows_disk_ = bytes == 0;
  if (bytes > 0) limit_bytes_ = bytes;
}

void SpillSpace::followDisk() {
  std::error_code unknown;  // Then all sizes are the largest number.
  const auto disk = std::filesystem::space(std::filesystem::path(directory_).parent_path(), unknown);
  limit_bytes_ = disk.available / 2 + used_bytes_ / 2;
}

bool SpillSpace::shouldSpill(size_t held_bytes, size_t further_bytes) const {
  const size_t bytes = held_bytes + further_bytes;
  return bytes >= kMinWorkingBytes && further_bytes >= memory().roomBytes(kSpillAtShare) &&
         bytes >= roomBytes() / kRoomPerSmallOperator;
}

size_t SpillSpace::bufferBytes(size_t lanes) const { return std::min(workingBytes(lanes) / 2, kMaxBufferBytes); }

size_t SpillSpace::workingBytes(size_t lanes) const {
  const size_t limit = memory().effectiveLimit();
  return std::max(std::min(limit / kWorkingSharesPerLimit, roomBytes() / kWorkingSharesPerRoom) / lanes,
                  kMinWorkingBytes);
}

size_t SpillSpace::lanes() const {
  return std::clamp<size_t>(memory().effectiveLimit() / LaneLimit::kMinLaneBytes, 1, workers_);
}

void SpillShare::grow(UInt64 bytes) {
  const bool is_due = bytes_ == 0 || (bytes_ + bytes) / kBytesPerLookAtDisk > bytes_ / kBytesPerLookAtDisk;
  if (is_due && space_.follows_disk_) space_.followDisk();
  bytes_ += bytes;
  if (space_.used_bytes_.fetch_add(bytes) + bytes <= space_.limit_bytes_) return;
  throw Error(ErrorCode::TOO_MANY_ROWS_OR_BYTES,
              "Queries that are short of memory, or decompress their input, have put over {} bytes on disk. Ask for "
              "less, or raise max_temporary_data_on_disk_size",
              space_.limit_bytes_.load());
}

SpillFile::SpillFile(SpillSpace& space) : share_(space) {
  FileSystem& files = posixFileSystem();
  const std::string path = fmt::format("{}/spill-{}", space.directory_, space.files_made_++);
  files.createDirectory(space.directory_);
  file_ = files.open(path, OpenMode::Create);
  files.remove(path);
  countEvent(ProfileEvent::ExternalProcessingFilesTotal);
}

SpillFile::~SpillFile() = default;

/// The number of rows, each column as a part would encode it, and a checksum.
SpillFile::Extent SpillFile::write(const Block& block) {
  BinaryWriter out;
  out.writeVarint(block.rows);
  for (const Vector& column : block.columns) {
    const EncodedColumn encoded = encodeColumn(column);
    out.writeString({encoded.string_bytes.data(), encoded.string_bytes.size()});
    out.writeString(encoded.streams.view());
  }
  out.writeFixed(checksum(out.view()));

  const Extent extent{share_.bytes(), out.size()};
  share_.grow(extent.bytes);
  file_->write(extent.offset, out.view());
  countEvent(ProfileEvent::ExternalProcessingCompressedBytesTotal, extent.bytes);
  return extent;
}

Block SpillFile::read(Extent extent) const {
  constexpr std::string_view kSource = "A query's temporary file";
  const auto bytes = std::make_shared<Buffer<char>>(extent.bytes);
  file_->read(extent.offset, *bytes);
  BinaryReader whole({bytes->data(), bytes->size()}, kSource);
  BinaryReader in(whole.readBytes(extent.bytes - sizeof(UInt64)), kSource);
  if (whole.readFixed<UInt64>() != checksum(in.rest())) in.fail("its checksum does not match");
  const UInt32 rows = in.readVarint32();
  Block block{.rows = rows};
  while (!in.atEnd()) {
    const std::string_view strings = in.readString();
    BinaryReader streams(in.readString(), kSource);
    block.columns.push_back(
        ColumnDecoder::open(streams, rows, strings.size())->read({0, rows}, {strings.data(), {bytes}}));
  }
  return block;
}

Owner pinPages(const Vector& strings) {
  if (strings.type() != PhysicalType::String || !strings.stringOwner().pooled) return nullptr;
  const StringOwner& pages = strings.stringOwner();
  const std::shared_ptr<MemoryBudget>& budget = MemoryBudget::current();
  if (!budget) return pages.owner;
  const size_t bytes = size_t{pages.page_kibibytes} << 10;
  if (budget->underPressure() || !budget->tryPin(bytes)) return nullptr;
  return std::make_shared<Pin>(pages.owner, budget, bytes);
}

size_t pinnedBytes(const Vector& vector) {
  return vector.type() == PhysicalType::String && vector.stringOwner().pooled ? byteSize(vector.base()) : 0;
}

size_t flatByteSize(const Block& block) {
  size_t bytes = 0;
  for (const Vector& column : block.columns) bytes += column ? flatByteSize(column) : 0;
  return bytes;
}
}  // namespace stoa
