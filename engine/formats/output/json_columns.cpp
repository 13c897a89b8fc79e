// JSONColumns and JSONCompactColumns: an array for each column, so all of the result waits for its end.
#include "common/types/value.h"
#include "engine/formats/output/format_writer.h"

namespace stoa {
namespace {
class JsonColumnsWriter final : public FormatWriter {
 public:
  JsonColumnsWriter(Schema schema, FormatOptions options, bool with_names)
      : schema_(std::move(schema)), options_(std::move(options)), with_names_(with_names), columns_(schema_.size()) {}

  void writeRows(const Block& block, TextBuffer& /*out*/) override {
    for (size_t column = 0; column < schema_.size(); ++column) {
      const auto writer = makeColumnWriter(schema_[column].type, block.columns[column], TextStyle::Json, options_.text);
      for (size_t row = 0; row < block.rows; ++row) {
        if (columns_[column].size() > 0) columns_[column].append(", ");
        writer->write(row, columns_[column]);
      }
    }
  }

  void writeSuffix(const ResultSummary& /*summary*/, TextBuffer& out) override {
    out.append(with_names_ ? "{\n" : "[\n");
    for (size_t column = 0; column < schema_.size(); ++column) {
      const TextBuffer values = std::move(columns_[column]);
      if (!with_names_ && values.size() == 0) break;
      out.append(column == 0 ? "\t" : ",\n\t");
      if (with_names_)
        out.append(formatValue(TypeId::String, Value(schema_[column].name), TextStyle::Json, options_.text) + ": ");
      out.append('[');
      out.append(values.view());
      out.append(']');
    }
    out.append(with_names_ ? "\n}\n" : "\n]\n");
  }

  bool needsValidUtf8() const override { return options_.json_validate_utf8; }

 private:
  Schema schema_;
  FormatOptions options_;
  bool with_names_;
  std::vector<TextBuffer> columns_;
};
}  // namespace

void addJsonColumnFormats(OutputFormats& formats) {
  for (const bool with_names : {true, false}) {
    formats.push_back({with_names ? "JSONColumns" : "JSONCompactColumns", kJson,
                       [with_names](const Schema& schema, const FormatOptions& options) {
                         return std::make_unique<JsonColumnsWriter>(schema, options, with_names);
                       }});
  }
}
}  // namespace stoa
