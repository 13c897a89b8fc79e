"""The ways in which a statement without end is stopped. Each returns once the server has let go of it.

No wait here has a deadline, which a pause of the whole soak would pass. The main thread finds hangs.
"""

import math
import uuid
from concurrent.futures import ThreadPoolExecutor

from tests.harness import raw_http
from tests.harness.server import Server
from tests.harness.waiting import wait_until

TIMEOUT_EXCEEDED, QUERY_WAS_CANCELLED = 159, 394


def expect_error(code: int, server: Server, sql: str, **settings: object) -> None:
    error = server.error(sql, None, **settings)
    assert error.code == code, f"{sql} should fail with code {code}, not with {error}"


def is_running(server: Server, query_id: str) -> bool:
    return bool(server.query(f"SELECT 1 FROM system.processes WHERE query_id = '{query_id}'"))


def kill(server: Server, sql: str) -> None:
    query_id = str(uuid.uuid4())
    with ThreadPoolExecutor(1) as pool:
        victim = pool.submit(expect_error, QUERY_WAS_CANCELLED, server, sql, query_id=query_id)
        wait_until(lambda: victim.done() or is_running(server, query_id), timeout=math.inf)
        server.query(f"KILL QUERY WHERE query_id = '{query_id}' SYNC", kill_throw_if_noop=0)
        victim.result()


def time_out(server: Server, sql: str) -> None:
    expect_error(TIMEOUT_EXCEEDED, server, sql, max_execution_time=0.02)


def hang_up(server: Server, sql: str) -> None:
    query_id = str(uuid.uuid4())
    with raw_http.send(server, raw_http.post(f"X-ClickHouse-Query-Id: {query_id}\r\nContent-Length: 0", sql=sql)):
        wait_until(lambda: is_running(server, query_id), timeout=math.inf)
    wait_until(lambda: not is_running(server, query_id), timeout=math.inf)
