// Gives Arrow our memory budget and our files. Errors thrown here pass through Arrow's code as they are.
#pragma once
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/result.h>
#include <arrow/util/future.h>
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include "common/io/file_system.h"
#include "common/memory/huge_pages.h"
#include "common/memory/memory_budget.h"
#include "metrics/profile_events.h"

namespace stoa {
/// Throws the library's complaint.
inline void require(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T valueOf(arrow::Result<T> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

/// Charges the budget that was current when it was made.
class ChargedPool final : public arrow::MemoryPool {
 public:
  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    if (budget_) budget_->charge(size);
    *out = static_cast<uint8_t*>(allocateBytes(std::max<int64_t>(size, 1), alignment));
    if (!*out) {
      if (budget_) budget_->release(size);
      return arrow::Status::OutOfMemory("cannot allocate ", size, " bytes");
    }
    allocated_ += size;
    ever_allocated_ += size;
    return arrow::Status::OK();
  }

  arrow::Status Reallocate(int64_t old_size, int64_t new_size, int64_t alignment, uint8_t** memory) override {
    uint8_t* moved = nullptr;
    ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, &moved));
    std::memcpy(moved, *memory, std::min(old_size, new_size));
    Free(std::exchange(*memory, moved), old_size, alignment);
    return arrow::Status::OK();
  }

  void Free(uint8_t* memory, int64_t size, int64_t /*alignment*/) override {
    std::free(memory);
    if (budget_) budget_->release(size);
    allocated_ -= size;
  }

  int64_t bytes_allocated() const override { return allocated_; }
  int64_t total_bytes_allocated() const override { return ever_allocated_; }
  // Statistics that only Arrow's own tools ask for.
  int64_t num_allocations() const override { return 0; }
  std::string backend_name() const override { return "stoa"; }

 private:
  const std::shared_ptr<MemoryBudget> budget_ = MemoryBudget::current();
  std::atomic<int64_t> allocated_ = 0;
  std::atomic<int64_t> ever_allocated_ = 0;
};

/// A batch that may outlive its reader, with the pool that it must not outlive.
struct PooledBatch {
  PooledBatch(std::shared_ptr<ChargedPool> its_pool, std::shared_ptr<arrow::RecordBatch> its_batch)
      : pool(std::move(its_pool)), batch(std::move(its_batch)) {}

  std::shared_ptr<ChargedPool> pool;
  std::shared_ptr<arrow::RecordBatch> batch;
};

/// The library reads files only at explicit offsets, so there is no position.
class ArrowFile final : public arrow::io::RandomAccessFile {
 public:
  ArrowFile(std::shared_ptr<const ReadableFile> file, arrow::MemoryPool& pool)
      : file_(std::move(file)), size_(static_cast<int64_t>(file_->size())), pool_(pool) {}

  arrow::Result<int64_t> GetSize() override { return size_; }

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t bytes, bool allow_short_read, void* out) override {
    if (position < 0 || position > size_ || bytes < 0 || (bytes > size_ - position && !allow_short_read)) {
      return arrow::Status::IOError("an offset points outside the file");
    }
    bytes = std::min(bytes, size_ - position);
    file_->read(position, {static_cast<char*>(out), static_cast<size_t>(bytes)});
    countEvent(ProfileEvent::SelectedBytes, bytes);
    return bytes;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t bytes,
                                                       bool allow_short_read) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr buffer, arrow::AllocateResizableBuffer(std::min(bytes, size_), &pool_));
    ARROW_ASSIGN_OR_RAISE(bytes, ReadAt(position, bytes, allow_short_read, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(bytes, false));
    return buffer;
  }

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t bytes, void* out) override {
    return ReadAt(position, bytes, true, out);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t bytes) override {
    return ReadAt(position, bytes, true);
  }

  // Left to themselves, these would start Arrow's pool of threads.
  arrow::Future<std::shared_ptr<arrow::Buffer>> ReadAsync(const arrow::io::IOContext& /*context*/, int64_t position,
                                                          int64_t bytes, bool allow_short_read) override {
    return ReadAt(position, bytes, allow_short_read);
  }
  arrow::Future<std::shared_ptr<arrow::Buffer>> ReadAsync(const arrow::io::IOContext& /*context*/, int64_t position,
                                                          int64_t bytes) override {
    return ReadAt(position, bytes, true);
  }

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> Tell() const override { return noPosition(); }
  arrow::Status Seek(int64_t /*position*/) override { return noPosition(); }
  arrow::Result<int64_t> Read(int64_t /*bytes*/, void* /*out*/) override { return noPosition(); }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t /*bytes*/) override { return noPosition(); }

 private:
  static arrow::Status noPosition() { return arrow::Status::NotImplemented("reading without an offset"); }

  const std::shared_ptr<const ReadableFile> file_;
  const int64_t size_;
  arrow::MemoryPool& pool_;
};
}  // namespace stoa
