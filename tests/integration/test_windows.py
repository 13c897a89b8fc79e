"""Window functions under the limits of a query."""

import pytest

from tests.harness.server import QueryError

RUNNING = "SELECT sum(x) FROM (SELECT {} OVER (ORDER BY number) AS x FROM numbers(300000)) SETTINGS {}"


@pytest.mark.parametrize(
    ("call", "setting", "code"),
    [
        ("quantileExact(number)", "max_execution_time = 0.5", 159),
        ("max(number)", "max_memory_usage = 20000000", 241),
    ],
)
def test_a_limit_stops_a_window(server, call, setting, code):
    with pytest.raises(QueryError) as failure:
        server.query(RUNNING.format(call, setting))
    assert failure.value.code == code


def test_a_window_is_written_back_as_it_was_read(server):
    sql = (
        "SELECT any(a) RESPECT NULLS OVER (w ORDER BY b DESC NULLS FIRST GROUPS BETWEEN 2 PRECEDING AND CURRENT ROW), "
        "rank() OVER w AS r FROM (SELECT 1 AS a, 2 AS b) WINDOW w AS (PARTITION BY a, b), v AS () QUALIFY r = 1"
    )
    assert server.query(f"EXPLAIN SYNTAX {sql}").strip() == sql
