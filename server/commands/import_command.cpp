// `stoa import`: loads files into a table as one insert, through a server or straight into a data directory.
#include <sstream>
#include "common/text/escaping.h"
#include "engine/formats/input/input_format.h"
#include "engine/import/input_source.h"
#include "engine/query/random_ids.h"
#include "metrics/profile_events.h"
#include "server/client/import_report.h"
#include "server/client/local_engine.h"
#include "server/client/multipart_body.h"
#include "server/client/progress_bar.h"
#include "server/commands/server_options.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
constexpr std::string_view kDefaultMaxBadRows = "100000";

/// An option that only stands for a setting.
struct SettingOption {
  const char* option;
  const char* value_name;
  const char* setting;
  const char* help;
};
constexpr SettingOption kSettingOptions[] = {
    {"--order-by", "EXPR", "import_order_by", "The sorting key of a new table"},
    {"--partition-by", "EXPR", "import_partition_by", "The partition key of a new table"},
    {"--types", "COLUMNS", "schema_inference_hints", "Types for a new table, such as 'zip String, fee Decimal(9, 2)'"},
    {"--compression", "METHOD", "input_format_compression", "gzip, zstd, lz4, xz, bzip2, br, deflate or none"},
    {"--encoding", "NAME", "input_format_encoding", "UTF-8, UTF-16LE, Windows-1250 or any other that iconv knows"},
    {"--separator", "CHAR", "input_format_separator", "The character between fields, or tab"},
    {"--quote", "CHAR", "input_format_quote", "The character around fields, or none"},
    {"--decimal", "CHAR", "input_format_decimal_separator", "The decimal mark: a point or a comma"},
    {"--date-order", "ORDER", "input_format_date_order", "dmy or mdy, for dates such as 03/04/2024"},
    {"--header", "ROWS", "input_format_header", "yes, no, or the number of rows; the first has the names"},
    {"--title-rows", "N", "input_format_title_rows", "The lines above the table"},
    {"--max-bad-rows", "N", "input_format_allow_errors_num", "How many rows may be skipped; 100000 by default"},
};

struct Import {
  /// As SQL spells it.
  std::string table;
  std::string format;
  /// KEY=VALUE.
  std::vector<std::string> settings;
  /// Takes the answer.
  std::function<void(std::string_view)> on_output;
};

std::string chooseFormat(const Arguments& arguments) {
  const InputFormat* format = namedFormat(arguments.text("--format").value_or(std::string(kFormatByExtension)));
  return format ? format->names.front() : std::string(kFormatByExtension);
}

std::string nameTable(const Arguments& arguments) {
  ast::TableName name{arguments.text("--database").value_or(""), arguments.text("--table").value_or("")};
  if (const size_t dot = name.table.find('.'); name.database.empty() && dot != std::string::npos) {
    name = {name.table.substr(0, dot), name.table.substr(dot + 1)};
  }
  return formatTableName(name);
}

Import describeImport(const Arguments& arguments) {
  Import import{nameTable(arguments), chooseFormat(arguments)};
  // Someone who loads a file expects all of it, unlike a program that sends events to a table with fewer columns.
  import.settings = {"input_format_skip_unknown_fields=0", "input_format_detect_dialect=1", "import_create_table=1",
                     "import_report=1"};
  if (arguments.has("--skip-bad-rows") && !arguments.has("--max-bad-rows")) {
    import.settings.push_back(fmt::format("input_format_allow_errors_num={}", kDefaultMaxBadRows));
  }
  for (const SettingOption& known : kSettingOptions) {
    if (const auto value = arguments.text(known.option)) import.settings.push_back(known.setting + ("=" + *value));
  }
  for (const std::string& setting : arguments.all("--set")) {
    if (setting.find('=') == std::string::npos) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "--set takes KEY=VALUE, not {}", quoteString(setting));
    }
    import.settings.push_back(setting);
  }
  return import;
}

ImportProgress pollServer(const HttpClient& client, const std::string& query_id, uint64_t sent_bytes) {
  std::stringstream answer;
  client.post({.body = fmt::format("SELECT read_rows, read_bytes FROM system.processes WHERE query_id = {} FORMAT TSV",
                                   quoteString(query_id)),
               .on_output = [&](std::string_view text) { answer << text; }});
  ImportProgress progress{.sent_bytes = sent_bytes};
  answer >> progress.rows >> progress.read_bytes;
  return progress;
}

