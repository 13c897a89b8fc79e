#include "storage/part/part_reader.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "storage/buffer_pool.h"
#include "storage/part/part_trailer.h"

namespace stoa {
namespace {
/// How much of a file's end is read to find the footer. A file no larger than this is never read again.
constexpr size_t kTailBytes = size_t{16} << 10;
/// About what a pool entry takes beyond its bytes.
constexpr size_t kEntryOverheadBytes = 512;
constexpr UInt64 kFooterKey = ~UInt64{0};
}  // namespace

struct PartReader::Footer {
  struct Column {
    UInt32 id;
    UInt32 first_bounds;  ///< In `bounds`.
    UInt32 bounds_count;
  };
  struct Chunk {
    Segment streams;
    Segment strings;
  };

  explicit Footer(const PartFile& file)
      : description(file.describe()), tail(std::min<UInt64>(file.size(), kTailBytes)) {
    tail_offset = file.size() - tail.size();
    file.read(tail_offset, tail);
    const Segment segment = findFooter();
    bytes = load(file, segment);
    if (tail_offset > 0) tail = {};

    BinaryReader in(viewOf(bytes), description);
    schema_version = in.readVarint32();
    readRowGroups(in);
    readPrimaryIndex(in);
    readColumns(in, segment.offset);
    in.expectEnd();
  }

  Segment findFooter() const {
    const BinaryReader in(viewOf(tail), description);
    PartTrailer trailer;
    if (tail.size() < sizeof trailer) in.fail("it is too short");
    std::memcpy(&trailer, tail.end() - sizeof trailer, sizeof trailer);
    const UInt64 end = tail_offset + tail.size() - sizeof trailer;
    if (trailer.magic != PartTrailer::kMagic || trailer.footer_offset > end) in.fail("it does not end as a part does");
    if (trailer.version > kPartFormatVersion) {
      throw Error(ErrorCode::UNKNOWN_FORMAT_VERSION,
                  "{} has format version {}, and this Stoa reads up to {}: upgrade it", description,
                  int{trailer.version}, kPartFormatVersion);
    }
    return {trailer.footer_offset, end - trailer.footer_offset, trailer.footer_bytes};
  }

  Buffer<char> load(const PartFile& file, const Segment& segment) const {
    if (!tail.empty() && segment.offset >= tail_offset) {
      return decodePages(viewOf(tail).substr(segment.offset - tail_offset, segment.stored_bytes), segment, description);
    }
    Buffer<char> stored(segment.stored_bytes);
    file.read(segment.offset, stored);
    return decodePages(viewOf(stored), segment, description);
  }

  void readRowGroups(BinaryReader& in) {
    const UInt64 rows = in.readVarint32();
    const UInt64 group_rows = in.readVarint();
    if (rows == 0 || group_rows == 0 || group_rows > kMaxBlockRows || rows / group_rows > in.rest().size()) {
      in.fail("its row groups are impossible");
    }
    for (UInt64 first = 0; first < rows; first += group_rows) {
      const auto count = static_cast<UInt32>(std::min(group_rows, rows - first));
      row_groups.push_back({first, count, granules, static_cast<UInt32>((count + kGranuleRows - 1) / kGranuleRows)});
      granules += row_groups.back().granules;
    }
  }

  void readPrimaryIndex(BinaryReader& in) {
    primary_index.resize(in.readCount());
    for (Vector& values : primary_index) {
      auto strings = std::make_shared<const std::string>(in.readString());
      BinaryReader streams(in.readString(), description);
      const auto decoder = ColumnDecoder::open(streams, granules + 1, strings->size());
      values = flatten(decoder->read({0, granules + 1}, {strings->data(), {strings}}));
    }
  }

  void readColumns(BinaryReader& in, UInt64 end) {
    UInt64 offset = 0;
    const auto read_segment = [&] {
      const Segment segment{offset, in.readVarint(), in.readVarint()};
      if (segment.stored_bytes > end - offset) in.fail("a segment lies outside the file");
      offset += segment.stored_bytes;
      return segment;
    };
    columns.resize(in.readCount());
    for (Column& column : columns) {
      column.id = in.readVarint32();
      for (size_t i = 0; i < row_groups.size(); ++i) chunks.append({read_segment(), read_segment()});
      column.first_bounds = static_cast<UInt32>(bounds.size());
      column.bounds_count = static_cast<UInt32>(in.readCount());
      if (column.bounds_count > 1 && column.bounds_count != granules + row_groups.size() + 1)
        in.fail("bounds are missing");
      for (size_t i = 0; i < column.bounds_count; ++i) bounds.append(in.readString().data() - bytes.data());
    }
  }

  const Chunk& chunk(size_t column, size_t row_group) const { return chunks[column * row_groups.size() + row_group]; }

  size_t memoryBytes() const {
    return tail.size() + bytes.size() + chunks.capacity() * sizeof(Chunk) + bounds.capacity() * sizeof(UInt32) +
           (2 + primary_index.size()) * kEntryOverheadBytes;
  }

