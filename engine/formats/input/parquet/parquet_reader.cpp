// The Parquet input format: matches a file's columns with the table's, and serves its row groups as morsels.
#include "engine/formats/input/parquet/parquet_reader.h"
#include <algorithm>
#include "common/text/escaping.h"
#include "engine/formats/input/arriving_file.h"
#include "engine/formats/input/column_matcher.h"
#include "engine/formats/input/parquet/parquet_conversion.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
/// Wide rows make blocks shorter, so that a block takes about this much.
constexpr UInt64 kBlockBytes = 32 << 20;

/// Throws the current exception again, as an Error that says where in the file it arose.
[[noreturn]] void rethrowAt(const InputFile& input, std::string_view place) {
  try {
    throw;
  } catch (const Error& error) {
    throw Error(error.code(), "{}: {}", input.describe(place), error.message());
  } catch (const std::exception& error) {
    throw Error(ErrorCode::INCORRECT_DATA, "{}: not valid Parquet: {}", input.describe(place), error.what());
  }
}

struct MatchedFile {
  MatchedFile(std::shared_ptr<const InputFile> input_file, std::shared_ptr<const ReadableFile> bytes)
      : input(std::move(input_file)),
        parquet(openParquetFile(std::move(bytes))),
        sources(input->target->columns.size()) {
    std::vector<std::string> names;
    for (const ParquetColumn& column : parquet->columns()) names.push_back(column.name);
    const ColumnMatcher matcher(input->target->columns);
    const auto matches = matcher.matchAll(names, input->options.input.skip_unknown_fields);
    for (size_t source = 0; source < matches.size(); ++source) {
      const std::optional<size_t> match = matches[source];
      if (!match) continue;
      const ParquetColumn& column = parquet->columns()[source];
      if (column.kind == ParquetColumn::Kind::Unsupported) {
        throw Error(ErrorCode::NOT_IMPLEMENTED, "the Parquet type of column {} is not supported: {}",
                    quoteExcerpt(column.name), column.type_name);
      }
      sources[*match] = source;
    }
  }

  std::shared_ptr<const InputFile> input;
  std::unique_ptr<ParquetFile> parquet;
  /// For each of the insert's columns, the file's.
  std::vector<std::optional<size_t>> sources;
};

class RowGroupMorsel final : public Morsel {
 public:
  RowGroupMorsel(std::shared_ptr<const MatchedFile> file, size_t row_group, UInt64 rows_before, ArrivingFile::Hold hold)
      : file_(std::move(file)),
        hold_(std::move(hold)),
        target_(*file_->input->target),
        row_group_(row_group),
        rows_before_(rows_before) {
    const auto [rows, bytes] = file_->parquet->rowGroups()[row_group];
    rows_left_ = rows;
    block_rows_ = std::clamp<UInt64>(kBlockBytes / (bytes / (rows + 1) + 1), 1, kMaxBlockRows);
    readers_.resize(target_.columns.size());
  }

  bool next(Block& block) override {
    if (rows_left_ == 0) return false;
    block = {.rows = std::min(rows_left_, block_rows_)};
    std::vector<Vector> omitted;
    for (size_t column = 0; column < readers_.size(); ++column) {
      checkCancelled();
      auto [values, nulls] = readColumn(column, block.rows);
      block.columns.push_back(std::move(values));
      omitted.push_back(std::move(nulls));
    }
    if (bad_value_) throw Error(*bad_value_);
    for (const size_t column : target_.defaulted) {
      block.columns.push_back(omitted[column] ? omitted[column]
                                              : Vector::constant(TypeId::UInt8, Value(0U), block.rows));
    }
    rows_before_ += block.rows;
    rows_left_ -= block.rows;
    if (rows_left_ == 0) {
      // Whoever takes the last block may keep the morsel for long.
      readers_.clear();
      hold_.reset();
    }
    countEvent(ProfileEvent::SelectedRows, block.rows);
    return true;
  }

 private:
  struct Column {
    Vector values;
    /// The rows that take the column's default; no vector if none does.
    Vector omitted;
  };

  Column readColumn(size_t column, size_t rows) {
    const auto& [name, type] = target_.columns[column];
    const std::optional<size_t> source = file_->sources[column];
    if (!source) {
      return {Vector::constant(type, type.defaultValue(), rows), Vector::constant(TypeId::UInt8, Value(1U), rows)};
    }
    try {
      if (!readers_[column]) readers_[column] = file_->parquet->openColumn(row_group_, *source);
      const ParquetColumn& stored_as = file_->parquet->columns()[*source];
      const ParquetValues stored = readers_[column]->read(rows);
      const auto [values, bad_row] = convertParquet(stored_as, stored, type, file_->input->options.text);
      if (bad_row) noteBadValue(*bad_row, column, parquetValueText(stored_as, stored.values, *bad_row));
      return {values, type.isNullable() ? Vector() : stored.null_map};
    } catch (...) {
      rethrowAt(*file_->input, fmt::format("row group {}, column {}", row_group_ + 1, quoteString(name)));
    }
  }

  /// A later column may go wrong in an earlier row, so nothing is thrown until all are read.
  void noteBadValue(size_t row, size_t column, std::string_view value) {
    if (row >= bad_row_) return;
    const auto& [name, type] = target_.columns[column];
    const std::string place = fmt::format("row {}, column {}", rows_before_ + row + 1, quoteString(name));
    bad_row_ = row;
    bad_value_ = Error(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "{}: {} is not a valid {}",
                       file_->input->describe(place), quoteExcerpt(value), type.plain().name());
  }

  const std::shared_ptr<const MatchedFile> file_;
  /// Null unless the file is still arriving.
  ArrivingFile::Hold hold_;
  const InputTarget& target_;
  const size_t row_group_;
  UInt64 rows_before_;
  UInt64 rows_left_;
  UInt64 block_rows_;
  std::vector<std::unique_ptr<ParquetColumnReader>> readers_;
  size_t bad_row_ = SIZE_MAX;
  std::optional<Error> bad_value_;
};

class ParquetReader final : public FormatReader {
 public:
  explicit ParquetReader(std::shared_ptr<const InputFile> input) : input_(std::move(input)) {}

  void write(std::string_view bytes) override {
    if (arriving_) return receive(bytes);
    if (!bytes_) bytes_ = makeSpoolFile(input_->spool_directory);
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
      rethrowAt(*input_, {});
    }
  }

  std::unique_ptr<Morsel> nextMorsel() override {
    if (!file_ || next_row_group_ == file_->parquet->rowGroups().size()) return nullptr;
    const size_t row_group = next_row_group_;
    if (arriving_ && !arriving_->hasUpTo(awaited_[row_group].end)) return nullptr;
    auto morsel = std::make_unique<RowGroupMorsel>(file_, row_group, rows_served_,
                                                   arriving_ ? std::move(awaited_[row_group].hold) : nullptr);
    rows_served_ += file_->parquet->rowGroups()[next_row_group_++].rows;
    return morsel;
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
      for (size_t row_group = 0; row_group < file_->parquet->rowGroups().size(); ++row_group) {
        const auto [begin, end] = file_->parquet->bytesOf(row_group);
        awaited_.push_back({end, arriving_->holdFrom(begin)});
      }
    } catch (...) {
      rethrowAt(*input_, {});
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
}  // namespace stoa
