"""A table `t` filled by numbered inserts, so that a test can tell which of them took effect, and whether whole."""

from tests.harness.server import Server

COLUMNS = "batch UInt32, bucket UInt8, n UInt32, note String"
CREATE = f"CREATE TABLE t ({COLUMNS}) ENGINE = MergeTree PARTITION BY bucket ORDER BY (batch, n)"
INSERT = "INSERT INTO t FORMAT CSV"
PARTITIONS = 8
BATCH_ROWS = 4000


def batch(number: int, rows: int = BATCH_ROWS) -> bytes:
    """CSV rows for `t` that reach every partition."""
    return "".join([f"{number},{n % PARTITIONS},{n},v{n}\n" for n in range(rows)]).encode()


def rows_by_batch(server: Server) -> dict[int, int]:
    return {int(number): int(rows) for number, rows in server.rows("SELECT batch, count() FROM t GROUP BY batch")}
