// The file system interface over Linux's system calls.
#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <system_error>
#include "common/io/file_system.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
/// Past this many files, one sync of the whole file system is quicker than one of each.
constexpr size_t kMaxSingleSyncs = 256;
/// The kernel cuts a longer hint down to what the device reads at once.
constexpr UInt64 kReadAheadStepBytes = 256 << 10;

/// Throws for the call that has just set errno.
[[noreturn]] void fail(ErrorCode code, std::string_view action, const std::string& path) {
  const int cause = errno;
  if (cause == ENOSPC || cause == EDQUOT) code = ErrorCode::NOT_ENOUGH_SPACE;
  if (cause == ENOENT) code = ErrorCode::FILE_DOESNT_EXIST;
  throw Error(code, "Cannot {} {}: {}", action, path, std::generic_category().message(cause));
}

/// Repeats a system call that a signal has interrupted.
template <class Call>
auto retry(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

class PosixFile final : public File {
 public:
  PosixFile(std::string path, int flags)
      : path_(std::move(path)), descriptor_(retry([&] { return ::open(path_.c_str(), flags | O_CLOEXEC, 0640); })) {
    if (descriptor_ < 0) fail(ErrorCode::CANNOT_OPEN_FILE, "open", path_);
    countEvent(ProfileEvent::FileOpen);
  }
  ~PosixFile() override { ::close(descriptor_); }
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;

  UInt64 size() const override {
    struct stat status{};
    if (::fstat(descriptor_, &status) < 0) fail(ErrorCode::SYSTEM_ERROR, "find the size of", path_);
    return status.st_size;
  }

  void read(UInt64 offset, std::span<char> target) const override {
    countEvent(ProfileEvent::ReadBufferFromFileDescriptorRead);
    countEvent(ProfileEvent::ReadBufferFromFileDescriptorReadBytes, target.size());
    while (!target.empty()) {
      const ssize_t count =
          retry([&] { return ::pread(descriptor_, target.data(), target.size(), static_cast<off_t>(offset)); });
      if (count < 0) fail(ErrorCode::CANNOT_READ_FROM_FILE_DESCRIPTOR, "read", path_);
      if (count == 0) {
        throw Error(ErrorCode::CANNOT_READ_ALL_DATA, "Cannot read {}: it has {} bytes, and should have at least {}",
                    path_, size(), offset + target.size());
      }
      offset += count;
      target = target.subspan(count);
    }
  }

  void readAhead(UInt64 offset, UInt64 bytes) const override {
    for (UInt64 done = 0; done < bytes; done += kReadAheadStepBytes) {
      const auto step = static_cast<off_t>(std::min(kReadAheadStepBytes, bytes - done));
      ::posix_fadvise(descriptor_, static_cast<off_t>(offset + done), step, POSIX_FADV_WILLNEED);
    }
  }

  void write(UInt64 offset, std::string_view bytes) override {
    countEvent(ProfileEvent::WriteBufferFromFileDescriptorWriteBytes, bytes.size());
    while (!bytes.empty()) {
      const ssize_t count =
          retry([&] { return ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); });
      if (count < 0) fail(ErrorCode::CANNOT_WRITE_TO_FILE_DESCRIPTOR, "write to", path_);
      offset += count;
      bytes.remove_prefix(count);
    }
  }

  void truncate(UInt64 size) override {
    if (retry([&] { return ::ftruncate(descriptor_, static_cast<off_t>(size)); }) < 0) {
      fail(ErrorCode::CANNOT_WRITE_TO_FILE_DESCRIPTOR, "truncate", path_);
    }
  }

  void reserve(UInt64 size) override {
    const int result =
        retry([&] { return ::fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)); });
    if (result < 0 && errno != EOPNOTSUPP) fail(ErrorCode::CANNOT_WRITE_TO_FILE_DESCRIPTOR, "reserve space for", path_);
  }

  void startWriteBack(UInt64 offset, UInt64 bytes) override {
    ::sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(bytes), SYNC_FILE_RANGE_WRITE);
  }

  void sync() override { syncWith(::fdatasync); }
  void syncWith(int (*call)(int)) {
    countEvent(ProfileEvent::FileSync);
    const EventTimer timer(ProfileEvent::FileSyncElapsedMicroseconds);
    if (retry([&] { return call(descriptor_); }) < 0) fail(ErrorCode::CANNOT_FSYNC, "sync", path_);
  }

  void rename(const std::string& path) override {
    posixFileSystem().rename(path_, path);
    path_ = path;
  }

  bool tryLock() {
    if (retry([&] { return ::flock(descriptor_, LOCK_EX | LOCK_NB); }) == 0) return true;
    if (errno != EWOULDBLOCK) fail(ErrorCode::CANNOT_OPEN_FILE, "lock", path_);
    return false;
  }

 private:
  std::string path_;
  const int descriptor_;
};

