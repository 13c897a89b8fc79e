// Builds an insert's blocks from fields of text, row by row.
#include "engine/formats/input/text/row_builder.h"
#include "common/text/column_writer.h"
#include "common/text/escaping.h"
#include "engine/formats/input/text/text_error.h"

namespace stoa {
RowBuilder::RowBuilder(const InputTarget& target, const TextOptions& options)
    : target_(target), omitted_(target.columns.size()) {
  for (const NamedType& column : target.columns) parsers_.push_back(makeColumnParser(column.type, options));
  for (const size_t column : target.defaulted) omitted_[column].emplace();
}

void RowBuilder::appendValue(size_t column, const Value& value) {
  if (value.isNull()) return appendNull(column);
  // Times go in UTC, since a local time can stand for two moments.
  const TextOptions exact{.date_time_output = TextOptions::DateTimeOutput::Iso};
  STOA_CHECK(tryAppend(column, formatValue(target_.columns[column].type, value, TextStyle::Plain, exact)));
}

void RowBuilder::appendNull(size_t column) {
  if (!target_.columns[column].type.isNullable()) return omit(column);
  parsers_[column]->appendDefault();
}

void RowBuilder::omit(size_t column) {
  if (auto& rows = omitted_[column]) rows->append(static_cast<UInt32>(parsers_[column]->size()));
  parsers_[column]->appendDefault();
}

void RowBuilder::failValue(size_t column, std::string_view text, const char* position) const {
  const auto& [name, type] = target_.columns[column];
  throw TextError(position,
                  {parseErrorCode(type, text), "{} is not a valid {}", quoteExcerpt(text), type.plain().name()}, name);
}

Block RowBuilder::finish() {
  Block block{.rows = std::exchange(rows_, 0)};
  for (const auto& parser : parsers_) block.columns.push_back(parser->finish());
  for (auto& rows : omitted_) {
    if (!rows) continue;
    Buffer<UInt8> mask(block.rows, 0);
    for (const UInt32 row : *rows) mask[row] = 1;
    rows->clear();
    block.columns.push_back(Vector::flat(std::move(mask)));
  }
  return block;
}
}  // namespace stoa