  std::string description;
  Buffer<char> tail;
  UInt64 tail_offset = 0;
  Buffer<char> bytes;
  UInt32 schema_version = 0;
  UInt32 granules = 0;
  std::vector<RowGroup> row_groups;
  std::vector<Vector> primary_index;
  std::vector<Column> columns;
  Buffer<Chunk> chunks;
  Buffer<UInt32> bounds;  ///< Where in `bytes` each one lies: most are never looked at.
};

struct PartReader::Streams {
  Buffer<char> bytes;
  std::unique_ptr<ColumnDecoder> decoder;
};

PartReader::PartReader(std::shared_ptr<const PartFile> file, BufferPool& pool) : file_(std::move(file)), pool_(&pool) {
  footer_ = std::static_pointer_cast<const Footer>(pool.get({id(), kFooterKey}, [this]() -> BufferPool::Entry {
    const auto footer = std::make_shared<const Footer>(*file_);
    return {footer, footer->memoryBytes()};
  }));
}

UInt32 PartReader::schemaVersion() const { return footer_->schema_version; }
std::span<const RowGroup> PartReader::rowGroups() const { return footer_->row_groups; }
size_t PartReader::granuleCount() const { return footer_->granules; }
std::span<const Vector> PartReader::primaryIndex() const { return footer_->primary_index; }

std::optional<size_t> PartReader::findColumn(UInt32 column_id) const {
  const auto& columns = footer_->columns;
  for (size_t column = 0; column < columns.size(); ++column) {
    if (columns[column].id == column_id) return column;
  }
  return std::nullopt;
}

std::optional<ColumnBounds> PartReader::bounds(size_t column, size_t index) const {
  const Footer::Column& entry = footer_->columns[column];
  if (entry.bounds_count == 0) return std::nullopt;
  const UInt32 offset = footer_->bounds[entry.first_bounds + (entry.bounds_count == 1 ? 0 : index)];
  BinaryReader in(viewOf(footer_->bytes).substr(offset), footer_->description);
  return ColumnBounds::read(in);
}

std::optional<ColumnBounds> PartReader::granuleBounds(size_t column, size_t granule) const {
  return bounds(column, granule);
}

std::optional<ColumnBounds> PartReader::rowGroupBounds(size_t column, size_t row_group) const {
  return bounds(column, granuleCount() + row_group);
}

std::optional<ColumnBounds> PartReader::partBounds(size_t column) const {
  return bounds(column, granuleCount() + rowGroups().size());
}

std::shared_ptr<const PartReader::Streams> PartReader::streams(size_t column, size_t row_group) const {
  const Footer::Chunk& chunk = footer_->chunk(column, row_group);
  const auto load = [&]() -> BufferPool::Entry {
    auto loaded = std::make_shared<Streams>();
    loaded->bytes = footer_->load(*file_, chunk.streams);
    BinaryReader in(viewOf(loaded->bytes), footer_->description);
    loaded->decoder = ColumnDecoder::open(in, rowGroups()[row_group].rows, chunk.strings.bytes);
    in.expectEnd();
    // The decoder's own tables, such as string offsets, take about as much again.
    return {loaded, 2 * chunk.streams.bytes + kEntryOverheadBytes};
  };
  return std::static_pointer_cast<const Streams>(pool_->get({id(), chunk.streams.offset}, std::cref(load)));
}

StringBytes PartReader::stringBytes(size_t column, size_t row_group) const {
  const Segment& segment = footer_->chunk(column, row_group).strings;
  StringBytes strings{""};
  if (segment.bytes > 0) {
    const auto load = [&]() -> BufferPool::Entry {
      return {std::make_shared<const Buffer<char>>(footer_->load(*file_, segment)),
              segment.bytes + kEntryOverheadBytes};
    };
    strings.owner = {pool_->get({id(), segment.offset}, std::cref(load)), true,
                     static_cast<UInt32>(segment.bytes >> 10)};
    strings.data = static_cast<const Buffer<char>*>(strings.owner.owner.get())->data();
  }
  return strings;
}

Vector PartReader::read(size_t column, size_t row_group, const RowSubset& rows) const {
  return streams(column, row_group)->decoder->read(rows, stringBytes(column, row_group));
}

std::optional<Selection> PartReader::select(size_t column, size_t row_group, const RowSubset& rows,
                                            const ValueTest& test) const {
  return streams(column, row_group)->decoder->select(rows, stringBytes(column, row_group), test);
}

Vector PartReader::readLengths(size_t column, size_t row_group, const RowSubset& rows) const {
  return streams(column, row_group)->decoder->readLengths(rows);
}

void PartReader::readAhead(size_t column, size_t row_group, bool lengths_only) const {
  if (!footer_->tail.empty()) return;
  const auto fetch = [&](const Segment& segment) {
    if (segment.bytes > 0 && !pool_->contains({id(), segment.offset})) {
      file_->readAhead(segment.offset, segment.stored_bytes);
    }
  };
  const Footer::Chunk& chunk = footer_->chunk(column, row_group);
  fetch(chunk.streams);
  if (!lengths_only) fetch(chunk.strings);
}

Vector PartReader::readSummaries(size_t column, size_t row_group) const {
  Selection first_rows;
  for (UInt32 row = 0; row < rowGroups()[row_group].rows; row += kGranuleRows) first_rows.append(row);
  return flatten(read(column, row_group, {.end = rowGroups()[row_group].rows, .listed = first_rows}));
}

size_t PartReader::chunkBytes(size_t column, size_t row_group) const {
  const Footer::Chunk& chunk = footer_->chunk(column, row_group);
  return chunk.streams.bytes + chunk.strings.bytes;
}

size_t PartReader::columnBytes(UInt32 column_id) const {
  size_t bytes = 0;
  const std::optional<size_t> column = findColumn(column_id);
  for (size_t group = 0; column && group < rowGroups().size(); ++group) bytes += chunkBytes(*column, group);
  return bytes;
}
}  // namespace stoa
