#include "sql/script.h"
#include "sql/lexer.h"
#include "sql/parser.h"
#include "tests/unit/catch.h"

namespace stoa {
using Views = std::vector<std::string_view>;

TEST_CASE("a script is cut only at semicolons outside quotes and comments") {
  const Script script = splitScript("SELECT ';', `;` /* ; */;; -- ;\nINSERT INTO format VALUES ('a;'); SELECT 'open;");
  CHECK(script.statements == Views{"SELECT ';', `;` /* ; */", "INSERT INTO format VALUES ('a;')"});
  CHECK(script.rest == "SELECT 'open;");
  CHECK(splitScript("SELECT 1; -- done").rest.empty());
}

TEST_CASE("an insert's rows run to an empty line, whatever they hold") {
  const Script script = splitScript("INSERT INTO t FORMAT CSV\nit's;1\n\nINSERT INTO t FORMAT TSV\na;b\n");
  CHECK(script.statements == Views{"INSERT INTO t FORMAT CSV\nit's;1\n"});
  CHECK(script.rest == "INSERT INTO t FORMAT TSV\na;b\n");
}

TEST_CASE("no token is empty, so every loop over tokens ends") {
  const std::string_view bytes = ".5e_x'$-/* ";
  for (const char first : bytes) {
    for (const char second : bytes) {
      for (const char third : bytes) {
        const std::string text{first, second, third};
        for (Token token = nextToken(text, 0); token.kind != Token::Kind::End; token = nextToken(text, token.end())) {
          if (token.text.empty()) FAIL(text);
        }
      }
    }
  }
}

TEST_CASE("an insert's data is not parsed, keeps its leading blanks and does not count towards max_query_size") {
  const std::string text = "INSERT INTO t FORMAT TSV \r\n\t'" + std::string(100, 'x');
  CHECK(text.substr(parseStatement(text, {.max_query_size = 30}).data_offset.value_or(0), 2) == "\t'");
  CHECK_THROWS(parseStatement(text, {.max_query_size = 22}));
}
}  // namespace stoa
