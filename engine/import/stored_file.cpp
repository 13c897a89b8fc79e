// Uploads are spooled as they came, so a compressed one takes little room.
#include "engine/import/stored_file.h"
#include "common/io/file_system.h"
#include "common/scheduler/chunk_queue.h"
#include "common/text/escaping.h"
#include "engine/pipeline/block_source.h"

namespace stoa {
namespace {
struct Extent {
  UInt64 offset = 0;
  UInt64 bytes = 0;
  /// How many of the file's last bytes lie before its first.
  UInt64 footer_bytes = 0;
};

/// One upload's share of the spool. Only for reading.
class SpooledFile final : public File {
 public:
  SpooledFile(std::shared_ptr<const File> spool, Extent extent) : spool_(std::move(spool)), extent_(extent) {}

  UInt64 size() const override { return extent_.bytes; }
  void read(UInt64 offset, std::span<char> target) const override {
    if (offset > size() || target.size() > size() - offset) {
      throw Error(ErrorCode::CANNOT_READ_ALL_DATA, "the file ends after {} bytes", size());
    }
    const UInt64 body_bytes = size() - extent_.footer_bytes;
    const size_t in_body = std::min<UInt64>(target.size(), body_bytes - std::min(offset, body_bytes));
    if (in_body > 0) spool_->read(extent_.offset + extent_.footer_bytes + offset, target.first(in_body));
    if (in_body < target.size()) spool_->read(extent_.offset + offset + in_body - body_bytes, target.subspan(in_body));
  }

  void write(UInt64 /*offset*/, std::string_view /*bytes*/) override { STOA_CHECK(false); }
  void truncate(UInt64 /*size*/) override { STOA_CHECK(false); }
  void reserve(UInt64 /*size*/) override { STOA_CHECK(false); }
  void sync() override { STOA_CHECK(false); }
  void rename(const std::string& /*path*/) override { STOA_CHECK(false); }

 private:
  const std::shared_ptr<const File> spool_;
  const Extent extent_;
};

class SpoolSource final : public Source {
 public:
  SpoolSource(std::string inline_data, std::shared_ptr<ChunkQueue> chunks, Spool spool, std::vector<StoredFile>& files)
      : inline_data_(std::move(inline_data)), chunks_(std::move(chunks)), place_(std::move(spool)), files_(files) {}

  std::string name() const override { return "Spool"; }
  size_t start() override { return 1; }

  Next nextMorsel(const Waker& wake) override {
    Chunk chunk{std::exchange(inline_data_, {})};
    if (chunk.bytes.empty()) {
      const ChunkQueue::Status status = chunks_ ? chunks_->pop(chunk, wake) : ChunkQueue::Status::Finished;
      if (status == ChunkQueue::Status::Finished) endFile();
      if (status != ChunkQueue::Status::Ready) return {.blocked = status == ChunkQueue::Status::Blocked};
    }
    store(chunk);
    return {makeMorsel([] { return Block(); })};
  }

 private:
  void store(const Chunk& chunk) {
    if (chunk.file_name) endFile();
    if (chunk.local_path) return files_.push_back(fileOnDisk(*chunk.file_name, *chunk.local_path));
    if (!spool_) {
      place_.takes_decompressed = chunks_ && chunks_->compressedBytes() > 0;
      spool_ = place_.makeFile();
    }
    if (!name_) {
      name_ = chunk.file_name.value_or("");
      footer_first_ = chunk.footer_first;
    }
    spool_->write(extent_.offset + extent_.bytes, chunk.bytes);
    extent_.bytes += chunk.bytes.size();
  }

  void endFile() {
    if (!name_) return;
    if (footer_first_ && (footer_first_->file_bytes != extent_.bytes || footer_first_->footer_bytes > extent_.bytes)) {
      throw Error(ErrorCode::INCORRECT_DATA, "File {} has {} bytes, which is not what was announced",
                  quoteString(*name_), extent_.bytes);
    }
    if (footer_first_) extent_.footer_bytes = footer_first_->footer_bytes;
    memory_.resize(memory_.bytes() + kBytesPerFile + name_->size());
    files_.push_back({*std::exchange(name_, std::nullopt),
                      [spool = spool_, extent = extent_] { return std::make_unique<SpooledFile>(spool, extent); }});
    extent_ = {extent_.offset + extent_.bytes};
  }

  /// What an import keeps for each file, roughly.
  static constexpr size_t kBytesPerFile = 2048;

  std::string inline_data_;
  const std::shared_ptr<ChunkQueue> chunks_;
  Spool place_;
  std::vector<StoredFile>& files_;
  std::shared_ptr<File> spool_;
  MemoryCharge memory_;
  // Of the file that is arriving.
  std::optional<std::string> name_;
  std::optional<FooterFirst> footer_first_;
  Extent extent_;
};
}  // namespace

StoredFile fileOnDisk(std::string name, std::string path) {
  return {std::move(name), [path = std::move(path)] { return posixFileSystem().open(path, OpenMode::Read); }};
}

std::shared_ptr<Source> makeSpoolSource(std::string inline_data, std::shared_ptr<ChunkQueue> chunks, Spool spool,
                                        std::vector<StoredFile>& files) {
  return std::make_shared<SpoolSource>(std::move(inline_data), std::move(chunks), std::move(spool), files);
}
}  // namespace stoa
