// RawBLOB input.
#include "common/io/file_system.h"
#include "engine/formats/binary/binary_formats.h"
#include "engine/formats/input/typed/block_fitter.h"

namespace stoa {
namespace {
class RawBlobReader final : public FormatReader {
 public:
  explicit RawBlobReader(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {
    const Schema& columns = file_->target->columns;
    if (columns.size() == 1 && columns[0].type.isString()) return;
    throw Error(ErrorCode::BAD_ARGUMENTS, "RawBLOB fills exactly one column, of type String. Name it in the INSERT");
  }

  void write(std::string_view bytes) override { bytes_->append(std::span(bytes)); }
  void finish() override { is_due_ = !bytes_->empty(); }

  std::unique_ptr<Morsel> nextMorsel() override {
    if (!std::exchange(is_due_, false)) return nullptr;
    const Vector value = Vector::strings({1, std::string_view(bytes_->data(), bytes_->size())}, {bytes_});
    return makeFittingMorsel(std::make_shared<BlockFitter>(file_), 1, 0,
                             [value](size_t, size_t, size_t) { return SentColumn{{TypeId::String, value}}; });
  }

 private:
  const std::shared_ptr<const InputFile> file_;
  const std::shared_ptr<Buffer<char>> bytes_ = std::make_shared<Buffer<char>>();
  bool is_due_ = false;
};
}  // namespace

std::unique_ptr<FormatReader> openRawBlob(std::shared_ptr<const InputFile> file) {
  return std::make_unique<RawBlobReader>(std::move(file));
}

Schema rawBlobSchema(const InputFile& /*file*/, std::unique_ptr<File> /*whole*/) {
  return {{"raw_blob", TypeId::String}};
}
}  // namespace stoa
