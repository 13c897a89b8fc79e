// Generates numbers lazily and in parallel.
#include "engine/table_functions/numbers.h"
#include <algorithm>
#include "engine/pipeline/block_source.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
Block generate(NumberSequence sequence, size_t columns) {
  countEvent(ProfileEvent::SelectedRows, sequence.rows);
  countEvent(ProfileEvent::SelectedBytes, sequence.rows * sizeof(UInt64));
  if (columns == 0) return {.rows = sequence.rows};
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
  NumbersReader(std::string name, NumberSequence sequence) : name_(std::move(name)), sequence_(sequence) {}

  std::string name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  std::shared_ptr<Source> scan(const ScanRequest& request) const override {
    return std::make_shared<NumbersSource>(sequence_, request);
  }

 private:
  std::string name_;
  Schema schema_{{"number", TypeId::UInt64}};
  NumberSequence sequence_;
};

UInt64 asCount(const Expression& argument) {
  const Value& value = argument.value;
  const bool in_range = argument.type.isNumber() && value >= Value(0) && value <= Value(UINT64_MAX);
  if (!in_range || Value(value.as<UInt64>()) != value) {
    throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT,
                "Table function numbers takes whole numbers that fit a UInt64, not {}", toString(argument));
  }
  return value.as<UInt64>();
}
}  // namespace

std::shared_ptr<TableReader> makeNumbersReader(std::string name, NumberSequence sequence) {
  return std::make_shared<NumbersReader>(std::move(name), sequence);
}

std::shared_ptr<TableReader> openNumbers(std::span<const ExpressionPtr> arguments, const Context& /*context*/) {
  if (arguments.size() > 3) {
    throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Table function numbers takes at most 3 arguments, not {}",
                arguments.size());
  }
  const UInt64 first = arguments.size() > 1 ? asCount(*arguments[0]) : 0;
  const UInt64 length = arguments.empty() ? UINT64_MAX : asCount(*arguments[arguments.size() > 1 ? 1 : 0]);
  const UInt64 step = arguments.size() > 2 ? asCount(*arguments[2]) : 1;
  if (step == 0) throw Error(ErrorCode::BAD_ARGUMENTS, "The step of table function numbers must be positive");
  return makeNumbersReader("numbers", {first, length == 0 ? 0 : (length - 1) / step + 1, step});
}
}  // namespace stoa
