#include "engine/operators/spilling/spill_space.h"
#include <algorithm>
#include <filesystem>
#include "common/io/checksum.h"
#include "common/io/file_system.h"
#include "common/scheduler/task_group.h"
#include "common/vectors/vector_ops.h"
#include "metrics/profile_events.h"
#include "storage/buffer_pool.h"
#include "storage/encodings/column_decoder.h"
#include "storage/encodings/column_encoder.h"

namespace stoa {
namespace {
/// What stays in memory must leave room to work on what does not.
constexpr double kSpillAtShare = 0.55;
constexpr size_t kSmallOperatorsPerLimit = 16;
constexpr size_t kBuffersPerLimit = 8;
constexpr size_t kMinBufferBytes = size_t{256} << 10;
constexpr size_t kMaxBufferBytes = size_t{64} << 20;

bool isPastShare(size_t used, size_t limit) {
  return static_cast<double>(used) > static_cast<double>(limit) * kSpillAtShare;
}

const MemoryBudget& queryMemory(const MemoryBudget& otherwise) {
  const TaskGroup* query = TaskGroup::current();
  return query ? *query->memory() : otherwise;
}
}  // namespace

SpillSpace::SpillSpace(std::string directory, std::shared_ptr<MemoryBudget> server_memory, const BufferPool& pool,
                       size_t workers)
    : directory_(std::move(directory)), server_memory_(std::move(server_memory)), pool_(pool), workers_(workers) {}

void SpillSpace::setLimit(UInt64 bytes) {
  std::error_code unknown;  // Then all sizes are the largest number.
  const auto disk = std::filesystem::space(std::filesystem::path(directory_).parent_path(), unknown);
  limit_bytes_ = bytes > 0 ? bytes : disk.available / 2 + used_bytes_ / 2;
}

bool SpillSpace::shouldSpill(size_t held_bytes, size_t further_bytes) const {
  const MemoryBudget& query = queryMemory(*server_memory_);
  const size_t limit = query.effectiveLimit();
  if (held_bytes < limit / kSmallOperatorsPerLimit) return false;
  const size_t in_all = server_memory_->usedBytes();
  const size_t by_queries = in_all - std::min(in_all, pool_.usedBytes());  // The pool gives way to them.
  return isPastShare(query.usedBytes() + further_bytes, limit) ||
         isPastShare(by_queries + further_bytes, server_memory_->effectiveLimit());
}

size_t SpillSpace::bufferBytes() const {
  return std::clamp(queryMemory(*server_memory_).effectiveLimit() / kBuffersPerLimit / workers_, kMinBufferBytes,
                    kMaxBufferBytes);
}

void SpillShare::grow(UInt64 bytes) {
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

size_t pinnedBytes(const Vector& vector) {
  return vector.type() == PhysicalType::String && vector.stringOwner().pooled ? byteSize(vector.base()) : 0;
}
}  // namespace stoa
