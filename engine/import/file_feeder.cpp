// Carries one file's bytes to the reader of its format, decompressing them on the way.
#include "engine/import/file_feeder.h"
#include "common/io/file_system.h"
#include "engine/formats/input/arriving_file.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
constexpr size_t kStepBytes = 256 << 10;
}

FileFeeder::FileFeeder(const InputFormat& format, std::shared_ptr<const InputFile> file)
    : format_(format), file_(std::move(file)), reader_(format.open(file_)) {}

FileFeeder::~FileFeeder() = default;

void FileFeeder::readFrom(const std::string& path) {
  on_disk_ = posixFileSystem().open(path, OpenMode::Read);
  close();
  readFromDisk();
  detectCompression();
  if (!decompressor_) reader_->adopt(on_disk_);
  if (!on_disk_) unread_ = {};
}

void FileFeeder::append(std::string bytes) {
  if (!unread_.empty()) bytes.insert(0, unread_);
  stored_bytes_ = std::move(bytes);
  unread_ = stored_bytes_;
}

void FileFeeder::expectFooterFirst(FooterFirst layout) {
  auto arriving = std::make_shared<ArrivingFile>(layout, file_->spool_directory);
  reader_->adoptArriving(arriving);
  if (arriving) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "{}: {} cannot be sent footer first", file_->describe(), format_.names[0]);
  }
  detected_ = true;
}

bool FileFeeder::step() {
  if (done_ || !detectCompression()) return false;
  if (passOn() || readFromDisk()) return true;
  if (!closed_) return false;
  if (decompressor_) named([&] { decompressor_->finish(); });
  reader_->finish();
  done_ = true;
  return true;
}

bool FileFeeder::detectCompression() {
  if (!detected_ && (closed_ || unread_.size() >= kMagicBytes)) {
    named([&] { decompressor_ = decompressorFor(unread_); });
    detected_ = true;
  }
  return detected_;
}

bool FileFeeder::readFromDisk() {
  if (!on_disk_) return false;
  const UInt64 size = std::max(on_disk_->size(), disk_offset_);
  stored_bytes_.resize(std::min<UInt64>(kStepBytes, size - disk_offset_));
  on_disk_->read(disk_offset_, stored_bytes_);
  disk_offset_ += stored_bytes_.size();
  unread_ = stored_bytes_;
  return !unread_.empty();
}

bool FileFeeder::passOn() {
  const size_t unread_before = unread_.size();
  std::string_view bytes = unread_.substr(0, kStepBytes);
  if (decompressor_) {
    decompressed_.resize(kStepBytes);
    named([&] { bytes = {decompressed_.data(), decompressor_->decompress(unread_, decompressed_)}; });
  } else {
    unread_.remove_prefix(bytes.size());
  }
  if (!format_.reads_in_morsels) countEvent(ProfileEvent::SelectedBytes, unread_before - unread_.size());
  if (!bytes.empty()) reader_->write(bytes);
  return !bytes.empty();
}

void FileFeeder::named(const std::function<void()>& action) const {
  try {
    action();
  } catch (const Error& error) {
    throw Error(error.code(), "{}: {}", file_->describe(), error.message());
  }
}
}  // namespace stoa
