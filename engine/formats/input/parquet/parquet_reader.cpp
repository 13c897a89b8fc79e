// The Parquet input format: matches a file's columns with the table's, and serves its row groups as morsels.
#include "engine/formats/input/parquet/parquet_reader.h"
#include <algorithm>
#include <cctype>
#include "common/text/escaping.h"
#include "engine/formats/input/arriving_file.h"
#include "engine/formats/input/parquet/parquet_file.h"
#include "engine/formats/input/typed/block_fitter.h"

namespace stoa {
namespace {
/// Wide rows make blocks shorter, so that a block takes about this much.
constexpr UInt64 kBlockBytes = 32 << 20;

struct MatchedFile {
  MatchedFile(std::shared_ptr<const InputFile> input, std::shared_ptr<const ReadableFile> bytes)
      : parquet(openParquetFile(std::move(bytes), input->decompression)), fitter(std::move(input), parquet->names()) {}

  /// False if the statistics show that the query wants none of its rows.
  bool mayMatch(size_t row_group) const {
    const InputFile& input = fitter.file();
    if (!input.may_match || !input.options.columnar.parquet_filter_push_down) return true;
    std::vector<std::optional<ColumnBounds>> bounds;
    for (const std::optional<size_t> source : fitter.sources()) {
      const DataType& type = input.target->columns[bounds.size()].type;
      bounds.push_back(source ? parquet->boundsOf(row_group, *source, type) : std::nullopt);
    }
    return input.may_match(bounds);
  }

  std::unique_ptr<ParquetFile> parquet;
  BlockFitter fitter;
};

class RowGroupMorsel final : public Morsel {
 public:
  RowGroupMorsel(std::shared_ptr<const MatchedFile> file, size_t row_group, UInt64 rows_before, ArrivingFile::Hold hold)
      : file_(std::move(file)), hold_(std::move(hold)), row_group_(row_group), rows_before_(rows_before) {
    const auto [rows, bytes] = file_->parquet->rowGroups()[row_group];
    rows_left_ = rows;
    const UInt64 most_rows = std::clamp<UInt64>(kBlockBytes / (bytes / (rows + 1) + 1), 1, kMaxBlockRows);
    // Equal blocks are mostly a little short of a power of two, which with its padding would waste a quarter more.
    const UInt64 blocks = std::max<UInt64>(1, (rows + most_rows - 1) / most_rows);
    block_rows_ = (rows + blocks - 1) / blocks;
    readers_.resize(file_->parquet->names().size());
  }

  bool next(Block& block) override {
    if (rows_left_ == 0) return false;
    const size_t rows = std::min(rows_left_, block_rows_);
    block = file_->fitter.fit(rows, rows_before_, [&](size_t source, const DataType& wanted) {
      if (!readers_[source]) readers_[source] = file_->parquet->openColumn(row_group_, source, wanted);
      return SentColumn{readers_[source]->read(rows)};
    });
    rows_before_ += rows;
    rows_left_ -= rows;
    if (rows_left_ == 0) {
      // Whoever takes the last block may keep the morsel for long.
      readers_.clear();
      hold_.reset();
    }
    return true;
  }

 private:
  const std::shared_ptr<const MatchedFile> file_;
  /// Null unless the file is still arriving.
  ArrivingFile::Hold hold_;
  const size_t row_group_;
  UInt64 rows_before_;
  UInt64 rows_left_;
  UInt64 block_rows_;
  std::vector<std::unique_ptr<ParquetColumnReader>> readers_;
};

class ParquetReader final : public FormatReader {
 public:
  explicit ParquetReader(std::shared_ptr<const InputFile> input) : input_(std::move(input)) {}

  void write(std::string_view bytes) override {
    if (arriving_) return receive(bytes);
    if (!bytes_) bytes_ = input_->spool.makeFile();
    bytes_->write(spooled_bytes_, bytes);
    spooled_bytes_ += bytes.size();
  }

  void adopt(std::unique_ptr<File>& whole) override { bytes_ = std::move(whole); }
  void adoptArriving(std::shared_ptr<ArrivingFile>& arriving) override { arriving_ = std::move(arriving); }

  void finish() override {
    try {
      if (arriving_ && !arriving_->hasUpTo(arriving_->size())) {
        throw Error(ErrorCode::INCORRECT_DATA, "it lacks some of the {} bytes that were announced", arriving_->size());
      }
      if (file_) return;
      if (!bytes_) throw Error(ErrorCode::INCORRECT_DATA, "not valid Parquet: it is empty");
      file_ = std::make_shared<MatchedFile>(input_, std::move(bytes_));
    } catch (...) {
      rethrowAt(*input_, {}, "Parquet");
    }
  }

  std::unique_ptr<Morsel> nextMorsel() override {
    while (file_ && next_row_group_ < file_->parquet->rowGroups().size()) {
      if (arriving_ && !arriving_->hasUpTo(awaited_[next_row_group_].end)) return nullptr;
      const size_t row_group = next_row_group_++;
      const UInt64 rows_before =
          std::exchange(rows_served_, rows_served_ + file_->parquet->rowGroups()[row_group].rows);
      ArrivingFile::Hold hold = arriving_ ? std::move(awaited_[row_group].hold) : nullptr;
      try {
        if (file_->mayMatch(row_group))
          return std::make_unique<RowGroupMorsel>(file_, row_group, rows_before, std::move(hold));
      } catch (...) {
        rethrowAt(*input_, fmt::format("row group {}", row_group + 1), "Parquet");
      }
    }
    return nullptr;
  }

 private:
  struct AwaitedRowGroup {
    UInt64 end;
    ArrivingFile::Hold hold;
  };

  void receive(std::string_view bytes) {
    try {
      arriving_->append(bytes);
      if (file_ || !arriving_->hasUpTo(0)) return;
      file_ = std::make_shared<MatchedFile>(input_, arriving_);
      if (file_->parquet->readsBytesOnce()) arriving_->dropOnceRead();
      for (size_t row_group = 0; row_group < file_->parquet->rowGroups().size(); ++row_group) {
        const auto [begin, end] = file_->parquet->bytesOf(row_group);
        awaited_.push_back({end, arriving_->holdFrom(begin)});
      }
    } catch (...) {
      rethrowAt(*input_, {}, "Parquet");
    }
  }

  const std::shared_ptr<const InputFile> input_;
  std::unique_ptr<File> bytes_;
  UInt64 spooled_bytes_ = 0;
  std::shared_ptr<ArrivingFile> arriving_;
  std::vector<AwaitedRowGroup> awaited_;
  std::shared_ptr<const MatchedFile> file_;
  size_t next_row_group_ = 0;
  UInt64 rows_served_ = 0;
};
}  // namespace

std::unique_ptr<FormatReader> openParquet(std::shared_ptr<const InputFile> file) {
  return std::make_unique<ParquetReader>(std::move(file));
}

bool isParquet(std::string_view first_bytes) {
  // Text may start with the same letters, but no page or footer starts with a printable byte.
  return first_bytes.starts_with("PAR1") &&
         (first_bytes.size() == 4 || !std::isprint(static_cast<UInt8>(first_bytes[4])));
}

Schema parquetSchema(const InputFile& file, std::unique_ptr<File> whole) {
  std::string place;
  try {
    const auto parquet = openParquetFile(std::move(whole), file.decompression);
    Schema schema;
    for (const std::string& name : parquet->names()) {
      place = "column " + quoteString(name);
      schema.push_back({name, parquet->typeOf(schema.size())});
    }
    return schema;
  } catch (...) {
    rethrowAt(file, place, "Parquet");
  }
}
}  // namespace stoa
