// Writes rows by a RowLayout.
#include "engine/formats/output/row_layout.h"

#include "common/types/value.h"

namespace stoa {
namespace {
class RowWriter final : public FormatWriter {
 public:
  RowWriter(Schema schema, RowLayout layout, TextOptions options)
      : schema_(std::move(schema)), layout_(std::move(layout)), options_(std::move(options)) {
    for (size_t column = 0; column < schema_.size(); ++column) {
      before_.push_back((column == 0 ? layout_.row_start : layout_.between_fields) +
                        (layout_.labels.empty() ? "" : layout_.labels[column]));
    }
  }

  void writePrefix(TextBuffer& out) override { out.append(layout_.prefix); }
  void writeRows(const Block& block, TextBuffer& out) override {
    write(block, rows_ == 0, out);
    rows_ += block.rows;
  }
  void writeSuffix(const ResultSummary& summary, TextBuffer& out) override {
    out.append(layout_.after_rows);
    if (summary.totals && layout_.totals) {
      TextBuffer row;
      write(*summary.totals, true, row);
      out.append(layout_.totals(std::string(row.view())));
    }
    if (layout_.suffix) out.append(layout_.suffix(rows_, summary));
  }
  bool needsValidUtf8() const override { return layout_.valid_utf8; }

 private:
  void write(const Block& block, bool is_first, TextBuffer& out) const {
    std::vector<std::unique_ptr<ColumnWriter>> writers(schema_.size());
    for (size_t column = 0; column < writers.size(); ++column) {
      writers[column] = makeColumnWriter(schema_[column].type, block.columns[column], layout_.style, options_);
    }
    for (size_t row = 0; row < block.rows; ++row) {
      if (row > 0 || !is_first) out.append(layout_.between_rows);
      if (layout_.row_label) out.append(layout_.row_label(rows_ + row + 1));
      for (size_t column = 0; column < writers.size(); ++column) {
        appendShort(before_[column], out);
        writers[column]->write(row, out);
      }
      appendShort(layout_.row_end, out);
    }
  }

  /// Spares the usual one-byte delimiter a call of memcpy.
  static void appendShort(std::string_view text, TextBuffer& out) {
    text.size() == 1 ? out.append(text[0]) : out.append(text);
  }

  Schema schema_;
  RowLayout layout_;
  TextOptions options_;
  std::vector<std::string> before_;
  UInt64 rows_ = 0;
};

struct Header {
  std::vector<std::string> names;
  std::vector<std::string> types;

  /// CSV spreads a tuple over several columns.
  void add(const std::string& name, const DataType& type, bool spread_tuples) {
    if (!spread_tuples || type.id() != TypeId::Tuple || type.children().empty()) {
      names.push_back(name);
      types.push_back(type.name());
      return;
    }
    for (size_t index = 0; index < type.children().size(); ++index) {
      const std::string field = type.fieldNames().empty() ? std::to_string(index + 1) : type.fieldNames()[index];
      add(fmt::format("{}.{}", name, field), type.children()[index], true);
    }
  }
};

LayoutMaker withHeader(const LayoutMaker& make_layout, bool with_types) {
  return [=](const Schema& schema, const FormatOptions& options) {
    RowLayout layout = make_layout(schema, options);
    Header header;
    for (const NamedType& column : schema) header.add(column.name, column.type, layout.style == TextStyle::Csv);
    layout.prefix = layout.rowOf(header.names, options.text);
    if (with_types) layout.prefix += layout.rowOf(header.types, options.text);
    return layout;
  };
}
}  // namespace

std::string RowLayout::rowOf(std::span<const std::string> fields, const TextOptions& options) const {
  std::string row = row_start;
  for (size_t index = 0; index < fields.size(); ++index) {
    if (index > 0) row += between_fields;
    row += formatValue(TypeId::String, Value(fields[index]), style, options);
  }
  return row + row_end;
}

void addRowFormat(OutputFormats& formats, std::string name, std::string content_type, LayoutMaker layout) {
  formats.push_back({std::move(name), std::move(content_type),
                     [layout = std::move(layout)](const Schema& schema, const FormatOptions& options) {
                       return std::make_unique<RowWriter>(schema, layout(schema, options), options.text);
                     }});
}

void addRowFormatWithHeaders(OutputFormats& formats, const std::string& name, const std::string& content_type,
                             const std::string& header_content_type, const LayoutMaker& layout) {
  addRowFormat(formats, name, content_type, layout);
  addRowFormat(formats, name + "WithNames", header_content_type, withHeader(layout, false));
  addRowFormat(formats, name + "WithNamesAndTypes", header_content_type, withHeader(layout, true));
}
}  // namespace stoa
