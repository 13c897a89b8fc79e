#include "engine/formats/binary/binary_stream.h"
#include <algorithm>
#include "common/io/file_system.h"
#include "common/types/type_parser.h"
#include "engine/formats/input/typed/block_fitter.h"

namespace stoa {
namespace {
constexpr size_t kMaxColumns = 100'000;
constexpr size_t kMaxNameBytes = 4 << 20;
constexpr size_t kFirstSchemaBytes = 64 << 10;

Error endsTooEarly(const InputFile& file, std::string_view place) {
  return {ErrorCode::CANNOT_READ_ALL_DATA,
          "{}: it ends too early. It is cut off, or is not in this format with these types", file.describe(place)};
}

class StreamReader final : public FormatReader {
 public:
  StreamReader(std::shared_ptr<const InputFile> file, std::unique_ptr<BinarySyntax> syntax)
      : file_(std::move(file)), syntax_(std::move(syntax)), wanted_bytes_(file_->options.input.piece_bytes) {}

  void write(std::string_view bytes) override {
    if (decoded_bytes_ > 0) {  // Morsels point into the buffer, so it must not move.
      auto fresh = std::make_shared<Buffer<char>>();
      fresh->append(std::span(undecoded()));
      buffer_ = std::move(fresh);
      decoded_bytes_ = 0;
    }
    buffer_->append(std::span(bytes));
  }

  void finish() override { finished_ = true; }

  std::unique_ptr<Morsel> nextMorsel() override {
    if (!finished_ && buffer_->size() < wanted_bytes_) return nullptr;
    try {
      while (!undecoded().empty()) {
        ByteCursor cursor(undecoded(), buffer_);
        auto morsel = syntax_->decode(cursor);
        decoded_bytes_ = buffer_->size() - cursor.left();
        if (morsel) return morsel;
      }
      if (!syntax_->mayEndHere()) throw OutOfBytes();
    } catch (const OutOfBytes&) {
      if (finished_) throw endsTooEarly(*file_, syntax_->place());
      // Doubling keeps the time spent on decoding a large block again in proportion to its size.
      wanted_bytes_ = std::max(wanted_bytes_, 2 * undecoded().size());
    } catch (...) {
      rethrowAt(*file_, syntax_->place());
    }
    return nullptr;
  }

 private:
  std::string_view undecoded() const { return {buffer_->data() + decoded_bytes_, buffer_->size() - decoded_bytes_}; }

  const std::shared_ptr<const InputFile> file_;
  const std::unique_ptr<BinarySyntax> syntax_;
  size_t wanted_bytes_;
  std::shared_ptr<Buffer<char>> buffer_ = std::make_shared<Buffer<char>>(0);
  size_t decoded_bytes_ = 0;
  bool finished_ = false;
};
}  // namespace

UInt64 ByteCursor::longVarint(UInt8 first) {
  UInt64 number = first & 0x7F;
  for (int shift = 7; shift < 64; shift += 7) {
    const UInt8 next = byte();
    number |= UInt64{next & 0x7FU} << shift;
    if (next < 0x80) return number;
  }
  throw Error(ErrorCode::INCORRECT_DATA, "a length has more than 64 bits");
}

size_t ByteCursor::columnCount() {
  const UInt64 count = varint();
  if (count <= kMaxColumns) return count;
  throw Error(ErrorCode::TOO_LARGE_ARRAY_SIZE, "it claims {} columns, and the limit is {}", count, kMaxColumns);
}

std::string ByteCursor::name() {
  const UInt64 size = varint();
  if (size <= kMaxNameBytes) return std::string(take(size));
  throw Error(ErrorCode::TOO_LARGE_STRING_SIZE, "it claims a name or type of {} bytes", size);
}

DataType ByteCursor::type() { return parseDataType(name()); }

std::unique_ptr<FormatReader> makeBinaryReader(std::shared_ptr<const InputFile> file,
                                               std::unique_ptr<BinarySyntax> syntax) {
  return std::make_unique<StreamReader>(std::move(file), std::move(syntax));
}

Schema decodeSchema(const InputFile& file, File& whole, Schema (*decode)(ByteCursor&)) {
  for (UInt64 wanted = kFirstSchemaBytes;; wanted *= 4) {
    Buffer<char> start(std::min(wanted, whole.size()));
    whole.read(0, start);
    try {
      ByteCursor cursor({start.data(), start.size()}, nullptr);
      return decode(cursor);
    } catch (const OutOfBytes&) {
      if (start.size() < wanted) throw endsTooEarly(file, {});
    } catch (...) {
      rethrowAt(file, {});
    }
  }
}
}  // namespace stoa
