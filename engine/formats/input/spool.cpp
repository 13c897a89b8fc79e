#include "engine/formats/input/spool.h"
#include <unistd.h>
#include "common/error.h"
#include "common/io/file_system.h"
#include "engine/operators/spilling/spill_space.h"

namespace stoa {
namespace {
/// Written by one thread at a time.
class CountedFile final : public File {
 public:
  CountedFile(std::unique_ptr<File> file, SpillSpace& space) : file_(std::move(file)), share_(space) {}

  UInt64 size() const override { return file_->size(); }
  void read(UInt64 offset, std::span<char> target) const override { file_->read(offset, target); }
  void write(UInt64 offset, std::string_view bytes) override {
    share_.grow(bytes.size());
    file_->write(offset, bytes);
  }
  void truncate(UInt64 size) override { file_->truncate(size); }
  void reserve(UInt64 size) override { file_->reserve(size); }
  void sync() override { file_->sync(); }
  void rename(const std::string& path) override { file_->rename(path); }

 private:
  const std::unique_ptr<File> file_;
  SpillShare share_;
};
}  // namespace

std::unique_ptr<File> Spool::makeFile() const {
  static std::atomic<UInt64> made = 0;
  const std::string path = fmt::format("{}/spool-{}-{}", directory, getpid(), made++);
  FileSystem& files = posixFileSystem();
  files.createDirectory(directory);
  auto file = files.open(path, OpenMode::Create);
  files.remove(path);
  if (!space || !takes_decompressed) return file;
  return std::make_unique<CountedFile>(std::move(file), *space);
}
}  // namespace stoa
