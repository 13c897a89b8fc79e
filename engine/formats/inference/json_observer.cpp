// Walks JSON rows, and adds what it sees to their Shape.
#include <simdjson.h>
#include "common/error.h"
#include "common/text/escaping.h"
#include "engine/formats/inference/shape.h"
#include "engine/formats/input/text/json_layout.h"

namespace stoa {
namespace json = simdjson::ondemand;

class JsonObserver {
 public:
  JsonObserver(std::span<const std::string> names, const TimeZone& zone) : names_(names), zone_(zone) {}

  /// Throws simdjson's error if it is not JSON.
  void observeRow(std::string_view text, Shape& rows) {
    if (kJsonParserBytesPerByte * text.size() > memory_.bytes()) memory_.resize(kJsonParserBytesPerByte * text.size());
    padded_.clear();
    padded_.append(std::span(text));
    padded_.append('\0');  // In a bad row simdjson may come to this byte, and would go on if it were a comma.
    json::document document = parser_.iterate(padded_.data(), text.size(), text.size() + kBufferPadding);
    if (text.starts_with('{')) return observeObject(document.get_object(), rows);
    ++rows.objects_;
    size_t index = 0;
    for (const json::value element : document.get_array()) {
      if (!names_.empty() && index == names_.size()) break;  // It is refused when the rows are read.
      observe(element, rows.field(names_.empty() ? fmt::format("c{}", index + 1) : names_[index]));
      ++index;
    }
  }

 private:
  void observeObject(json::object object, Shape& shape) {
    ++shape.objects_;
    size_t index = 0;
    for (json::field field : object) {
      const std::string_view key = field.unescaped_key();
      const bool is_in_order = index < shape.fields_.size() && shape.fields_[index].name == key;
      observe(field.value(), is_in_order ? *shape.fields_[index].shape : shape.field(key));
      ++index;
    }
  }

  void observe(json::value value, Shape& shape) {
    const std::string_view token = withoutLastSpaces(value.raw_json_token());
    if (token == "null") return;
    ++shape.values_;
    if (token == "{" || token == "[") {
      shape.limit();
      if (shape.is_opaque_) {
        ++shape.objects_;
      } else {
        token == "{" ? observeObject(value.get_object(), shape) : observeArray(value.get_array(), shape);
      }
    } else if (!shape.scalars_.isOpen()) {
      return;
    } else if (token.starts_with('"')) {
      shape.scalars_.observeString(value.get_string(), zone_, shape.depth_ > 1);
    } else {
      shape.scalars_.observeToken(token);
    }
  }

  void observeArray(json::array array, Shape& shape) {
    ++shape.arrays_;
    for (const json::value element : array) {
      ++shape.elements_;
      observe(element, shape.element());
    }
  }

  const std::span<const std::string> names_;
  const TimeZone& zone_;
  MemoryCharge memory_;
  Buffer<char> padded_;
  json::parser parser_;
};

std::string Shape::observeJson(const Block& block, std::span<const std::string> names, const TimeZone& zone) {
  JsonObserver observer(names, zone);
  std::string failure;
  for (const std::string_view row : block.columns[0].span<std::string_view>()) {
    try {
      observer.observeRow(row, *this);
    } catch (const simdjson::simdjson_error& error) {
      if (failure.empty()) failure = fmt::format("bad JSON in {}: {}", quoteExcerpt(row), error.what());
    }
  }
  return failure;
}
}  // namespace stoa
