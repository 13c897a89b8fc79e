// The input formats, by family. An input is a line such as `CSV 13` and then a file. Of the line's last two characters,
// the first picks a sample table, or else has the columns inferred, and the second holds Flags.
#include <algorithm>
#include "common/scheduler/chunk_queue.h"
#include "common/text/column_writer.h"
#include "engine/binder/subquery.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/formats/input/text/text_formats.h"
#include "engine/formats/output/output_formats.h"
#include "engine/import/survey.h"
#include "engine/insert/insert_plan.h"
#include "tests/fuzz/rig.h"
#include "tests/fuzz/target.h"
#include "tests/unit/storage/simulated_disk.h"

namespace stoa::fuzz {
namespace {
enum Flags : UInt8 { kDetectDialect = 1, kAlsoInPieces = 2, kSkipBadRows = 4, kBestEffortTimes = 8 };
constexpr size_t kInferred = 7;
constexpr size_t kPieceBytes = 13;

/// `format` is null for Auto.
std::string_view familyOf(const InputFormat* format) {
  if (!format) return "delimited";
  const TextFormat* text = asTextFormat(*format);
  if (!text) return format->recognises ? "columnar" : "binary";
  if (text->grammar == openValues) return "values";
  return text->hasJsonFields() || text->grammar == openJsonAsString ? "json" : "delimited";
}

struct Upload {
  std::string format;
  size_t table;
  UInt8 flags;
  std::string_view bytes;
};

InputRequest describe(Rig& rig, const Upload& upload) {
  InputRequest request{.format = upload.format,
                       .options = rig.context().formatOptions(),
                       .spool = {rig.context().catalog().temporaryDirectory()}};
  request.options.input.hints.detect = upload.flags & kDetectDialect || upload.table >= samples().size();
  request.options.input.max_bad_rows = upload.flags & kSkipBadRows ? 3 : 0;
  request.options.input.bytes_at_any_ratio = 1 << 20;
  if (upload.flags & kBestEffortTimes) request.options.text.date_time_input = TextOptions::DateTimeInput::BestEffort;
  return request;
}

/// False if there are too many rows.
bool finish(Survey& survey) {
  while (true) {
    try {
      survey.finish(1);
      return true;
    } catch (const UnansweredSubquery& work) {
      if (!std::ranges::all_of(work.pipelines, runHere)) return false;
    }
  }
}

/// The rows as text, which touches every byte that they point to. Nothing if there are too many.
std::optional<std::string> read(Rig& rig, size_t table, InputRequest&& request) {
  if (table < samples().size()) {
    const TableDefinition& definition = rig.table(table)->definition();
    request.target.columns = definition.schema();
    for (size_t column = 0; column < definition.columns.size(); ++column) {
      if (!definition.columns[column].default_expression.empty()) request.target.defaulted.push_back(column);
    }
  } else {
    Survey survey(std::move(request));
    if (!finish(survey)) return std::nullopt;
    request = survey.request();
    request.target.columns = survey.schema();
  }
  request.target.evaluate = valueEvaluator(rig.context().functionContext());
  const Schema schema = request.target.columns;
  const TextOptions options = request.options.text;
  TextBuffer text;
  const bool is_whole = drain(*makeInputSource(std::move(request)), [&](const Block& block) {
    std::vector<std::unique_ptr<ColumnWriter>> writers;
    for (const NamedType& column : schema) {
      const Vector& values = block.columns[writers.size()];
      if (values.size() != block.rows || values.type() != column.type.physical()) {
        throw Finding{fmt::format("The vector of column {} is not of its block's size and type", column.name)};
      }
      writers.push_back(makeColumnWriter(column.type, values, TextStyle::Quoted, options));
    }
    for (size_t row = 0; row < block.rows; ++row) {
      for (const auto& writer : writers) {
        writer->write(row, text);
        text.append(' ');
      }
    }
  });
  return is_whole ? std::optional<std::string>(text.view()) : std::nullopt;
}

std::optional<std::string> readAsFile(Rig& rig, const Upload& upload) {
  SimulatedDisk disk(0);
  disk.overwrite("data/file", upload.bytes);
  InputRequest request = describe(rig, upload);
  request.files = {{"file", [&disk] { return disk.open("data/file", OpenMode::Read); }}};
  return read(rig, upload.table, std::move(request));
}

std::optional<std::string> readInPieces(Rig& rig, const Upload& upload) {
  InputRequest request = describe(rig, upload);
  request.options.input.piece_bytes = 4 * kPieceBytes;
  request.chunks = std::make_shared<ChunkQueue>(SIZE_MAX);
  request.chunks->push({.file_name = "file"});
  for (size_t at = 0; at < upload.bytes.size(); at += kPieceBytes) {
    request.chunks->push({std::string(upload.bytes.substr(at, kPieceBytes))});
  }
  request.chunks->finish();
  return read(rig, upload.table, std::move(request));
}

void run(std::string_view family, Rig& rig, std::string_view input) {
  const size_t end = input.find('\n');
  if (end == std::string_view::npos || end < 3) return;
  const Upload upload{std::string(input.substr(0, end - 3)), input[end - 2] & kInferred,
                      static_cast<UInt8>(input[end - 1]), input.substr(end + 1)};
  if (familyOf(namedFormat(upload.format)) != family) return;
  const std::optional<std::string> whole = readAsFile(rig, upload);
  if (!whole || !(upload.flags & kAlsoInPieces)) return;
  // Values may call rand(), and where a bad row ends is a guess.
  if (family == "values" || upload.flags & kSkipBadRows) return void(readInPieces(rig, upload));
  try {
    if (const auto cut = readInPieces(rig, upload); cut && cut != whole) {
      throw Finding{fmt::format("Read whole, it gives\n{}\nand in pieces\n{}", *whole, *cut)};
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::MEMORY_LIMIT_EXCEEDED || error.code() == ErrorCode::TOO_LARGE_SIZE_COMPRESSED)
      return;
    throw Finding{"It can be read whole, but not in pieces: " + error.displayText()};
  }
}

/// Each sample, in every format of the family that can write it and read it back.
Seeds seeds(std::string_view family, Rig& rig) {
  Seeds all;
  const Target target{.run = std::bind_front(run, family)};
  const auto add = [&](std::string_view format, size_t table, int flags, std::string_view bytes) {
    std::string seed = fmt::format("{} {}{}\n{}", format, table, flags, bytes);
    if (!attempt(target, rig, seed)) all.push_back(std::move(seed));
  };
  for (const InputFormat& format : inputFormats()) {
    const std::string& name = format.names[0];
    if (familyOf(&format) != family) continue;
    const bool can_write = std::ranges::count(outputFormats(), name, &OutputFormat::name) > 0;
    for (size_t table = 0; table < (name == "RawBLOB" ? 1 : samples().size()); ++table) {
      const std::string bytes = rig.query(
          fmt::format("SELECT * FROM t{} SETTINGS output_format_parquet_compression_method = 'none', "
                      "output_format_arrow_compression_method = 'none', output_format_write_statistics = 0 FORMAT {}",
                      table, can_write ? name : "JSONEachRow"));
      add(name, table, table % 2 == 0 ? kAlsoInPieces : 0, bytes);
      add(name, kInferred, table % 2 == 0 ? 0 : kAlsoInPieces, bytes);
      if (family == "delimited") add(kFormatByExtension, table, kDetectDialect | kSkipBadRows, bytes);
    }
  }
  if (family == "binary") add("RowBinaryWithDefaults", 0, 0, std::string_view("\1\0\2ab", 5));
  return all;
}
}  // namespace

std::vector<Target> formatTargets() {
  std::vector<Target> targets;
  for (const std::string_view family : {"delimited", "json", "values", "binary", "columnar"}) {
    targets.push_back({std::string(family), std::bind_front(run, family), std::bind_front(seeds, family)});
  }
  return targets;
}
}  // namespace stoa::fuzz
