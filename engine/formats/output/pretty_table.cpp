// Each value is turned into text twice, to measure the columns and to fill them, so that no copy of it is kept.
#include "engine/formats/output/pretty_table.h"

#include "common/scheduler/task_group.h"
#include "common/text/utf8.h"
#include "engine/formats/output/cell_text.h"
#include "engine/formats/output/format_writer.h"

namespace stoa {
namespace {
constexpr size_t kMinRowsForFooter = 50;
constexpr size_t kMaxRowsForVertical = 10;
constexpr size_t kMinColumnsForVertical = 5;
constexpr size_t kMinWidthForVertical = 250;
constexpr size_t kCellMargins = 3;  // A space on each side, and a bar.

/// One line of the grid.
struct Rule {
  std::string_view left;
  std::string_view fill;
  std::string_view crossing;
  std::string_view right;
};
constexpr Rule kTop{"┌", "─", "┬", "┐"};
constexpr Rule kBetweenRows{"├", "─", "┼", "┤"};
constexpr Rule kBottom{"└", "─", "┴", "┘"};
constexpr Rule kAboveHeader{"┏", "━", "┳", "┓"};
constexpr Rule kNames{"┃", " ", "┃", "┃"};
constexpr Rule kBelowHeader{"┡", "━", "╇", "┩"};
constexpr Rule kAboveFooter{"┢", "━", "╈", "┪"};
constexpr Rule kBelowFooter{"┗", "━", "┻", "┛"};

struct Column {
  DataType type;
  std::string name;
  std::unique_ptr<ColumnWriter> writer;
  size_t start = 0;  ///< The screen column of its text, on which the width of tabs depends.
  size_t width = 0;
};

/// The lines of one value.
struct Cell {
  std::vector<std::string> lines;
  bool ends_with_break = false;
};

class Table {
 public:
  Table(const Schema& schema, const ShownRows& rows, Grid grid, const FormatOptions& options, TextBuffer& out)
      : rows_(rows), grid_(grid), options_(options.pretty), highlight_{options.pretty.color}, out_(out) {
    if (options_.row_numbers) number_width_ = std::to_string(rows.total_rows).size() + 2;
    if (rows.total_rows == 1 && schema.size() == 1) options_.max_value_width = SIZE_MAX;
    size_t start = number_width_ + (grid == Grid::Space ? 1 : 2);
    for (size_t index = 0; index < schema.size(); ++index) {
      const auto& [name, type] = schema[index];
      columns_.push_back({type, visibleName(name, options_.pass_escapes),
                          makeColumnWriter(type, rows.block.columns[index], TextStyle::Plain, options.text), start});
      measure(columns_.back());
      start += columns_.back().width + kCellMargins;
    }
  }

  bool isTooWide() const {
    return rows_.total_rows <= kMaxRowsForVertical && columns_.size() >= kMinColumnsForVertical &&
           textWidth() >= kMinWidthForVertical;
  }

  void draw() {
    drawHeader();
    const UInt64 hidden = rows_.total_rows - rows_.block.rows;
    for (size_t row = 0; row < rows_.block.rows; ++row) {
      checkCancelled();
      if (row > 0 && grid_ == Grid::Full) drawRule(kBetweenRows);
      if (row == rows_.head_rows && hidden > 0) drawGap();
      drawRow(row, row + 1 + (row >= rows_.head_rows ? hidden : 0));
    }
    drawFooter();
  }

 private:
  size_t textWidth() const {
    size_t width = 0;
    for (const Column& column : columns_) width += column.width;
    return width;
  }

  Cell cellAt(const Column& column, size_t row) {
    value_.clear();
    column.writer->write(row, value_);
    const std::string text = visibleValue(value_.view(), options_.pass_escapes);
    Cell cell{.ends_with_break = text.ends_with('\n')};
    size_t start = 0;
    do {
      const size_t end = std::min(text.find('\n', start), text.size());
      cell.lines.push_back(text.substr(start, end - start));
      start = end + 1;
    } while (start < text.size());
    return cell;
  }

  void measure(Column& column) {
    const size_t limit = std::min(options_.max_value_width, options_.max_column_pad_width);
    column.width = displayWidth(column.name);
    for (size_t row = 0; row < rows_.block.rows; ++row) {
      checkCancelled();
      for (const std::string& line : cellAt(column, row).lines) {
        column.width = std::max(column.width, std::min(displayWidth(line, column.start), limit));
      }
    }
  }