QuerySummary importThroughServer(const ServerUrl& server, const Import& import, ImportFiles& files) {
  const std::string query_id = randomUuid();
  UrlParameters parameters = {
      {"table", import.table}, {"format", import.format}, {"query_id", query_id}, {"default_format", "TabSeparated"}};
  for (const std::string& setting : import.settings) {
    const size_t equals = setting.find('=');
    parameters.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
  }
  const HttpClient client(server);
  const ProgressBar bar(files.totalBytes(), [&] { return pollServer(client, query_id, files.bytesRead()); });
  MultipartBody body(files, import.format);
  return client.post({.path = "/import",
                      .parameters = std::move(parameters),
                      .content_type = body.contentType(),
                      .more_body = [&] { return body.next(); },
                      .on_output = import.on_output});
}

QuerySummary importIntoDirectory(const std::string& directory, const Import& import, ImportFiles& files) {
  LocalEngine engine(directory, import.settings);
  const ProgressBar bar(files.totalBytes(), [&] {
    const EventValues events = serverEvents();
    return ImportProgress{.rows = events[static_cast<size_t>(ProfileEvent::SelectedRows)],
                          .sent_bytes = files.bytesRead(),
                          .read_bytes = events[static_cast<size_t>(ProfileEvent::SelectedBytes)]};
  });
  return engine.run({.text = fmt::format("INSERT INTO {} FORMAT {}", import.table, import.format),
                     .next_data = [&] { return files.next(true); },
                     .on_output = import.on_output});
}

QuerySummary load(const Arguments& arguments, const Import& import, ImportFiles& files) {
  if (const auto directory = arguments.text("--data-dir")) return importIntoDirectory(*directory, import, files);
  return importThroughServer(serverOf(arguments), import, files);
}

int runImport(const Arguments& arguments) {
  if (arguments.has("--max-bad-rows") && !arguments.has("--skip-bad-rows")) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "--max-bad-rows needs --skip-bad-rows FILE, for the rows that are skipped");
  }
  if (arguments.has("--url") && arguments.has("--data-dir")) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "Give --url or --data-dir, not both");
  }
  ImportFiles files(arguments.all("FILE"));
  Import import = describeImport(arguments);
  ImportReport report(arguments.text("--skip-bad-rows"), files.names());
  import.on_output = [&](std::string_view bytes) { report.take(bytes); };
  const auto start = std::chrono::steady_clock::now();
  const uint64_t rows = load(arguments, import, files).written_rows;
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const double megabytes = static_cast<double>(files.bytesRead()) / 1e6;
  report.print();
  fmt::print(stderr, "Imported {} row{} ({:.1f} MB) into {} in {:.2f} s, {:.1f} MB/s\n", rows, rows == 1 ? "" : "s",
             megabytes, import.table, seconds, megabytes / seconds);
  return 0;
}

std::vector<Option> importOptions() {
  std::vector<Option> options = {
      {"--data-dir", "DIR", "Load into this data directory, with no server"},
      {.names = "--table",
       .value_name = "NAME",
       .help = "TABLE or DATABASE.TABLE; created if missing",
       .required = true},
      {"--database", "NAME", "The table's database; --table is then taken whole, dots and all"},
      {"--format", "FORMAT", "The format of every file; like all below, found out by default"}};
  for (const SettingOption& known : kSettingOptions) options.push_back({known.option, known.value_name, known.help});
  options.push_back({"--skip-bad-rows", "FILE", "Go on past bad rows, and write them here with their reasons"});
  options.push_back({.names = "--set", .value_name = "KEY=VALUE", .help = "A query setting", .repeated = true});
  options.push_back({.names = "FILE",
                     .value_name = "FILE",
                     .help = "Files or globs, plain or compressed; - is standard input",
                     .repeated = true,
                     .required = true});
  return options;
}
}  // namespace

Command importCommand() {
  return {.name = "import",
          .summary = "Load files into a new or existing table, all or nothing",
          .examples = {"stoa import --table sales export.csv",
                       "stoa import --data-dir data --table logs --order-by time 'logs/**/*.jsonl.gz'",
                       "stoa import --table visits --date-order dmy --skip-bad-rows bad.tsv - < visits.txt"},
          .options = withServerOptions(importOptions()),
          .run = runImport};
}
}  // namespace stoa
