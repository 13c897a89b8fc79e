// Carries one file's bytes to the reader of its format, decompressing them on the way.
#pragma once
#include "engine/formats/input/input_format.h"
#include "engine/import/decompressor.h"

namespace stoa {
struct FooterFirst;

class FileFeeder {
 public:
  /// Without a `format`, or if the options ask for it, the file's dialect is found from its start.
  FileFeeder(const InputFormat* format, InputFile file);
  ~FileFeeder();

  /// Either reads the whole file from the disk,
  void readFrom(std::unique_ptr<File> stored);
  /// or takes its bytes as they come, each time that step() has answered false, until close().
  void append(std::string bytes);
  void close() { closed_ = true; }
  /// Before the first append(). Throws if the format cannot be read that way.
  void expectFooterFirst(FooterFirst layout);

  /// Gives the reader a bounded amount of work. False if that takes more bytes, or if the file isDone().
  bool step();
  bool isDone() const { return done_; }
  std::unique_ptr<Morsel> nextMorsel() { return reader_ ? reader_->nextMorsel() : nullptr; }
  /// Empty if there is none, or none has been seen yet.
  const std::string& compression() const { return compression_; }

 private:
  void openReader();
  void sniff(bool is_whole_file);
  void endSample(bool is_whole_file);
  bool detectCompression();
  bool readFromDisk();
  bool passOn();
  /// Adds the file's name to the errors of `action`.
  void named(const std::function<void()>& action) const;

  const InputFormat* format_;
  const std::shared_ptr<InputFile> file_;
  /// Null while the sample is collected.
  std::unique_ptr<FormatReader> reader_;
  Buffer<char> sample_;
  /// Stored bytes that have been passed on, but not counted as SelectedBytes.
  UInt64 uncounted_bytes_ = 0;
  std::string compression_;
  std::unique_ptr<File> on_disk_;
  UInt64 disk_offset_ = 0;
  std::string stored_bytes_;
  /// The end of `stored_bytes_` that the reader has not had yet.
  std::string_view unread_;
  std::unique_ptr<Decompressor> decompressor_;
  Buffer<char> decompressed_;
  bool detected_ = false;
  bool closed_ = false;
  bool done_ = false;
};
}  // namespace stoa
