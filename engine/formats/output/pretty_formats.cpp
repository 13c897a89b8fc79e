// The Pretty formats: one table for the whole result. Of a long result only the first and last rows are kept.
#include <deque>
#include "common/vectors/vector_ops.h"
#include "engine/formats/output/format_writer.h"
#include "engine/formats/output/pretty_table.h"

namespace stoa {
namespace {
class PrettyWriter final : public FormatWriter {
 public:
  PrettyWriter(Schema schema, FormatOptions options, Grid grid)
      : schema_(std::move(schema)),
        options_(std::move(options)),
        grid_(grid),
        max_tail_rows_(options_.pretty.max_rows / 2),
        max_head_rows_(options_.pretty.max_rows - max_tail_rows_) {}

  void writeRows(const Block& block, TextBuffer& /*out*/) override {
    total_rows_ += block.rows;
    const size_t head = std::min(block.rows, max_head_rows_ - head_rows_);
    if (head > 0) head_.push_back(detach(slice(block, 0, head)));
    head_rows_ += head;

    const size_t tail = std::min(block.rows - head, max_tail_rows_);
    if (tail == 0) return;
    tail_.push_back(slice(block, block.rows - tail, tail));
    tail_rows_ += tail;
    while (tail_rows_ > max_tail_rows_) dropFromTail(tail_rows_ - max_tail_rows_);
  }

  void writeSuffix(const ResultSummary& summary, TextBuffer& out) override {
    if (total_rows_ > 0) drawRows(out);
    if (!summary.totals) return;
    out.append("\nTotals:\n");
    drawTable(schema_, {concatenate({&*summary.totals, 1}), 1, 1}, grid_, options_, out);
  }

 private:
  void drawRows(TextBuffer& out) {
    head_.insert(head_.end(), tail_.begin(), tail_.end());
    if (!head_.empty()) drawTable(schema_, {concatenate(head_), head_rows_, total_rows_}, grid_, options_, out);
    if (total_rows_ >= options_.pretty.max_rows) {
      out.append(fmt::format("{}Showed {} out of {} rows.\n", grid_ == Grid::Space ? "\n" : "", head_rows_ + tail_rows_,
                             total_rows_));
    }
  }

  void dropFromTail(size_t max_rows) {
    Block& oldest = tail_.front();
    const size_t rows = std::min(max_rows, oldest.rows);
    tail_rows_ -= rows;
    if (rows == oldest.rows) {
      tail_.pop_front();
    } else {
      oldest = slice(oldest, rows, oldest.rows - rows);
    }
  }

  Schema schema_;
  FormatOptions options_;
  Grid grid_;
  size_t max_tail_rows_;
  size_t max_head_rows_;
  std::vector<Block> head_;
  std::deque<Block> tail_;
  size_t head_rows_ = 0;
  size_t tail_rows_ = 0;
  UInt64 total_rows_ = 0;
};

void addPretty(OutputFormats& formats, const std::string& name, Grid grid) {
  for (const bool escapes : {true, false}) {
    const auto make_writer = [=](const Schema& schema, FormatOptions options) {
      options.pretty.color &= escapes;
      return std::make_unique<PrettyWriter>(schema, std::move(options), grid);
    };
    for (const char* ending : {"", "MonoBlock"}) {
      formats.push_back({name + (escapes ? "" : "NoEscapes") + ending, kPlainText, make_writer});
    }
  }
}
}  // namespace

void addPrettyFormats(OutputFormats& formats) {
  addPretty(formats, "Pretty", Grid::Full);
  addPretty(formats, "PrettyCompact", Grid::Compact);
  addPretty(formats, "PrettySpace", Grid::Space);
}
}  // namespace stoa
