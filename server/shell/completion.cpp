#include "server/shell/completion.h"

#include <set>
#include <utility>
#include "common/error.h"
#include "engine/formats/output/cell_text.h"
#include "server/client/sql_session.h"
#include "server/shell/typed_statements.h"
#include "sql/formatter.h"
#include "sql/lexer.h"

namespace stoa {
namespace {
/// The word that the cursor ends, and what stands around it.
struct Place {
  /// May be empty, or begin with a backquote.
  std::string_view word;
  Token previous;
  /// The name before a dot that stands before the word.
  std::string qualifier;
  /// Every other name in the text, quoted and listed: some may be tables.
  std::string names = "''";
};

Place placeAt(std::string_view text, size_t cursor) {
  Place place;
  Token before_previous;
  const std::string_view head = text.substr(0, cursor);
  for (Token token = nextToken(head, 0); token.kind != Token::Kind::End; token = nextToken(head, token.end())) {
    if (token.end() == cursor && token.kind != Token::Kind::Sign) {
      place.word = token.text;
    } else {
      before_previous = std::exchange(place.previous, token);
    }
  }
  if (place.previous.is(".")) place.qualifier = nameOf(before_previous);
  for (Token token = nextToken(text, 0); token.kind != Token::Kind::End; token = nextToken(text, token.end())) {
    if (token.isName() && token.end() != cursor) place.names += ", " + quoteString(nameOf(token));
  }
  return place;
}

/// A query that lists names.
struct Source {
  enum class Spelling : UInt8 { Identifier, Bare, Keyword };
  std::string sql;
  Spelling spelling = Spelling::Identifier;
};

/// Those of the tables that the statement names. Before it names one, those of the current database.
Source columnsFor(const Place& place, const std::string& database) {
  const std::string named = fmt::format("table IN ({0}) AND database IN ({0}, {1})", place.names, database);
  return {
      fmt::format("SELECT DISTINCT name FROM system.columns WHERE {0} OR "
                  "(database = {1} AND (SELECT count() FROM system.tables WHERE {0}) = 0)",
                  named, database)};
}

Source tablesOf(const std::string& database) { return {"SELECT name FROM system.tables WHERE database = " + database}; }

std::vector<Source> sourcesFor(SqlSession& session, const Place& place, const std::string& database) {
  using enum Source::Spelling;
  const Source databases{"SELECT name FROM system.databases"};
  if (place.previous.is(".")) {
    const std::string qualifier = quoteString(place.qualifier);
    const bool is_database = !session.ask(databases.sql + " WHERE name = " + qualifier).empty();
    return {is_database ? tablesOf(qualifier) : columnsFor(place, database)};
  }
  if (place.previous.isAnyOf({"USE", "DATABASE"})) return {databases};
  if (place.previous.isAnyOf({"SET", "SETTINGS"})) return {{"SELECT name FROM system.settings", Bare}};
  if (place.previous.is("FORMAT")) return {{"SELECT name FROM system.formats", Bare}};
  if (place.previous.isAnyOf({"FROM", "JOIN", "INTO", "TABLE", "DESCRIBE"})) {
    return {tablesOf(database), databases, {"SELECT name FROM system.table_functions", Bare}};
  }
  if (place.word.empty()) return {};
  const Source keywords{"SELECT keyword FROM system.keywords", Keyword};
  if (place.previous.kind == Token::Kind::End || place.previous.is(";")) return {keywords};
  return {columnsFor(place, database), tablesOf(database), keywords, {"SELECT name FROM system.functions", Bare}};
}

std::string spell(const std::string& name, Source::Spelling spelling, std::string_view word) {
  if (spelling == Source::Spelling::Identifier) {
    return word.starts_with('`') ? quoteIdentifier(name) : quoteIdentifierIfNeeded(name);
  }
  return spelling == Source::Spelling::Keyword && word == toLowerAscii(word) ? toLowerAscii(name) : name;
}

/// Those that begin with `word` in any case. The many built-in names must match its case too, unless nothing does.
std::vector<std::string> choicesFor(std::string_view word, SqlSession& session, const std::vector<Source>& sources) {
  std::set<std::string> exact;
  std::set<std::string> loose;
  for (const Source& source : sources) {
    for (const std::vector<std::string>& row : session.ask(source.sql)) {
      const std::string choice = spell(row.at(0), source.spelling, word);
      if (visibleName(choice, false) != choice) continue;
      const std::string_view start = std::string_view(word.starts_with('`') ? choice : row[0]).substr(0, word.size());
      const bool is_named_by_user = source.spelling == Source::Spelling::Identifier;
      if (!equalsIgnoringCase(start, word)) continue;
      (start == word || is_named_by_user || choice.starts_with(word) ? exact : loose).insert(choice);
    }
  }
  const std::set<std::string>& best = exact.empty() ? loose : exact;
  return {best.begin(), best.end()};
}
}  // namespace

Completions complete(SqlSession& session, const std::string& database, std::string_view text, size_t cursor) {
  const Place place = placeAt(text, cursor);
  try {
    return {place.word.size(), choicesFor(place.word, session, sourcesFor(session, place, quoteString(database)))};
  } catch (const Error&) {
    return {};
  }
}
}  // namespace stoa
