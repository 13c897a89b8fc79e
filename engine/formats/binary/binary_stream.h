// What Native, RowBinary and ArrowStream input share: decoding a stream whose pieces are of unknown length.
#pragma once
#include <cstring>
#include <exception>
#include "engine/formats/input/input_format.h"

namespace stoa {
/// The bytes at hand end inside what is being decoded.
struct OutOfBytes : std::exception {};

/// Never leaves its bytes, but throws OutOfBytes. So no count is believed before the bytes that it counts are there.
class ByteCursor {
 public:
  ByteCursor(std::string_view bytes, Owner owner) : rest_(bytes), owner_(std::move(owner)) {}

  std::string_view take(UInt64 count, size_t item_bytes = 1) {
    expect(count, item_bytes);
    const std::string_view bytes(rest_.data(), count * item_bytes);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }
  void expect(UInt64 count, size_t item_bytes = 1) const {
    if (UInt128{count} * item_bytes > rest_.size()) [[unlikely]]
      throw OutOfBytes();
  }
  UInt8 byte() { return static_cast<UInt8>(take(1)[0]); }
  UInt64 word() {
    UInt64 word = 0;
    std::memcpy(&word, take(sizeof(word)).data(), sizeof(word));
    return word;
  }
  UInt64 varint() {
    const UInt8 first = byte();
    return first < 0x80 ? first : longVarint(first);
  }
  /// A length, then as many bytes.
  std::string_view sized() { return take(varint()); }

  // Parts of headers, which have limits.
  size_t columnCount();
  std::string name();
  DataType type();

  size_t left() const { return rest_.size(); }
  /// Keeps the bytes alive.
  const Owner& owner() const { return owner_; }

 private:
  UInt64 longVarint(UInt8 first);

  std::string_view rest_;
  Owner owner_;
};

class BinarySyntax {
 public:
  virtual ~BinarySyntax() = default;
  /// Decodes some rows or a header, and moves the cursor past them. If it throws OutOfBytes, it is asked again later
  /// from the same place. May give no morsel.
  virtual std::unique_ptr<Morsel> decode(ByteCursor& bytes) = 0;
  /// False if what was decoded last needs more to follow.
  virtual bool mayEndHere() const { return true; }
  /// Where decoding has got to, for errors.
  virtual std::string place() const = 0;
};

std::unique_ptr<FormatReader> makeBinaryReader(std::shared_ptr<const InputFile> file,
                                               std::unique_ptr<BinarySyntax> syntax);

/// Gives `decode` as much of the file's start as it needs.
Schema decodeSchema(const InputFile& file, File& whole, Schema (*decode)(ByteCursor&));
}  // namespace stoa
