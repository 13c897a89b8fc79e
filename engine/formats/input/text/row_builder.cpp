// Builds an insert's blocks from fields of text, row by row.
#include "engine/formats/input/text/row_builder.h"
#include <algorithm>
#include "common/text/column_writer.h"
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "common/time/time_zone.h"
#include "common/vectors/vector_ops.h"
#include "engine/formats/input/import_notes.h"
#include "engine/formats/input/text/nested_digits.h"
#include "engine/formats/input/text/spelling.h"

namespace stoa {
namespace {
bool hasDecimalComma(const DataType& type, Spelling spelling) {
  return spelling.decimal_mark == ',' && (type.isNumber() || type.isDecimal());
}

/// The zone of a column of times, if its clocks ever change.
const TimeZone* changingZone(const DataType& type, const TextOptions& options) {
  if (!type.isTime()) return nullptr;
  const TimeZone& zone = TimeZone::of(type, options.time_zone ? *options.time_zone : TimeZone::utc());
  return zone.periodsBetween(0, INT32_MAX).size() > 1 ? &zone : nullptr;
}

/// Whether the zone's clocks jump over this time, so that it would come back as another.
bool isSkippedTime(std::string_view text, const TimeZone* zone) {
  Instant shown;
  Instant read;
  return zone && text.find(':') != std::string_view::npos && parseInstant(text, TimeZone::utc(), shown) &&
         parseInstant(text, *zone, read) && read.seconds != shown.seconds &&
         zone->toLocal(read.seconds) != shown.seconds;
}

std::string explain(std::string_view text, const DataType& type, Spelling spelling, const TimeZone* zone) {
  if (!isSkippedTime(respell(withoutBlanks(text), type, spelling).value_or(""), zone)) {
    return explainRefusal(text, type, spelling);
  }
  return fmt::format(": the clocks of {} skip that time. Is it of another zone (session_timezone)?", zone->name());
}
}  // namespace

RowBuilder::RowBuilder(const InputFile& file, BadRowHandler on_bad_row)
    : file_(file), schema_(file.target->columns), on_bad_row_(std::move(on_bad_row)) {
  for (const auto& [name, type] : schema_) {
    Column& column = columns_.emplace_back(Column{makeColumnParser(type, file.options.text)});
    if (!file.dialect) continue;
    const auto own = file.dialect->spellings.find(name);
    column.spelling = own == file.dialect->spellings.end() ? file.dialect->spelling : own->second;
    column.changing_zone = changingZone(type, file.options.text);
    column.is_watched =
        type.isDateOrTime() || type.isFloat() || holdsExactDigits(type) || hasDecimalComma(type, column.spelling);
  }
  for (const size_t column : file.target->defaulted) columns_[column].omitted.emplace();
}

bool RowBuilder::appendInDialect(size_t column, std::string_view text) {
  const DataType& type = schema_[column].type;
  if (!file_.dialect || text.empty() || type.isStringOrFixedString()) return false;
  Column& state = columns_[column];
  if (state.is_watched && !hasDecimalComma(type, state.spelling) && appendExactly(column, text)) return true;
  text = withoutBlanks(text);
  if (type.isNullable() && isNullWord(text)) {
    if (!std::exchange(state.has_null_words, true)) note(column, "has words such as NA or null, which became NULL");
    state.parser->appendDefault();
    return true;
  }
  const std::optional<std::string> plain = respell(text, type, state.spelling);
  return plain && appendExactly(column, *plain);
}

/// Floats are understood to be near, and a DateTime to hold whole seconds. Other types must keep every digit.
bool RowBuilder::appendExactly(size_t column, std::string_view text) {
  const DataType& type = schema_[column].type;
  Column& state = columns_[column];
  const bool loses = !state.has_rounded && losesDigits(text, type);
  if (loses && !type.isFloat() && type.id() != TypeId::DateTime) return false;
  if (isMisread(text, type) || isSkippedTime(text, state.changing_zone) || !state.parser->append(text)) return false;
  if (loses) note(column, fmt::format("has values with more digits than a {} keeps", type.plain().name()));
  state.has_rounded |= loses;
  return true;
}

void RowBuilder::note(size_t column, std::string_view what) const {
  if (file_.notes) file_.notes->add(file_.name, fmt::format("column {} {}", quoteString(schema_[column].name), what));
}

void RowBuilder::appendValue(size_t column, const Value& value) {
  if (value.isNull()) return appendNull(column);
  // Times go in UTC, since a local time can stand for two moments.
  const TextOptions exact{.date_time_output = TextOptions::DateTimeOutput::Iso};
  const std::string text = formatValue(schema_[column].type, value, TextStyle::Plain, exact);
  if (columns_[column].parser->append(text)) return;
  // A cast lets a Decimal have more digits than its precision.
  throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "{} does not fit {}", quoteExcerpt(text), schema_[column].type.name());
}

void RowBuilder::appendNull(size_t column) {
  if (!schema_[column].type.isNullable()) return omit(column);
  columns_[column].parser->appendDefault();
}

void RowBuilder::omit(size_t column) {
  Column& state = columns_[column];
  if (state.omitted) state.omitted->append(static_cast<UInt32>(state.parser->size()));
  state.parser->appendDefault();
}

void RowBuilder::failValue(size_t column, std::string_view text, const char* position) const {
  const auto& [name, type] = schema_[column];
  throw TextError(position,
                  {parseErrorCode(type, text), "{} is not a valid {}{}", quoteExcerpt(text), type.plain().name(),
                   file_.dialect ? explain(text, type, columns_[column].spelling, columns_[column].changing_zone) : ""},
                  name);
}

void RowBuilder::abandonRows() {
  size_t longest = 0;
  for (const Column& column : columns_) longest = std::max(longest, column.parser->size());
  for (const Column& column : columns_) {
    while (column.parser->size() < longest) column.parser->appendDefault();
  }
  while (rows_ + abandoned_.size() < longest) abandoned_.append(static_cast<UInt32>(rows_ + abandoned_.size()));
}

void RowBuilder::skipRow(const TextError& error, std::string_view row) {
  on_bad_row_(error, row);
  abandonRows();
}

Block RowBuilder::finish() {
  Block block{.rows = rows_ + abandoned_.size()};
  for (const Column& column : columns_) block.columns.push_back(column.parser->finish());
  for (const Column& column : columns_) {
    if (!column.omitted) continue;
    Buffer<UInt8> mask(block.rows, 0);
    for (const UInt32 row : *column.omitted) mask[row] = 1;
    block.columns.push_back(Vector::flat(std::move(mask)));
  }
  if (abandoned_.empty()) return block;
  Selection kept;
  for (UInt32 row = 0; row < block.rows; ++row) {
    if (!std::binary_search(abandoned_.begin(), abandoned_.end(), row)) kept.append(row);
  }
  return gather(block, kept);
}
}  // namespace stoa
