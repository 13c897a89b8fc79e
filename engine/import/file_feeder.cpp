// Carries one file's bytes to the reader of its format, decompressing them on the way.
#include "engine/import/file_feeder.h"
#include "common/io/file_system.h"
#include "engine/formats/inference/sniffer.h"
#include "engine/formats/input/arriving_file.h"
#include "engine/import/decompression_limit.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
constexpr size_t kStepBytes = 256 << 10;

/// The extension counts only for the methods that have no signature.
std::string_view chooseCompression(const InputFile& file, std::string_view first_bytes) {
  if (const std::string& hint = file.options.input.hints.compression; !hint.empty()) return hint;
  if (const std::string_view evident = compressionOf(first_bytes); !evident.empty()) return evident;
  const std::string_view suggested = compressionOfExtension(file.name);
  return suggested == "br" || suggested == "deflate" ? suggested : "";
}
}  // namespace

FileFeeder::FileFeeder(const InputFormat* format, InputFile file)
    : format_(file.dialect ? file.dialect->format : format), file_(std::make_shared<InputFile>(std::move(file))) {
  if (file_->dialect || (format_ && !file_->options.input.hints.detect)) openReader();
}

FileFeeder::~FileFeeder() = default;

void FileFeeder::openReader() { reader_ = format_->open(file_); }

void FileFeeder::sniff(bool is_whole_file) {
  file_->dialect = sniffDialect(*file_, format_, {{sample_.data(), sample_.size()}, is_whole_file, compression_});
  format_ = file_->dialect->format;
  openReader();
}

void FileFeeder::endSample(bool is_whole_file) {
  sniff(is_whole_file);
  const Buffer<char> sample = std::move(sample_);
  if (!sample.empty()) reader_->write({sample.data(), sample.size()});
}

void FileFeeder::readFrom(std::unique_ptr<File> stored) {
  on_disk_ = std::move(stored);
  file_->decompression->countSent(on_disk_->size());
  close();
  readFromDisk();
  detectCompression();
  if (decompressor_) return;
  if (!reader_) {
    sample_.resize(std::min<UInt64>(on_disk_->size(), kSampleBytes));
    on_disk_->read(0, sample_);
    sniff(sample_.size() == on_disk_->size());
    sample_ = {};
  }
  reader_->adopt(on_disk_);
  if (!on_disk_) unread_ = {};
}

void FileFeeder::append(std::string bytes) {
  file_->decompression->countSent(bytes.size());
  if (!unread_.empty()) bytes.insert(0, unread_);
  stored_bytes_ = std::move(bytes);
  unread_ = stored_bytes_;
}

void FileFeeder::expectFooterFirst(FooterFirst layout) {
  if (!reader_) {  // Only Parquet is sent like this, and its start comes too late to tell.
    if (!format_) format_ = inputFormatOfExtension(file_->name);
    if (!format_) format_ = &inputFormatNamed("Parquet");
    sniff(false);
  }
  auto arriving = std::make_shared<ArrivingFile>(layout, file_->spool);
  reader_->adoptArriving(arriving);
  if (arriving) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "{}: {} cannot be sent footer first", file_->describe(), format_->names[0]);
  }
  detected_ = true;
}

bool FileFeeder::step() {
  if (done_ || !detectCompression()) return false;
  if (passOn() || readFromDisk()) return true;
  if (!closed_) return false;
  if (decompressor_) named([&] { decompressor_->finish(); });
  if (!reader_) {
    endSample(true);
    return true;
  }
  reader_->finish();
  done_ = true;
  return true;
}

bool FileFeeder::detectCompression() {
  if (!detected_ && (closed_ || unread_.size() >= kMagicBytes)) {
    named([&] {
      compression_ = chooseCompression(*file_, unread_);
      decompressor_ = decompressorNamed(compression_);
    });
    if (!decompressor_) compression_.clear();
    if (decompressor_) file_->spool.takes_decompressed = true;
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
    named([&] {
      bytes = {decompressed_.data(), decompressor_->decompress(unread_, decompressed_)};
      file_->decompression->countDecompressed(bytes.size());
    });
  } else {
    unread_.remove_prefix(bytes.size());
  }
  uncounted_bytes_ += unread_before - unread_.size();
  if (!reader_) {
    sample_.append(std::span(bytes));
    if (sample_.size() >= kSampleBytes) endSample(false);
    return !bytes.empty();
  }
  if (!format_->reads_in_morsels && !(file_->dialect && file_->dialect->surveying)) {
    countEvent(ProfileEvent::SelectedBytes, std::exchange(uncounted_bytes_, 0));
  }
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
