// A part file is each column's row groups in turn, as two segments each (streams, string bytes), then the footer:
//
//   schema version, rows, rows per row group, the count of key expressions and each one's encoded index,
//   the count of columns, and for each: its id, its segments' sizes, and unless it is nested, its bounds
//   (for each granule, then each row group, then the part; a part of one granule has just the first).
//
// A summary is a column of strings without bounds, empty but for the first row of each granule.
#include "storage/part/part_writer.h"
#include <algorithm>
#include <deque>
#include "common/scheduler/task_group.h"
#include "common/simd/extremes.h"
#include "common/vectors/vector_ops.h"
#include "storage/encodings/column_encoder.h"
#include "storage/encodings/string_dictionary.h"
#include "storage/part/part_reader.h"
#include "storage/part/part_trailer.h"

namespace stoa {
namespace {
constexpr size_t kMaxRowGroupBytes = size_t{128} << 20;

/// Whole granules, unless the rows are so wide that one would be too large.
size_t rowGroupRows(const PartContent& content) {
  const size_t row_bytes = 1 + content.bytes / content.rows.size();
  const size_t most = std::clamp<size_t>(kMaxRowGroupBytes / row_bytes, 1, kMaxBlockRows);
  return most < kGranuleRows ? most : most - most % kGranuleRows;
}

/// The least and the greatest of some rows of a sorted dictionary.
Vector extremesOf(const Vector& sorted) {
  const Extremes codes = findExtremes(PhysicalType::UInt32, sorted.codes(), sorted.size());
  const UInt32 entries[] = {static_cast<UInt32>(codes.min), static_cast<UInt32>(codes.max)};
  return gather(sorted.values(), entries);
}

class PartWriter {
 public:
  PartWriter(const PartContent& content, const std::function<void(std::string_view)>& write) : pages_(write) {
    const size_t group_rows = rowGroupRows(content);
    for (size_t at = 0; at < content.rows.size(); at += group_rows) {
      row_groups_.push_back(content.rows.subspan(at, std::min(group_rows, content.rows.size() - at)));
    }
    footer_.writeVarint(content.schema_version);
    footer_.writeVarint(content.rows.size());
    footer_.writeVarint(group_rows);
  }

  void addPrimaryIndex(std::span<const Vector> key) {
    Selection marks;
    for (const Rows rows : row_groups_) {
      for (size_t at = 0; at < rows.size(); at += kGranuleRows) marks.append(rows[at]);
    }
    marks.append(row_groups_.back().back());
    footer_.writeVarint(key.size());
    for (const Vector& values : key) {
      const EncodedColumn encoded = encodeColumn(gather(values, marks));
      footer_.writeString(viewOf(encoded.string_bytes));
      footer_.writeString(encoded.streams.view());
    }
  }

  void addColumns(const PartContent& content) {
    footer_.writeVarint(content.summaries.size() + content.column_ids.size());
    for (const PartContent::Summary& summary : content.summaries) {
      footer_.writeVarint(summary.id);
      addSummary(summary.open());
    }
    for (size_t column = 0; column < content.column_ids.size(); ++column) {
      footer_.writeVarint(content.column_ids[column]);
      addColumn(content.column(column));
    }
  }

  void finish() {
    const Segment footer = pages_.add(footer_.view());
    const PartTrailer trailer{footer.offset, footer.bytes};
    pages_.finish({reinterpret_cast<const char*>(&trailer), sizeof trailer});
  }

 private:
  void addColumn(const Vector& column) {
    std::vector<ColumnBounds> bounds;
    std::vector<ColumnBounds> group_bounds;
    for (const Rows rows : row_groups_) {
      checkCancelled();
      const Vector values = flatten(gather(column, rows));
      Vector dictionary = values.type() == PhysicalType::String ? buildDictionary(values) : Vector();
      const bool sorts = dictionary && isWorthCodes(dictionary);
      if (sorts) dictionary = sortDictionary(dictionary);
      addChunk(encodeColumn(values, dictionary));
      if (isNested(values.type())) continue;
      ColumnBounds& of_group = group_bounds.emplace_back();
      for (size_t at = 0; at < rows.size(); at += kGranuleRows) {
        const size_t count = std::min(kGranuleRows, rows.size() - at);
        const Vector bounded =
            sorts && !values.nulls() ? extremesOf(dictionary.slice(at, count)) : values.slice(at, count);
        of_group.include(bounds.emplace_back(computeBounds(bounded)));
      }
    }
    if (bounds.size() > 1) {
      ColumnBounds of_part;
      for (const ColumnBounds& of_group : group_bounds) of_part.include(bounds.emplace_back(of_group));
      bounds.push_back(of_part);
    }
    addBounds(bounds);
  }

  void addSummary(const PartContent::Summarize& summarize) {
    for (const Rows rows : row_groups_) {
      checkCancelled();
      const auto summaries = std::make_shared<std::deque<std::string>>();
      Buffer<std::string_view> views(rows.size(), "");
      for (size_t at = 0; at < rows.size(); at += kGranuleRows) {
        views[at] = summaries->emplace_back(summarize(rows.subspan(at, std::min(kGranuleRows, rows.size() - at))));
      }
      addChunk(encodeColumn(Vector::strings(std::move(views), {summaries})));
    }
    addBounds({});
  }

  void addChunk(const EncodedColumn& encoded) {
    addSegment(encoded.streams.view());
    addSegment(viewOf(encoded.string_bytes), encoded.string_lengths);
  }

  void addSegment(std::string_view bytes, std::span<const UInt32> string_lengths = {}) {
    const Segment segment = pages_.add(bytes, string_lengths);
    footer_.writeVarint(segment.stored_bytes);
    footer_.writeVarint(segment.bytes);
  }

  void addBounds(std::span<const ColumnBounds> bounds) {
    footer_.writeVarint(bounds.size());
    for (const ColumnBounds& one : bounds) {
      BinaryWriter entry;
      one.write(entry);
      footer_.writeString(entry.view());
    }
  }

  std::vector<Rows> row_groups_;
  PageWriter pages_;
  BinaryWriter footer_;
};
}  // namespace

void writePart(const PartContent& content, const std::function<void(std::string_view)>& write) {
  STOA_CHECK(!content.rows.empty());
  PartWriter writer(content, write);
  writer.addPrimaryIndex(content.key);
  writer.addColumns(content);
  writer.finish();
}
}  // namespace stoa