class PosixFileSystem final : public FileSystem {
 public:
  std::unique_ptr<File> open(const std::string& path, OpenMode mode) override {
    if (mode == OpenMode::Create) return std::make_unique<PosixFile>(path, O_RDWR | O_CREAT | O_TRUNC);
    return std::make_unique<PosixFile>(path, mode == OpenMode::Read ? O_RDONLY : O_RDWR);
  }

  std::unique_ptr<File> lock(const std::string& path) override {
    auto file = std::make_unique<PosixFile>(path, O_RDWR | O_CREAT);
    return file->tryLock() ? std::move(file) : nullptr;
  }

  bool exists(const std::string& path) override {
    if (::access(path.c_str(), F_OK) == 0) return true;
    if (errno != ENOENT) fail(ErrorCode::SYSTEM_ERROR, "look for", path);
    return false;
  }

  std::vector<std::string> list(const std::string& directory) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(directory.c_str()), ::closedir);
    if (!stream) fail(ErrorCode::CANNOT_OPEN_FILE, "list", directory);
    std::vector<std::string> names;
    while (true) {
      errno = 0;
      const dirent* entry = ::readdir(stream.get());
      if (!entry) break;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
    if (errno != 0) fail(ErrorCode::SYSTEM_ERROR, "list", directory);
    return names;
  }

  void createDirectory(const std::string& path) override {
    const auto create = [&] { return ::mkdir(path.c_str(), 0750) == 0 || errno == EEXIST; };
    if (create()) return;
    if (const size_t slash = path.rfind('/'); errno == ENOENT && slash != std::string::npos && slash > 0) {
      createDirectory(path.substr(0, slash));
      if (create()) return;
    }
    fail(ErrorCode::SYSTEM_ERROR, "create the directory", path);
  }

  void rename(const std::string& from, const std::string& to) override {
    if (::rename(from.c_str(), to.c_str()) < 0) fail(ErrorCode::SYSTEM_ERROR, "rename", from);
  }

  void link(const std::string& from, const std::string& to) override {
    if (::link(from.c_str(), to.c_str()) < 0) fail(ErrorCode::SYSTEM_ERROR, "link", from);
  }

  void remove(const std::string& path) override {
    if (::remove(path.c_str()) < 0 && errno != ENOENT) fail(ErrorCode::SYSTEM_ERROR, "remove", path);
  }

  void syncDirectory(const std::string& path) override { PosixFile(path, O_RDONLY | O_DIRECTORY).syncWith(::fsync); }

  void syncFiles(const std::string& directory, std::span<const std::string> names) override {
    if (names.size() > kMaxSingleSyncs) {
      PosixFile(directory, O_RDONLY | O_DIRECTORY).syncWith(::syncfs);
    } else {
      const std::string prefix = directory + '/';
      // With all the writes under way, the first sync's journal commit serves the others too.
      for (const std::string& name : names) PosixFile(prefix + name, O_RDONLY).startWriteBack(0, 0);
      for (const std::string& name : names) PosixFile(prefix + name, O_RDONLY).sync();
    }
    syncDirectory(directory);
  }
};
}  // namespace

FileSystem& posixFileSystem() {
  static PosixFileSystem files;
  return files;
}
}  // namespace stoa
