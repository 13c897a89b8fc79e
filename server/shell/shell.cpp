#include "server/shell/shell.h"
#include "common/error.h"
#include "engine/formats/output/cell_text.h"
#include "server/client/sql_session.h"
#include "server/shell/completion.h"
#include "server/shell/line_editor.h"
#include "server/shell/screen.h"
#include "server/shell/typed_statements.h"
#include "server/shell/watched_statement.h"
#include "sql/lexer.h"

namespace stoa {
namespace {
constexpr std::string_view kHelp = R"(End a statement with ; or, for a value on each line, with \G.
The rows after INSERT ... FORMAT x end at an empty line.

  Tab             completes a keyword, table, column, function or setting
  Up, Ctrl-R      recall and search earlier statements
  Ctrl-C          cancels the query, or drops what has been typed
  Ctrl-D, exit    leaves

Try SHOW TABLES; or DESCRIBE system.parts; or SELECT * FROM file('data.csv') LIMIT 5;
)";

/// Whether `line` is one of `words`, with or without a backslash before it or a semicolon after it.
bool isCommand(std::string_view line, std::initializer_list<std::string_view> words) {
  Token word = nextToken(line, 0);
  if (word.is("\\")) word = nextToken(line, word.end());
  Token after = nextToken(line, word.end());
  if (after.is(";")) after = nextToken(line, after.end());
  return word.isAnyOf(words) && after.kind == Token::Kind::End;
}

class Shell {
 public:
  Shell(SqlSession& session, std::string default_format)
      : session_(session),
        default_format_(std::move(default_format)),
        editor_(screen_.terminal(),
                [this](std::string_view line, size_t cursor) {
                  return complete(session_, database_, unfinished_ + std::string(line), unfinished_.size() + cursor);
                }),
        database_(session.ask("SELECT currentDatabase()").at(0).at(0)) {}

  void run() {
    screen_.say("Stoa. End a statement with a semicolon. Type help for more, or exit to leave.\n");
    while (true) {
      const LineEditor::Input input = editor_.read(prompt());
      if (input.kind == LineEditor::Input::Kind::End) return;
      if (input.kind == LineEditor::Input::Kind::Interrupt) {
        unfinished_.clear();
      } else if (unfinished_.empty() && isCommand(input.line, {"exit", "quit", "q"})) {
        return;
      } else if (unfinished_.empty() && isCommand(input.line, {"help", "h", "?"})) {
        screen_.say(kHelp);
      } else {
        takeLine(input.line);
      }
    }
  }

 private:
  std::string prompt() const {
    const std::string name = visibleName(database_, false);
    return unfinished_.empty() ? name + "> " : fmt::format("{:>{}}> ", '-', name.size());
  }

  void takeLine(const std::string& line) {
    const std::string text = unfinished_ + line + '\n';
    const TypedStatements typed = splitTyped(text);
    unfinished_ = typed.rest;
    if (typed.complete.empty()) return;
    editor_.remember(text.substr(0, text.size() - typed.rest.size()));
    for (const TypedStatement& statement : typed.complete) {
      if (runStatement(statement)) continue;
      unfinished_.clear();
      return;
    }
  }

  /// Returns whether what was typed after it should still run.
  bool runStatement(const TypedStatement& statement) {
    const std::string text(statement.text);
    if (!runWatched(session_, screen_, text, statement.is_vertical ? "Vertical" : default_format_)) return false;
    if (const Token first = nextToken(text, 0); first.is("USE")) database_ = nameOf(nextToken(text, first.end()));
    return true;
  }

  SqlSession& session_;
  const std::string default_format_;
  Screen screen_;
  LineEditor editor_;
  std::string database_;
  /// The lines of a statement that has not ended.
  std::string unfinished_;
};
}  // namespace

void runShell(SqlSession& session, const std::string& default_format) { Shell(session, default_format).run(); }

void guardTerminal(SqlSession& session) {
  try {
    session.run({.text = "SET output_format_pretty_pass_escapes = 0"});
  } catch (const Error& error) {
    using enum ErrorCode;
    const ErrorCode code = error.code();
    if (code != READONLY && code != SETTING_CONSTRAINT_VIOLATION && code != UNKNOWN_SETTING) throw;
    fmt::print(stderr, "Warning: escape sequences in values will reach the terminal: {}\n", error.message());
  }
}
}  // namespace stoa
