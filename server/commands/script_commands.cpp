// `stoa client` and `stoa local`, which run the same scripts: one through a server, the other by itself.

#include <unistd.h>
#include <cstring>
#include <utility>
#include "engine/query/random_ids.h"
#include "server/client/local_engine.h"
#include "server/commands/command.h"
#include "sql/parser.h"
#include "sql/script.h"

namespace stoa {
namespace {
/// Runs one statement, whose data follows on standard input if `reads_input`, and prints its result.
using RunStatement = std::function<void(std::string statement, bool reads_input)>;

constexpr std::string_view kNoData = " \t\r\n;";

/// Empty at the end.
std::string readInput() {
  std::string bytes(1 << 20, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stdin));
  if (std::ferror(stdin)) {
    throw Error(ErrorCode::CANNOT_READ_FROM_FILE_DESCRIPTOR, "Cannot read standard input: {}", std::strerror(errno));
  }
  return bytes;
}

void writeOutput(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && std::fflush(stdout) == 0) return;
  throw Error(ErrorCode::CANNOT_WRITE_TO_FILE_DESCRIPTOR, "Cannot write to standard output: {}", std::strerror(errno));
}

bool isInsertWithoutData(std::string_view statement) {
  try {
    const std::optional<size_t> offset = parseStatement(statement).data_offset;
    return offset && statement.find_first_not_of(kNoData, *offset) == std::string_view::npos;
  } catch (const Error&) {
    return false;  // Whoever runs it will say what is wrong.
  }
}

std::string formatOf(const Arguments& arguments) {
  return arguments.text("--format").value_or(isatty(STDOUT_FILENO) ? "PrettyCompact" : "TabSeparated");
}

std::string scriptOf(const Arguments& arguments) {
  if (const auto query = arguments.text("--query")) return *query;
  if (isatty(STDIN_FILENO)) {
    throw Error(ErrorCode::NOT_IMPLEMENTED,
                "Stoa has no interactive shell. Give --query, or a script on standard input");
  }
  std::string script;
  for (std::string piece; !(piece = readInput()).empty();) script += piece;
  return script;
}

/// Stops at the first statement that fails.
void runScript(const Arguments& arguments, const RunStatement& run) {
  const std::string text = scriptOf(arguments);
  Script script = splitScript(text);
  if (!script.rest.empty()) script.statements.push_back(script.rest);
  const bool has_data = arguments.has("--query") && !isatty(STDIN_FILENO);
  for (const std::string_view statement : script.statements) {
    const bool reads_input = has_data && isInsertWithoutData(statement);
    // Line breaks left at its end would be read as empty rows.
    const size_t size = reads_input ? statement.find_last_not_of(kNoData) + 1 : statement.size();
    run(std::string(statement.substr(0, size)), reads_input);
  }
}

int runClient(const Arguments& arguments) {
  const HttpClient client(arguments.text("--url").value_or(std::string(kDefaultUrl)));
  const UrlParameters parameters{{"default_format", formatOf(arguments)}, {"session_id", randomUuid()}};
  runScript(arguments, [&](std::string statement, bool reads_input) {
    ClientRequest request{.parameters = parameters, .body = std::move(statement), .on_output = writeOutput};
    if (reads_input) {
      request.parameters.emplace_back("query", std::exchange(request.body, {}));
      request.more_body = readInput;
    }
    client.post(request);
  });
  return 0;
}

std::optional<Chunk> readInputChunk() {
  std::string bytes = readInput();
  return bytes.empty() ? std::nullopt : std::optional(Chunk{std::move(bytes)});
}

int runLocal(const Arguments& arguments) {
  LocalEngine engine(arguments.text("--data-dir"), arguments.all("--set"));
  runScript(arguments, [&](std::string statement, bool reads_input) {
    engine.run({std::move(statement), formatOf(arguments), reads_input ? readInputChunk : nullptr, writeOutput});
  });
  return 0;
}

Option queryOption() { return {"-q,--query", "SQL", "Statements to run (default: those on standard input)"}; }

Option formatOption() {
  return {"-f,--format", "FORMAT", "Of results (default: PrettyCompact on a terminal, else TabSeparated)"};
}
}  // namespace

Command clientCommand() {
  return {
      "client",
      "Run SQL on a server.",
      {"stoa client --query 'SELECT count() FROM hits'", "stoa client --query 'INSERT INTO hits FORMAT CSV' < hits.csv",
       "stoa client --url 'http://127.0.0.1:8123/?database=logs' < script.sql"},
      {{"--url", "URL", "The server (default: " + std::string(kDefaultUrl) + ")"}, queryOption(), formatOption()},
      runClient};
}

Command localCommand() {
  return {"local",
          "Run SQL with no server.",
          {"stoa local --query 'SELECT sum(number) FROM numbers(1000)'", "stoa local --data-dir ./data < script.sql"},
          {{"--data-dir", "DIR", "A data directory that no server is using (default: a temporary one)"},
           queryOption(),
           formatOption(),
           {.names = "--set", .value_name = "KEY=VALUE", .help = "As for `stoa server`", .repeated = true}},
          runLocal};
}
}  // namespace stoa
