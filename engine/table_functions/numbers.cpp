// Generates numbers lazily and in parallel.
#include "engine/table_functions/numbers.h"
#include <algorithm>
#include "engine/pipeline/block_source.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
Block generate(NumberSequence sequence, size_t columns) {
  countEvent(ProfileEvent::SelectedRows, sequence.rows);
  countEvent(ProfileEvent::SelectedBytes, sequence.rows * (sequence.step == 0 ? 1 : sizeof(UInt64)));
  if (columns == 0) return {.rows = sequence.rows};
  if (sequence.step == 0) return {std::vector(columns, Vector::flat(Buffer<UInt8>(sequence.rows, 0))), sequence.rows};
  Buffer<UInt64> numbers(sequence.rows);
  for (UInt64& number : numbers) number = std::exchange(sequence.first, sequence.first + sequence.step);
  return {std::vector(columns, Vector::flat(std::move(numbers))), sequence.rows};
}

class NumbersSource final : public Source {
 public:
  NumbersSource(NumberSequence sequence, const ScanRequest& request)
      : left_(sequence), columns_(request.output_count), block_rows_(std::min(request.max_block_rows, kMaxBlockRows)) {
    left_.rows = std::min(left_.rows, request.limit.value_or(UINT64_MAX));
  }

  std::string name() const override { return "Numbers"; }
  size_t start() override { return std::max<UInt64>(left_.rows / block_rows_, 1); }

  Next nextMorsel(const Waker& /*wake*/) override {
    const NumberSequence piece{left_.first, std::min<UInt64>(left_.rows, block_rows_), left_.step};
    if (piece.rows == 0) return {};
    left_.first += piece.rows * piece.step;
    left_.rows -= piece.rows;
    return {makeMorsel([piece, columns = columns_] { return generate(piece, columns); })};
  }

 private:
  NumberSequence left_;
  size_t columns_;
  size_t block_rows_;
};

class NumbersReader final : public TableReader {
 public:
  NumbersReader(std::string name, NumberSequence sequence, std::string column)
      : name_(std::move(name)),
        schema_{{std::move(column), sequence.step == 0 ? TypeId::UInt8 : TypeId::UInt64}},
        sequence_(sequence) {}

  std::string name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  std::shared_ptr<Source> scan(const ScanRequest& request) const override {
    return std::make_shared<NumbersSource>(sequence_, request);
  }

 private:
  std::string name_;
  Schema schema_;
  NumberSequence sequence_;
};

UInt64 asCount(const Expression& argument) {
  const Value& value = argument.value;
  const bool in_range = argument.type.isNumber() && value >= Value(0) && value <= Value(UINT64_MAX);
  if (!in_range || Value(value.as<UInt64>()) != value) {
    throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT,
                "This table function takes whole numbers that fit a UInt64, not {}", toString(argument));
  }
  return value.as<UInt64>();
}

void requireArguments(std::string_view function, size_t given, size_t least, size_t most) {
  if (given >= least && given <= most) return;
  throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Table function {} takes from {} to {} arguments, not {}",
              function, least, most, given);
}
}  // namespace

std::shared_ptr<TableReader> makeNumbersReader(std::string name, NumberSequence sequence, std::string column) {
  return std::make_shared<NumbersReader>(std::move(name), sequence, std::move(column));
}

std::shared_ptr<TableReader> openNumbers(std::span<const ExpressionPtr> arguments, const Context& /*context*/) {
  requireArguments("numbers", arguments.size(), 0, 3);
  const UInt64 first = arguments.size() > 1 ? asCount(*arguments[0]) : 0;
  const UInt64 length = arguments.empty() ? UINT64_MAX : asCount(*arguments[arguments.size() > 1 ? 1 : 0]);
  const UInt64 step = arguments.size() > 2 ? asCount(*arguments[2]) : 1;
  if (step == 0) throw Error(ErrorCode::BAD_ARGUMENTS, "The step of table function numbers must be positive");
  return makeNumbersReader("numbers", {first, length == 0 ? 0 : (length - 1) / step + 1, step});
}

std::shared_ptr<TableReader> openSeries(std::span<const ExpressionPtr> arguments, const Context& /*context*/) {
  requireArguments("generate_series", arguments.size(), 2, 3);
  const UInt64 first = asCount(*arguments[0]);
  const UInt64 last = asCount(*arguments[1]);
  const bool descends = arguments.size() > 2 && arguments[2]->type.isSignedInteger() && arguments[2]->value < Value(0);
  UInt64 step = 1;
  if (arguments.size() > 2) step = descends ? arguments[2]->value.as<UInt64>() : asCount(*arguments[2]);
  if (step == 0) throw Error(ErrorCode::BAD_ARGUMENTS, "The step of table function generate_series must not be 0");
  const UInt64 steps = descends ? (first - last) / (0 - step) : (last - first) / step;
  const UInt64 rows = (descends ? first < last : last < first) ? 0 : std::max(steps, steps + 1);
  return makeNumbersReader("generate_series", {first, rows, step}, "generate_series");
}

std::shared_ptr<TableReader> openZeros(std::span<const ExpressionPtr> arguments, const Context& /*context*/) {
  requireArguments("zeros", arguments.size(), 0, 1);
  return makeNumbersReader("zeros", {0, arguments.empty() ? UINT64_MAX : asCount(*arguments[0]), 0}, "zero");
}
}  // namespace stoa
