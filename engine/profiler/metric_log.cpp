// The file is a sequence of checksummed frames: the columns' names, so that columns may come and go, then the rows.
#include "engine/profiler/metric_log.h"
#include <algorithm>
#include "common/error.h"
#include "common/io/binary.h"
#include "common/io/checksum.h"
#include "common/io/file_system.h"
#include "metrics/gauges.h"

namespace stoa {
namespace {
using Row = MetricLog::Row;
constexpr Int64 kMinute = 60;
constexpr Int64 kHour = 60 * kMinute;
constexpr Int64 kDay = 24 * kHour;
constexpr Int64 kThinEvery = 10 * kMinute;

/// Joins rows into one a second for the last hour, one a minute for the last day, and else one a quarter of an hour.
std::vector<Row> thin(std::vector<Row> rows, Int64 now) {
  std::vector<Row> kept;
  for (Row& row : rows) {
    const Int64 age = now - row.time;
    if (age > 30 * kDay) continue;
    const Int64 step = age <= kHour ? 1 : age <= kDay ? kMinute : 15 * kMinute;
    if (!kept.empty() && kept.back().time / step == row.time / step) {
      for (size_t event = 0; event < kProfileEventCount; ++event) row.values[event] += kept.back().values[event];
      kept.pop_back();
    }
    kept.push_back(std::move(row));
  }
  return kept;
}

std::string frameOf(const BinaryWriter& content) {
  BinaryWriter frame;
  frame.writeString(content.view());
  frame.writeFixed(checksum(content.view()));
  return std::move(frame).finish();
}

BinaryReader readFrame(BinaryReader& file) {
  const std::string_view content = file.readString();
  if (file.readFixed<UInt64>() != checksum(content)) file.fail("a checksum is wrong");
  return {content, "the metric log"};
}

std::string frameOf(const Row& row) {
  BinaryWriter content;
  content.writeFixed(row.time);
  for (const Int64 value : row.values) content.writeSignedVarint(value);
  return frameOf(content);
}

void readRows(BinaryReader file, std::vector<Row>& rows) {
  const std::vector<std::string>& names = MetricLog::columnNames();
  std::vector<size_t> positions;
  for (BinaryReader header = readFrame(file); !header.atEnd();) {
    positions.push_back(std::find(names.begin(), names.end(), header.readString()) - names.begin());
  }
  while (!file.atEnd()) {
    BinaryReader content = readFrame(file);
    Row row{content.readFixed<UInt32>(), std::vector<Int64>(names.size())};
    for (const size_t position : positions) {
      const Int64 value = content.readSignedVarint();
      if (position < names.size()) row.values[position] = value;
    }
    rows.push_back(std::move(row));
  }
}
}  // namespace

const std::vector<std::string>& MetricLog::columnNames() {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const auto& event : describeProfileEvents()) names.push_back("ProfileEvent_" + std::string(event.name));
    for (const auto& gauge : describeGauges()) names.push_back("CurrentMetric_" + std::string(gauge.name));
    return names;
  }();
  return kNames;
}

MetricLog::MetricLog(FileSystem& files, std::string path) : files_(files), path_(std::move(path)) {}

MetricLog::~MetricLog() = default;

void MetricLog::collect(UInt32 now) {
  const LockGuard lock(mutex_);
  load();
  const EventValues events = serverEvents();
  Row& row = rows_.emplace_back(Row{now, {}});
  for (size_t event = 0; event < events.size(); ++event)
    row.values.push_back(static_cast<Int64>(events[event] - counted_[event]));
  for (size_t gauge = 0; gauge < describeGauges().size(); ++gauge)
    row.values.push_back(gaugeValue(static_cast<Gauge>(gauge)));
  counted_ = events;

  std::unique_ptr<File> file = std::move(file_);  // Nothing may follow a write that failed halfway.
  if (std::abs(Int64{now} - thinned_at_) >= kThinEvery) {
    thinned_at_ = now;
    rows_ = thin(std::move(rows_), now);
    rewrite();
  } else if (file) {
    file->write(file->size(), frameOf(row));
    file_ = std::move(file);
  }
}

std::vector<Row> MetricLog::rows() {
  const LockGuard lock(mutex_);
  load();
  return rows_;
}

void MetricLog::load() {
  if (loaded_) return;
  const std::string bytes = files_.exists(path_) ? files_.open(path_, OpenMode::Read)->readAll() : "";
  loaded_ = true;
  try {
    if (!bytes.empty()) readRows({bytes, path_}, rows_);
  } catch (const Error&) {
    // A crash may have torn the tail. The rows before it are good.
  }
}

void MetricLog::rewrite() {
  BinaryWriter header;
  for (const std::string& name : columnNames()) header.writeString(name);
  std::string bytes = frameOf(header);
  for (const Row& row : rows_) bytes += frameOf(row);
  const std::string draft = path_ + ".new";
  std::unique_ptr<File> file = files_.open(draft, OpenMode::Create);
  file->write(0, bytes);
  if (rows_.size() > 1) file->sync();  // Or a power cut could take the old history along with the new.
  files_.rename(draft, path_);
  file_ = std::move(file);
}
}  // namespace stoa
