// Vertical: each value on a line of its own, after its column's name.
#include "common/text/utf8.h"
#include "engine/formats/output/cell_text.h"
#include "engine/formats/output/format_writer.h"

namespace stoa {
namespace {
class VerticalWriter final : public FormatWriter {
 public:
  VerticalWriter(Schema schema, FormatOptions options)
      : schema_(std::move(schema)), options_(std::move(options)), highlight_{options_.pretty.color} {
    size_t widest = 0;
    for (const NamedType& column : schema_) widest = std::max(widest, displayWidth(nameOf(column)));
    for (const NamedType& column : schema_) {
      const std::string name = nameOf(column);
      labels_.push_back(highlight_.bold(name + ':') + std::string(widest - displayWidth(name) + 1, ' '));
    }
  }

  void writeRows(const Block& block, TextBuffer& out) override {
    const UInt64 before = std::exchange(rows_, rows_ + block.rows);
    if (before >= options_.pretty.max_rows) return;
    const Writers writers = writersOf(block);
    for (size_t row = 0; row < block.rows && before + row < options_.pretty.max_rows; ++row) {
      writeTitle(before + row + 1, out);
      writeValues(block, writers, row, out);
    }
  }

  void writeSuffix(const ResultSummary& summary, TextBuffer& out) override {
    if (rows_ > options_.pretty.max_rows) out.append(fmt::format("\nShowed first {}.\n", options_.pretty.max_rows));
    if (!summary.totals) return;
    out.append("\n\nTotals:\n───────\n");
    writeValues(*summary.totals, writersOf(*summary.totals), 0, out);
  }

 private:
  using Writers = std::vector<std::unique_ptr<ColumnWriter>>;

  std::string nameOf(const NamedType& column) const { return visibleName(column.name, options_.pretty.pass_escapes); }

  Writers writersOf(const Block& block) const {
    Writers writers(schema_.size());
    for (size_t column = 0; column < writers.size(); ++column) {
      writers[column] = makeColumnWriter(schema_[column].type, block.columns[column], TextStyle::Plain, options_.text);
    }
    return writers;
  }

  void writeValues(const Block& block, const Writers& writers, size_t row, TextBuffer& out) {
    for (size_t column = 0; column < writers.size(); ++column) {
      value_.clear();
      writers[column]->write(row, value_);
      out.append(labels_[column]);
      out.append(highlight_.value(schema_[column].type, visibleValue(value_.view(), options_.pretty.pass_escapes)));
      out.append(highlight_.grey(largeNumberTip(schema_[column].type, block.columns[column], row)));
      out.append('\n');
    }
  }

  static void writeTitle(UInt64 number, TextBuffer& out) {
    out.append(fmt::format("{}Row {}:\n", number > 1 ? "\n" : "", number));
    out.repeat("─", fmt::format("Row {}:", number + 1).size());  // ClickHouse's line grows one row early.
    out.append('\n');
  }

  Schema schema_;
  FormatOptions options_;
  Highlighter highlight_;
  std::vector<std::string> labels_;
  TextBuffer value_;
  UInt64 rows_ = 0;
};
}  // namespace

std::unique_ptr<FormatWriter> makeVerticalWriter(const Schema& schema, const FormatOptions& options) {
  return std::make_unique<VerticalWriter>(schema, options);
}

void addVerticalFormat(OutputFormats& formats) { formats.push_back({"Vertical", kPlainText, makeVerticalWriter}); }
}  // namespace stoa
