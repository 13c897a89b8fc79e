#include "sql/formatter.h"
#include <random>
#include "sql/parser.h"
#include "tests/unit/catch.h"

namespace stoa {
TEST_CASE("a statement that is written as the formatter writes it comes back unchanged") {
  const std::string text = GENERATE(
      as<std::string>(), "SELECT (a + b) * (-c), -(1), -1, -(-1), NOT (a AND b AND (c OR d)), a IS NOT NULL, x[1][2]",
      "SELECT 1., 1e100, 1e-7, -0., inf, nan, true, NULL, 'a\\'\\n', `null`, `a b`.`1x`, (1,), (), [(1, 2)]",
      "SELECT count(DISTINCT a), quantile(0.5)(a AS b), (a AS c) + 1, f((x, y) -> (x || y)), t.* EXCEPT (a, b)",
      "WITH q AS (SELECT 1 SETTINGS max_threads = 1), 2 AS two SELECT DISTINCT a IN (SELECT 1) FROM db.q AS r PREWHERE "
      "a "
      "WHERE (b AS c) GROUP BY a, b HAVING c ORDER BY a DESC NULLS FIRST, b ASC LIMIT 1 OFFSET 2 SETTINGS x = 'y' "
      "FORMAT JSON",
      "WITH RECURSIVE t AS (SELECT 1) SELECT 1 UNION ALL (SELECT 2 INTERSECT SELECT 3) UNION ALL (SELECT 4 SETTINGS a "
      "= 1)",
      "SELECT COLUMNS('a') REPLACE STRICT (1 AS a) APPLY ((x,) -> f(x)) GROUP BY a, b WITH CUBE WITH TOTALS",
      "SELECT 1 GROUP BY GROUPING SETS ((a, b), a, ()) ORDER BY a ASC WITH FILL FROM 1 TO 2 STEP 3 INTERPOLATE (b AS "
      "c) "
      "LIMIT 1 OFFSET 2 BY a LIMIT 3 OFFSET 4 WITH TIES",
      "SELECT `from` FROM numbers(1) GROUP BY ALL ORDER BY ALL ASC",
      "CREATE OR REPLACE TABLE d.t (`a` Nullable(Int8) DEFAULT 1 + 1 COMMENT 'c' CODEC(ZSTD(1)), `b` DEFAULT a) ENGINE "
      "= "
      "MergeTree PARTITION BY f(a) PRIMARY KEY a ORDER BY (a, b) SETTINGS s = 1 COMMENT 'x'",
      "CREATE TABLE IF NOT EXISTS t ENGINE = MergeTree ORDER BY tuple() AS SELECT 1 SETTINGS a = -1",
      "CREATE MATERIALIZED VIEW v TO d.t POPULATE AS SELECT 1", "DROP VIEW IF EXISTS v",
      "SHOW FULL COLUMNS FROM t FROM d",
      "CREATE TABLE t (`a` UInt8 EPHEMERAL, `b` ALIAS a, INDEX i b TYPE set(1) GRANULARITY 2)", "CREATE TABLE t AS d.u",
      "CREATE DATABASE IF NOT EXISTS `a-b` ENGINE = Atomic", "DROP DATABASE IF EXISTS d", "DROP TABLE IF EXISTS d.t",
      "TRUNCATE TABLE t", "INSERT INTO t (a, b) SETTINGS x = 1 FORMAT CSV",
      "INSERT INTO t SELECT 1 SETTINGS x = DEFAULT", "SHOW TABLES FROM d WHERE name LIKE 'a%' LIMIT 1",
      "SHOW PROCESSLIST", "SHOW CREATE TABLE t", "DESCRIBE TABLE (SELECT 1)", "EXISTS DATABASE d", "EXISTS TABLE t",
      "EXPLAIN PLAN indexes = 1 SELECT 1", "SET a = 0.5, b = 'c'", "USE d", "KILL QUERY WHERE query_id = 'q' SYNC",
      "SYSTEM FLUSH LOGS query_log",
      "ALTER TABLE t ADD COLUMN `a` UInt8 AFTER b, DROP COLUMN IF EXISTS `c`, RENAME COLUMN `d` TO `e`, MODIFY SETTING "
      "s = 1",
      "ALTER TABLE t MODIFY COLUMN `a` String FIRST", "ALTER TABLE t MODIFY TTL d + 1",
      "ALTER TABLE t UPDATE a = 1, b = c WHERE d", "ALTER TABLE t DELETE WHERE a",
      "ALTER TABLE t DROP PARTITION ('a', 1)", "ALTER TABLE t DETACH PART '1'",
      "ALTER TABLE t SET RETENTION 7 YEAR FOR NAMESPACE 'x' PROTECTED", "ALTER TABLE t DROP RETENTION FOR NAMESPACE -1",
      "ALTER TABLE t DROP NAMESPACE 'x'", "EXPLAIN RETENTION t", "RENAME TABLE a TO d.b, c TO a",
      "EXCHANGE TABLES a AND b", "OPTIMIZE TABLE t PARTITION 1 FINAL", "CHECK TABLE t",
      "BACKUP DATABASE d TO File('b')", "RESTORE TABLE t AS u FROM File('b')");
  CHECK(formatStatement(parseStatement(text).statement) == text);
}

TEST_CASE("any sequence of tokens is refused, or is formatted as text that parses to the same tree") {
  const std::vector<std::string> tokens = {"a",   "`b c`", "1",    "-",  "-",       "1.5",  "'s'",     "(",
                                           "(",   ")",     ")",    "[",  "]",       ",",    "+",       "*",
                                           "NOT", "AND",   "IN",   "f(", ".1",      "=",    "?",       ":",
                                           "->",  "inf",   "AS z", "||", "::UInt8", "NULL", "IS NULL", "BETWEEN"};
  std::mt19937 random(1);
  for (int round = 0; round < 30'000; ++round) {
    std::string text;
    for (size_t count = 1 + random() % 7; count > 0; --count) text += tokens[random() % tokens.size()] + ' ';
    ast::ExprPtr tree;
    try {
      tree = parseExpression(text);
    } catch (const Error&) {
      continue;
    }
    const std::string formatted = formatExpression(*tree);
    CAPTURE(text, formatted);
    const ast::ExprPtr again = parseExpression(formatted);
    REQUIRE(formatExpression(*again) == formatted);
    REQUIRE(columnName(*again) == columnName(*tree));
  }
}
}  // namespace stoa
