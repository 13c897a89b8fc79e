// The interface through which all of storage's I/O passes, so that tests can lose unsynced writes.
#pragma once
#include <memory>
#include <span>
#include <string>
#include <vector>
#include "common/types/physical_type.h"

namespace stoa {
/// Bytes that can be read at any offset. Thread-safe.
class ReadableFile {
 public:
  virtual ~ReadableFile() = default;
  virtual UInt64 size() const = 0;
  /// Fills all of `target`, or throws.
  virtual void read(UInt64 offset, std::span<char> target) const = 0;
};

/// An open file. Thread-safe. Every failure is an Error that names the file and the cause.
class File : public ReadableFile {
 public:
  /// A hint: starts fetching a range from the disk, so that a later read() has less to wait for.
  virtual void readAhead(UInt64 /*offset*/, UInt64 /*bytes*/) const {}
  /// May have written some of the bytes when it throws.
  virtual void write(UInt64 offset, std::string_view bytes) = 0;
  /// Also gives up what was reserved past `size`.
  virtual void truncate(UInt64 size) = 0;
  /// Claims the disk space for the file to grow to `size`, where the file system can, without making it longer.
  virtual void reserve(UInt64 size) = 0;
  /// A hint: starts writing a range to the disk, so that a later sync() has less to wait for.
  virtual void startWriteBack(UInt64 /*offset*/, UInt64 /*bytes*/) {}
  /// Makes the content durable, but not the name. After a failure, unsynced writes must be taken for lost.
  virtual void sync() = 0;
  /// Like FileSystem::rename(), for a file that stays open. Not while another thread uses it.
  virtual void rename(const std::string& path) = 0;

  std::string readAll() const;
};

enum class OpenMode : UInt8 {
  Read,
  Update,  ///< An existing file.
  Create,  ///< An empty file, in place of any that has the name.
};

/// Thread-safe. A name that is made, changed or removed is durable only once its directory has been synced.
class FileSystem {
 public:
  virtual ~FileSystem() = default;
  virtual std::unique_ptr<File> open(const std::string& path, OpenMode mode) = 0;
  /// Creates the file if need be and holds it against everyone else until it is closed. Null if someone else does.
  virtual std::unique_ptr<File> lock(const std::string& path) = 0;
  virtual bool exists(const std::string& path) = 0;
  /// The names in a directory, in any order.
  virtual std::vector<std::string> list(const std::string& directory) = 0;
  /// With its parents. It may exist already.
  virtual void createDirectory(const std::string& path) = 0;
  /// Atomic. Replaces a file at `to`.
  virtual void rename(const std::string& from, const std::string& to) = 0;
  /// Gives a file a second name, which must be free.
  virtual void link(const std::string& from, const std::string& to) = 0;
  /// A file or an empty directory. It may be missing already.
  virtual void remove(const std::string& path) = 0;
  virtual void syncDirectory(const std::string& path) = 0;
  /// Makes the content of all these files of one directory durable, and every name in it.
  virtual void syncFiles(const std::string& directory, std::span<const std::string> names) = 0;
};

/// The machine's own files.
FileSystem& posixFileSystem();
}  // namespace stoa
