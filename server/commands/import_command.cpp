// `stoa import`: loads files into a table as one insert, through a server or straight into a data directory.
#include <sstream>
#include "common/text/escaping.h"
#include "engine/formats/input/input_format.h"
#include "engine/import/input_source.h"
#include "engine/query/random_ids.h"
#include "metrics/profile_events.h"
#include "server/client/local_engine.h"
#include "server/client/multipart_body.h"
#include "server/client/progress_bar.h"
#include "server/commands/command.h"
#include "sql/formatter.h"

namespace stoa {
namespace {
struct Import {
  /// As SQL spells it.
  std::string table;
  std::string format;
  /// KEY=VALUE.
  std::vector<std::string> settings;
};

/// Refuses a file of no known format now, and not after the files before it have been loaded in vain.
std::string chooseFormat(const Arguments& arguments, const ImportFiles& files) {
  if (const auto format = arguments.text("--format")) return inputFormatNamed(*format).names.front();
  for (const std::string& name : files.names()) {
    if (name == ImportFiles::kStandardInput) throw Error(ErrorCode::BAD_ARGUMENTS, "Standard input needs --format");
    inputFormatOfFile(name);
  }
  return std::string(kFormatByExtension);
}

std::string nameTable(const Arguments& arguments) {
  ast::TableName name{arguments.text("--database").value_or(""), arguments.text("--table").value_or("")};
  if (const size_t dot = name.table.find('.'); name.database.empty() && dot != std::string::npos) {
    name = {name.table.substr(0, dot), name.table.substr(dot + 1)};
  }
  return formatTableName(name);
}

Import describeImport(const Arguments& arguments, const ImportFiles& files) {
  Import import{nameTable(arguments), chooseFormat(arguments, files)};
  // Someone who loads a file expects all of it, unlike a program that sends events to a table with fewer columns.
  import.settings = {"input_format_skip_unknown_fields=0"};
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

QuerySummary importThroughServer(const std::string& url, const Import& import, ImportFiles& files) {
  const std::string query_id = randomUuid();
  UrlParameters parameters = {{"table", import.table}, {"format", import.format}, {"query_id", query_id}};
  for (const std::string& setting : import.settings) {
    const size_t equals = setting.find('=');
    parameters.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
  }
  const HttpClient client(url);
  const ProgressBar bar(files.totalBytes(), [&] { return pollServer(client, query_id, files.bytesRead()); });
  MultipartBody body(files, import.format);
  return client.post(
      {.path = "/import", .parameters = std::move(parameters), .content_type = body.contentType(), .more_body = [&] {
         return body.next();
       }});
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
                     .next_data = [&] { return files.next(true); }});
}

QuerySummary load(const Arguments& arguments, const Import& import, ImportFiles& files) {
  try {
    if (const auto directory = arguments.text("--data-dir")) return importIntoDirectory(*directory, import, files);
    return importThroughServer(arguments.text("--url").value_or(std::string(kDefaultUrl)), import, files);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::UNKNOWN_TABLE) throw;
    std::string_view message = error.message();
    if (message.ends_with('.')) message.remove_suffix(1);  // As a server's does.
    throw Error(error.code(), "{}. Create it first: inferring a table from its files is not supported", message);
  }
}

int runImport(const Arguments& arguments) {
  for (const std::string_view option : {"--order-by", "--partition-by"}) {
    if (!arguments.has(option)) continue;
    throw Error(ErrorCode::NOT_IMPLEMENTED, "{} is not supported, since import cannot create a table. Create it first",
                option);
  }
  if (arguments.has("--url") && arguments.has("--data-dir")) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "Give --url or --data-dir, not both");
  }
  ImportFiles files(arguments.all("FILE"));
  const Import import = describeImport(arguments, files);
  const auto start = std::chrono::steady_clock::now();
  const uint64_t rows = load(arguments, import, files).written_rows;
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const double megabytes = static_cast<double>(files.bytesRead()) / 1e6;
  fmt::print(stderr, "Imported {} row{} ({:.1f} MB) into {} in {:.2f} s, {:.1f} MB/s\n", rows, rows == 1 ? "" : "s",
             megabytes, import.table, seconds, megabytes / seconds);
  return 0;
}
}  // namespace

Command importCommand() {
  return {.name = "import",
          .summary = "Load files into a table, all or nothing",
          .examples = {"stoa import --table hits hits.parquet",
                       "stoa import --data-dir data --table logs 'logs/*.jsonl.gz'",
                       "stoa import --table sales --format CSV --set 'format_csv_delimiter=;' - < sales.txt"},
          .options = {{"--url", "URL", fmt::format("The server; {} by default", kDefaultUrl)},
                      {"--data-dir", "DIR", "Load into this data directory, with no server"},
                      {.names = "--table", .value_name = "NAME", .help = "TABLE or DATABASE.TABLE", .required = true},
                      {"--database", "NAME", "The table's database; --table is then taken whole, dots and all"},
                      {"--format", "FORMAT", "The format of every file; by default, each one's extension gives it"},
                      {.names = "--set", .value_name = "KEY=VALUE", .help = "A query setting", .repeated = true},
                      {"--order-by", "EXPR", "Not supported: the table must exist"},
                      {"--partition-by", "EXPR", "Not supported: the table must exist"},
                      {.names = "FILE",
                       .value_name = "FILE",
                       .help = "Files or globs, plain, gzip or zstd; - is standard input",
                       .repeated = true,
                       .required = true}},
          .run = runImport};
}
}  // namespace stoa
