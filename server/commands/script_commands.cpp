// `stoa client` and `stoa local`, which run the same scripts and shell: one through a server, the other by itself.

#include <unistd.h>
#include <cstring>
#include "common/error.h"
#include "server/client/sql_session.h"
#include "server/commands/server_options.h"
#include "server/shell/screen.h"
#include "server/shell/shell.h"
#include "sql/parser.h"
#include "sql/script.h"

namespace stoa {
namespace {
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
  std::string script;
  for (std::string piece; !(piece = readInput()).empty();) script += piece;
  return script;
}

/// Stops at the first statement that fails.
void runScript(const Arguments& arguments, SqlSession& session) {
  const std::string text = scriptOf(arguments);
  Script script = splitScript(text);
  if (!script.rest.empty()) script.statements.push_back(script.rest);
  const bool has_data = arguments.has("--query") && !isatty(STDIN_FILENO);
  for (const std::string_view statement : script.statements) {
    const bool reads_input = has_data && isInsertWithoutData(statement);
    // Line breaks left at its end would be read as empty rows.
    const size_t size = reads_input ? statement.find_last_not_of(kNoData) + 1 : statement.size();
    session.run({.text = std::string(statement.substr(0, size)),
                 .default_format = formatOf(arguments),
                 .more_data = reads_input ? readInput : nullptr,
                 .on_output = writeOutput});
  }
}

int runIn(SqlSession& session, const Arguments& arguments) {
  if (isatty(STDOUT_FILENO)) guardTerminal(session);
  if (!arguments.has("--query") && isatty(STDIN_FILENO)) {
    runShell(session, formatOf(arguments));
  } else {
    runScript(arguments, session);
  }
  return 0;
}

int runClient(const Arguments& arguments) { return runIn(*openServerSession(serverOf(arguments)), arguments); }

int runLocal(const Arguments& arguments) {
  return runIn(*openLocalSession(arguments.text("--data-dir"), arguments.all("--set")), arguments);
}

Option queryOption() {
  return {"-q,--query", "SQL", "Statements to run (default: those on standard input, or a shell on a terminal)"};
}

Option formatOption() {
  return {"-f,--format", "FORMAT", "Of results (default: PrettyCompact on a terminal, else TabSeparated)"};
}
}  // namespace

Command clientCommand() {
  return {"client",
          "Run SQL on a server: in a shell, or from a script.",
          {"stoa client  # a shell", "stoa client --query 'SELECT count() FROM hits'",
           "stoa client --query 'INSERT INTO hits FORMAT CSV' < hits.csv",
           "stoa client --url 'http://127.0.0.1:8123/?database=logs' < script.sql",
           "stoa client --url https://db.example:8443 --user ada --ask-password"},
          withServerOptions({queryOption(), formatOption()}),
          runClient};
}

Command localCommand() {
  return {"local",
          "Run SQL with no server: in a shell, or from a script.",
          {"stoa local  # a shell", "stoa local --query \"SELECT * FROM file('sales.csv') LIMIT 5\"",
           "stoa local --data-dir ./data < script.sql"},
          {{"--data-dir", "DIR", "A data directory that no server is using (default: a temporary one)"},
           queryOption(),
           formatOption(),
           {.names = "--set", .value_name = "KEY=VALUE", .help = "As for `stoa server`", .repeated = true}},
          runLocal};
}
}  // namespace stoa
