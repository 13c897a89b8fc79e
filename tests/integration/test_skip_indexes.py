"""Skip indexes skip granules, and never change an answer."""

import re

import pytest

from tests.harness.server import Server

GRANULES = 6
CREATE = """CREATE TABLE t (n UInt32, id Nullable(Int64), f Float64, s LowCardinality(String), line String,
    tags Array(LowCardinality(String)), m Map(String, String), loud String ALIAS upper(s),
    INDEX values (id, f, s, loud) TYPE bloom_filter(0.0001), INDEX tags tags TYPE set(10),
    INDEX keys mapKeys(m) TYPE bloom_filter(0.0001), INDEX entries mapValues(m) TYPE bloom_filter(0.0001),
    INDEX words line TYPE tokenbf_v1(512, 3, 0), INDEX grams lower(line) TYPE ngrambf_v1(4, 512, 3, 0)) ORDER BY n"""
# Only row 20,000 holds the rare values, which lie within every granule's min/max.
FILL = f"""INSERT INTO t WITH number = 20000 AS rare, ['a', 'z'][1 + number % 2] AS common
    SELECT number, multiIf(rare, 5, number % 3 = 0, NULL, number % 2 * 10), if(rare, -0., number % 2 - 0.5),
    if(rare, 'rare', common), if(rare, 'm: Some needle_in hay%', common || ' needles'), if(rare, ['x', 'rare'], ['x']),
    if(rare, map('key', 'value'), map(common, '')) FROM numbers({GRANULES * 8192})"""

SELECTIVE = (
    "id = 5", "id IN (4, 5)", "has([5, 6], id)", "f = 0", "s = 'rare'", "loud = 'RARE'", "s = 'rare' OR id = 7",
    "has(tags, 'rare')", "hasAny(tags, ['rare', 'y'])", "hasAll(tags, ['x', 'rare'])", "tags[2] = 'rare'",
    "mapContains(m, 'key')", "has(mapKeys(m), 'key')", "m['key'] = 'value'", "hasToken(line, 'needle')",
    "line LIKE '% Some needle\\_i%'", "startsWith(line, 'm: Some ne')", "lower(line) LIKE '%ome need%'",
)  # fmt: skip
UNSELECTIVE = (
    "id != 5", "id IS NULL", "NOT has(tags, 'rare')", "m['key'] = ''", "s = 'rare' OR n % 8192 = 1", "hasAll(tags, [])",
    "line LIKE '%needle%'", "line LIKE '_ needle_'", "endsWith(line, 'eedles')", "tags[2] = ''",
)  # fmt: skip


def granules_read(server, condition):
    plan = server.query(f"EXPLAIN indexes = 1 SELECT n FROM t WHERE {condition}")
    return int(re.findall(r"Granules: (\d+)/", plan)[-1])


@pytest.fixture(scope="module")
def filled():
    with Server() as server:
        server.query(CREATE)
        server.query(FILL)
        yield server


@pytest.mark.parametrize("condition", SELECTIVE + UNSELECTIVE)
def test_the_answer_is_that_of_a_plain_scan(filled, condition):
    query = f"SELECT count(), sum(n) FROM t WHERE {condition}"
    plain = filled.query(query, use_skip_indexes=0, use_query_condition_cache=0)
    assert plain != "0\t0\n"
    assert filled.query(query, use_query_condition_cache=0) == plain
    assert granules_read(filled, condition) == (1 if condition in SELECTIVE else GRANULES)


def test_an_index_follows_its_table_through_changes(server):
    server.query(CREATE)
    server.query(FILL)
    assert granules_read(server, "id = 5 SETTINGS use_skip_indexes = 0") == GRANULES
    server.query("ALTER TABLE t UPDATE s = 'rare' WHERE n = 1")
    server.query("INSERT INTO t (n, s) VALUES (40000, 'rare')")
    server.query("OPTIMIZE TABLE t FINAL")
    server.restart(kill=True)
    assert granules_read(server, "s = 'rare'") == 3

    server.query("ALTER TABLE t MODIFY COLUMN id Nullable(Int16)")
    server.query("ALTER TABLE t MODIFY COLUMN loud ALIAS reverse(s)")
    assert server.query("SELECT count() FROM t WHERE loud = 'erar'") == "3\n"
    assert granules_read(server, "id = 5") == GRANULES
    server.query("ALTER TABLE t MATERIALIZE INDEX values")
    assert granules_read(server, "id = 5") == 1
    assert server.query("CHECK TABLE t", check_query_single_value_result=1) == "1\n"
