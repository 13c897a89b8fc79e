#include "engine/formats/input/arriving_file.h"
#include <algorithm>

namespace stoa {
namespace {
/// With its padding, one of the allocator's size classes.
constexpr size_t kPieceBytes = (size_t{256} << 10) - kBufferPadding;
constexpr size_t kMaxBytesInMemory = size_t{1} << 30;
constexpr size_t kBudgetShare = 16;

size_t maxBytesInMemory() {
  const auto& budget = MemoryBudget::current();
  return std::min(kMaxBytesInMemory, budget ? budget->effectiveLimit() / kBudgetShare : SIZE_MAX);
}

[[noreturn]] void failMissingBytes() {
  throw Error(ErrorCode::INCORRECT_DATA, "its footer points to bytes that are not at hand");
}
}  // namespace

ArrivingFile::ArrivingFile(FooterFirst layout, Spool spool)
    : layout_(layout), spool_(std::move(spool)), max_pieces_(maxBytesInMemory() / kPieceBytes) {
  STOA_CHECK(layout.footer_bytes <= layout.file_bytes);
}

void ArrivingFile::append(std::string_view bytes) {
  if (bytes.size() > size() - received_) {
    throw Error(ErrorCode::INCORRECT_DATA, "it is longer than the {} bytes that were announced", size());
  }
  while (!bytes.empty()) {
    const UInt64 position = received_;
    const std::string_view part = bytes.substr(0, kPieceBytes - position % kPieceBytes);
    if (const Piece piece = pieceToWrite(position)) {
      part.copy(piece->data() + position % kPieceBytes, part.size());
    } else {
      if (!spooled_) spooled_ = spool_.makeFile();
      spooled_->write(position, part);
    }
    received_ += part.size();
    bytes.remove_prefix(part.size());
  }
}

void ArrivingFile::read(UInt64 offset, std::span<char> target) const {
  if (offset > size() || target.size() > size() - offset) failMissingBytes();
  while (!target.empty()) {
    const bool in_footer = offset >= footerOffset();
    const UInt64 position = in_footer ? offset - footerOffset() : offset + layout_.footer_bytes;
    const UInt64 stretch = std::min(kPieceBytes - position % kPieceBytes, size() - position);
    const std::span<char> part = target.first(std::min(target.size(), stretch));
    if (position + part.size() > received_) failMissingBytes();
    if (const Piece piece = pieceToRead(position, part.size())) {
      std::memcpy(part.data(), piece->data() + position % kPieceBytes, part.size());
    } else {
      spooled_->read(position, part);
    }
    offset += part.size();
    target = target.subspan(part.size());
  }
}

ArrivingFile::Piece ArrivingFile::pieceToWrite(UInt64 position) {
  const UInt64 number = position / kPieceBytes;
  const LockGuard lock(mutex_);
  if (position % kPieceBytes == 0 && pieces_in_memory_ < max_pieces_) {
    slots_.emplace(number, Slot{std::make_shared<Buffer<char>>(std::min(kPieceBytes, size() - position))});
    ++pieces_in_memory_;
  }
  const auto found = slots_.find(number);
  if (found != slots_.end() && !found->second.piece) failMissingBytes();
  return found == slots_.end() ? nullptr : found->second.piece;
}

ArrivingFile::Piece ArrivingFile::pieceToRead(UInt64 position, size_t bytes) const {
  const UInt64 number = position / kPieceBytes;
  const LockGuard lock(mutex_);
  const auto found = slots_.find(number);
  if (found == slots_.end() ? number > 0 && number < first_held_piece_ : !found->second.piece) failMissingBytes();
  if (found == slots_.end()) return nullptr;
  Slot& slot = found->second;
  if (!drops_once_read_) return slot.piece;
  slot.read_bytes += bytes;
  if (slot.read_bytes < slot.piece->size()) return slot.piece;
  --pieces_in_memory_;
  return std::move(slot.piece);
}

ArrivingFile::Hold ArrivingFile::holdFrom(UInt64 offset) {
  {
    const LockGuard lock(mutex_);
    held_.insert(offset);
  }
  return {this, [file = shared_from_this(), offset](const void* /*held*/) { file->release(offset); }};
}

void ArrivingFile::release(UInt64 offset) {
  const LockGuard lock(mutex_);
  held_.erase(held_.find(offset));
  const UInt64 first_held = std::min(held_.empty() ? size() : *held_.begin(), footerOffset());
  first_held_piece_ = std::min(first_held + layout_.footer_bytes, received_.load()) / kPieceBytes;
  // The first piece stays: a reader may look a little past the last row group, into the footer.
  for (auto slot = slots_.upper_bound(0); slot != slots_.end() && slot->first < first_held_piece_;) {
    if (slot->second.piece) --pieces_in_memory_;
    slot = slots_.erase(slot);
  }
}
}  // namespace stoa
