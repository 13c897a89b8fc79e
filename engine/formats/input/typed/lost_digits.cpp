// Values are judged by their text, so that a binary file fares like its twin in CSV.
#include "engine/formats/input/typed/lost_digits.h"
#include "common/text/column_writer.h"
#include "common/text/escaping.h"
#include "common/vectors/vector_ops.h"
#include "engine/formats/input/import_notes.h"
#include "engine/formats/input/text/nested_digits.h"
#include "engine/formats/input/text/spelling.h"

namespace stoa {
namespace {
bool mayLoseDigits(const DataType& from, const DataType& to) {
  if (to.isDecimal()) return from.isFloat() || from.isString();
  if (to.isDate()) return from.isTime();
  if (to.isTime()) return from.isString() || from.isFloat() || (from.isTime() && from.scale() > to.scale());
  return to.isFloat() && (from.isInteger() || from.isDecimal());
}

bool hasTimeOfDay(std::string_view time) {
  return time.find_first_not_of("0:. ", time.find(' ')) != std::string_view::npos;
}
}  // namespace

std::optional<Misfit> findLostDigits(const SentValues& sent, const NamedType& column, const InputFile& file) {
  const DataType& element = innermostElement(column.type);
  if (element.isNested() ? !holdsExactDigits(element) : !mayLoseDigits(innermostElement(sent.type), element))
    return std::nullopt;
  const Vector values = flatten(sent.values).withNulls({});
  const auto writer =
      makeColumnWriter(sent.type.plain(), values, TextStyle::Plain, {.time_zone = file.options.text.time_zone});
  TextBuffer text;
  for (size_t row = 0; row < values.size(); ++row) {
    if (sent.values.isNull(row)) continue;
    text.clear();
    writer->write(row, text);
    if (!(column.type.isDate() ? hasTimeOfDay(text.view()) : losesDigits(text.view(), column.type))) continue;
    const std::string type = column.type.plain().name();
    if (!element.isFloat() && element.id() != TypeId::DateTime) {
      return Misfit{row, fmt::format("{} is not a valid {}: it would be rounded", quoteExcerpt(text.view()), type)};
    }
    if (file.notes) {
      file.notes->add(file.name, fmt::format("column {} has values with more digits than a {} keeps",
                                             quoteString(column.name), type));
    }
    break;
  }
  return std::nullopt;
}
}  // namespace stoa