  /// `text`, which shows `width` columns, filled up to the column's width.
  void drawAligned(const Column& column, std::string_view text, size_t width, std::string_view fill) {
    const size_t padding = column.width - std::min(width, column.width);
    if (alignsRight(column.type)) out_.repeat(fill, padding);
    out_.append(text);
    if (!alignsRight(column.type)) out_.repeat(fill, padding);
  }
  void drawName(const Column& column, std::string_view fill) {
    drawAligned(column, highlight_.bold(column.name), displayWidth(column.name), fill);
  }

  void drawRule(const Rule& rule, bool with_names = false) {
    out_.repeat(" ", number_width_);
    for (const Column& column : columns_) {
      out_.append(&column == columns_.data() ? rule.left : rule.crossing);
      out_.append(rule.fill);
      with_names ? drawName(column, rule.fill) : out_.repeat(rule.fill, column.width);
      out_.append(rule.fill);
    }
    out_.append(rule.right);
    out_.append('\n');
  }

  void drawBareNames() {
    out_.repeat(" ", number_width_);
    for (const Column& column : columns_) {
      out_.append(&column == columns_.data() ? " " : "   ");
      drawName(column, " ");
    }
    out_.append("\n\n");
  }

  void drawHeader() {
    if (grid_ == Grid::Space) return drawBareNames();
    if (grid_ == Grid::Compact) return drawRule(kTop, true);
    drawRule(kAboveHeader);
    drawRule(kNames, true);
    drawRule(kBelowHeader);
  }

  void drawFooter() {
    const bool with_names = rows_.total_rows >= kMinRowsForFooter;
    if (grid_ == Grid::Space) {
      if (!with_names) return;
      out_.append('\n');
      return drawBareNames();
    }
    if (grid_ == Grid::Compact || !with_names) return drawRule(kBottom, with_names);
    drawRule(kAboveFooter);
    drawRule(kNames, true);
    drawRule(kBelowFooter);
  }

  /// Stands for the rows that are left out.
  void drawGap() {
    out_.repeat(" ", number_width_);
    const size_t width = textWidth() + columns_.size() * kCellMargins + 1 - (grid_ == Grid::Space ? 3 : 0);
    for (size_t at = 0; at < width; ++at) out_.append(at % 2 == 0 ? "─" : " ");
    out_.append('\n');
    if (grid_ == Grid::Full) drawRule(kBetweenRows);
  }

  void drawRow(size_t row, UInt64 number) {
    std::vector<Cell> cells;
    size_t height = 1;
    for (const Column& column : columns_) {
      cells.push_back(cellAt(column, row));
      height = std::max(height, cells.back().lines.size());
    }
    const std::string tip = largeNumberTip(columns_.back().type, rows_.block.columns.back(), row);
    for (size_t line = 0; line < height; ++line) {
      const std::string label = line == 0 && options_.row_numbers ? fmt::format("{}. ", number) : "";
      out_.repeat(" ", number_width_ - label.size());
      out_.append(highlight_.grey(label));
      for (size_t index = 0; index < cells.size(); ++index) {
        out_.append(grid_ != Grid::Space ? "│" : index > 0 ? " " : "");
        drawCellLine(columns_[index], cells[index], line);
      }
      if (grid_ != Grid::Space) out_.append("│");
      out_.append(highlight_.grey(tip));
      out_.append('\n');
    }
  }

  /// The margins show where a value goes on in the next line, and where it was cut short.
  void drawCellLine(const Column& column, const Cell& cell, size_t line) {
    if (line >= cell.lines.size()) return out_.repeat(" ", column.width + 2);
    const std::string_view text = prefixOfWidth(cell.lines[line], options_.max_value_width);
    out_.append(line > 0 ? highlight_.grey("↳") : " ");
    drawAligned(column, highlight_.value(column.type, text), displayWidth(text, column.start), " ");
    if (text.size() < cell.lines[line].size()) return out_.append("⋯");
    out_.append(line + 1 < cell.lines.size() || cell.ends_with_break ? highlight_.grey("↴") : " ");
  }

  const ShownRows& rows_;
  Grid grid_;
  PrettyOptions options_;
  Highlighter highlight_;
  TextBuffer& out_;
  TextBuffer value_;
  size_t number_width_ = 0;
  std::vector<Column> columns_;
};
}  // namespace

void drawTable(const Schema& schema, const ShownRows& rows, Grid grid, const FormatOptions& options, TextBuffer& out) {
  Table table(schema, rows, grid, options, out);
  table.isTooWide() ? makeVerticalWriter(schema, options)->writeRows(rows.block, out) : table.draw();
}
}  // namespace stoa
