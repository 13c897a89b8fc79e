#include "engine/formats/input/typed/block_fitter.h"
#include <algorithm>
#include "common/text/escaping.h"
#include "common/vectors/vector_ops.h"
#include "engine/formats/input/column_matcher.h"
#include "engine/formats/input/typed/lost_digits.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
class FittingMorsel final : public Morsel {
 public:
  FittingMorsel(std::shared_ptr<const BlockFitter> fitter, size_t rows, UInt64 rows_before, ReadRows read)
      : fitter_(std::move(fitter)), rows_(rows), rows_before_(rows_before), read_(std::move(read)) {}

  bool next(Block& block) override {
    if (done_ == rows_) return false;
    const size_t rows = std::min(rows_ - done_, kMaxBlockRows);
    block = fitter_->fit(rows, rows_before_ + done_,
                         [&](size_t source, const DataType& /*wanted*/) { return read_(source, done_, rows); });
    done_ += rows;
    return true;
  }

 private:
  const std::shared_ptr<const BlockFitter> fitter_;
  const size_t rows_;
  const UInt64 rows_before_;
  const ReadRows read_;
  size_t done_ = 0;
};

Vector rowsThatTakeDefault(const SentColumn& column, const DataType& type) {
  const Vector& values = column.sent.values;
  if (!type.isNullable() && values.mayHaveNulls()) return flatten(values).nullMap();
  return column.omitted ? column.omitted : Vector::constant(TypeId::UInt8, Value(0U), values.size());
}
}  // namespace

BlockFitter::BlockFitter(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {
  for (size_t column = 0; column < file_->target->columns.size(); ++column) sources_.emplace_back(column);
}

BlockFitter::BlockFitter(std::shared_ptr<const InputFile> file, std::span<const std::string> names)
    : file_(std::move(file)), sources_(file_->target->columns.size()) {
  const auto matches = ColumnMatcher(file_->target->columns).matchAll(names, file_->options.input.skip_unknown_fields);
  for (size_t source = 0; source < matches.size(); ++source) {
    if (const std::optional<size_t> match = matches[source]) sources_[*match] = source;
  }
}

Block BlockFitter::fit(size_t rows, UInt64 rows_before, const ReadColumn& read) const {
  const InputTarget& target = *file_->target;
  Block block{.rows = rows};
  std::vector<Vector> omitted;
  // A later column may go wrong in an earlier row, so nothing is thrown until all are read.
  std::optional<Misfit> first;
  std::string_view first_column;
  for (size_t column = 0; column < sources_.size(); ++column) {
    checkCancelled();
    const auto& [name, type] = target.columns[column];
    const bool has_default = std::binary_search(target.defaulted.begin(), target.defaulted.end(), column);
    const std::optional<size_t> source = sources_[column];
    if (!source) {
      block.columns.push_back(Vector::constant(type, type.defaultValue(), rows));
      if (has_default) omitted.push_back(Vector::constant(TypeId::UInt8, Value(1U), rows));
      continue;
    }
    try {
      const SentColumn sent = read(*source, type);
      Fitted fitted = fitValues(sent.sent, type, file_->options.text);
      if (file_->dialect && !fitted.misfit) fitted.misfit = findLostDigits(sent.sent, target.columns[column], *file_);
      block.columns.push_back(std::move(fitted.values));
      if (has_default) omitted.push_back(rowsThatTakeDefault(sent, type));
      if (!fitted.misfit || (first && first->row <= fitted.misfit->row)) continue;
      first = std::move(fitted.misfit);
      first_column = name;
    } catch (...) {
      rethrowAt(*file_, "column " + quoteString(name));
    }
  }
  if (first) {
    const std::string place = fmt::format("row {}, column {}", rows_before + first->row + 1, quoteString(first_column));
    throw Error(ErrorCode::VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE, "{}: {}", file_->describe(place), first->problem);
  }
  block.columns.insert(block.columns.end(), omitted.begin(), omitted.end());
  countEvent(ProfileEvent::SelectedRows, rows);
  return block;
}

std::unique_ptr<Morsel> makeFittingMorsel(std::shared_ptr<const BlockFitter> fitter, size_t rows, UInt64 rows_before,
                                          ReadRows read) {
  return std::make_unique<FittingMorsel>(std::move(fitter), rows, rows_before, std::move(read));
}

std::vector<std::string> namesOf(const Schema& schema) {
  std::vector<std::string> names;
  names.reserve(schema.size());
  for (const NamedType& column : schema) names.push_back(column.name);
  return names;
}

void rethrowAt(const InputFile& file, std::string_view place, std::string_view format) {
  try {
    throw;
  } catch (const Error& error) {
    throw Error(error.code(), "{}: {}", file.describe(place), error.message());
  } catch (const std::exception& error) {
    throw Error(ErrorCode::INCORRECT_DATA, "{}: not valid {}: {}", file.describe(place), format, error.what());
  }
}
}  // namespace stoa
