#include "storage/store/stored_part.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
/// A large file is handed to the disk in steps of this size as it grows, so that its commit finds little left to sync.
constexpr size_t kWriteBackBytes = size_t{4} << 20;
}  // namespace

StoredPart::StoredPart(std::shared_ptr<TableFolder> folder, UInt64 id, UInt64 size, std::string small_bytes)
    : folder_(std::move(folder)),
      id_(id),
      size_(size),
      small_bytes_(small_bytes.empty() ? nullptr : std::make_shared<const std::string>(std::move(small_bytes))) {}

StoredPart::~StoredPart() {
  forgetSmallBytes();
  folder_->directory().descriptors().close(id_);
  if (!kept_ || !folder_->isKept()) deletePartFileLater(*folder_, id_);
}

std::string StoredPart::describe() const {
  return fmt::format("part {} of table {} ({})", id_, folder_->tableName(), path());
}

void StoredPart::read(UInt64 offset, std::span<char> target) const {
  if (offset > size_ || target.size() > size_ - offset) {
    throw Error(ErrorCode::CORRUPTED_DATA, "Cannot read {} bytes at offset {} of {}, which has {}", target.size(),
                offset, describe(), size_);
  }
  if (const auto bytes = smallBytes()) {
    bytes->copy(target.data(), target.size(), offset);
    return;
  }
  try {
    folder_->directory().descriptors().open(id_, path())->read(offset, target);
  } catch (const Error& error) {
    throw Error(error.code(), "{} (part {} of table {})", error.message(), id_, folder_->tableName());
  }
}

void StoredPart::readAhead(UInt64 offset, UInt64 bytes) const {
  if (smallBytes()) return;
  countEvent(ProfileEvent::ReadAheadBytes, bytes);
  folder_->directory().descriptors().open(id_, path())->readAhead(offset, bytes);
}

std::shared_ptr<const std::string> StoredPart::smallBytes() const {
  LockGuard lock(mutex_);
  return small_bytes_;
}

void StoredPart::forgetSmallBytes() const {
  LockGuard lock(mutex_);
  if (!small_bytes_) return;
  folder_->partMemory() ? folder_->partMemory()->release(size_) : folder_->directory().releaseSmallPart(size_);
  small_bytes_.reset();
}

PartFileWriter::PartFileWriter(std::shared_ptr<TableFolder> folder)
    : folder_(std::move(folder)), id_(folder_->directory().newId()) {}

PartFileWriter::~PartFileWriter() {
  if (!file_) return;
  file_.reset();
  deletePartFileLater(*folder_, id_);
}

void PartFileWriter::write(std::string_view bytes) {
  if (folder_->partMemory()) {
    buffer_charge_.resize(2 * (buffer_.size() + bytes.size()));
    buffer_.append(bytes);
  } else if (buffer_.size() + bytes.size() <= folder_->directory().options().max_small_part_bytes) {
    buffer_.append(bytes);
  } else {
    flush();
    writeToFile(bytes);
  }
}

PartEntry PartFileWriter::finish() {
  const UInt64 size = written_bytes_ + buffer_.size();
  STOA_CHECK(size > 0);
  if (MemoryBudget* memory = folder_->partMemory()) {
    memory->charge(size);
  } else if (file_ || !folder_->directory().holdSmallPart(size)) {
    flush();
  }
  if (file_ && size > folder_->directory().options().max_small_part_bytes) {
    file_->startWriteBack(written_back_bytes_, size - written_back_bytes_);
  }
  // The buffer is copied, which drops its spare capacity.
  PartEntry entry{.id = id_, .bytes = size, .file = std::make_shared<StoredPart>(folder_, id_, size, buffer_)};
  file_.reset();
  return entry;
}

void PartFileWriter::writeToFile(std::string_view bytes) {
  if (!file_) file_ = folder_->createFile(partFileName(id_));
  file_->write(written_bytes_, bytes);
  written_bytes_ += bytes.size();
  // Whole steps only: a page that is on its way to the disk can make the next write to it wait.
  const UInt64 whole_steps = written_bytes_ / kWriteBackBytes * kWriteBackBytes;
  if (whole_steps > written_back_bytes_) file_->startWriteBack(written_back_bytes_, whole_steps - written_back_bytes_);
  written_back_bytes_ = whole_steps;
}

void PartFileWriter::flush() {
  if (!buffer_.empty()) writeToFile(buffer_);
  buffer_.clear();
}

void deletePartFileLater(const TableFolder& folder, UInt64 id) {
  DataDirectory& directory = folder.directory();
  directory.background().post([&directory, table = folder.id(), id] {
    directory.options().forget_part(id);
    directory.files().remove(directory.tablePath(table) + '/' + partFileName(id));
  });
}
}  // namespace stoa
