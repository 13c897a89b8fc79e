"""The recipe on a real Spark and three servers. `scripts/spark --test` runs these; they take a few minutes."""

import contextlib
import dataclasses
import datetime
import ipaddress
import json
import os
import re
import signal
import struct
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest

if not os.environ.get("STOA_TEST_SPARK"):
    pytest.skip("scripts/spark --test installs Spark and runs these", allow_module_level=True)

from py4j.protocol import Py4JJavaError

from spark.aggregates import Avg, Count, CountDistinct, Max, Min, Sum
from spark.cluster import Cluster
from spark.connection import Connection, ShardError
from spark.quoting import literal
from spark.session import local_cluster
from spark.shard_map import Shard, ShardMap
from tests.harness.logins import config_with_users, hashed, make_certificate
from tests.harness.server import ROOT, Server, free_port
from tests.harness.waiting import wait_until
from tests.spark import sample
from tests.spark.faulty_link import FaultyLink

pytestmark = pytest.mark.timeout(900)  # The first test also starts four JVMs.

SQL_NAMES = {Count: "count", CountDistinct: "uniqExact", Sum: "sum", Avg: "avg", Min: "min", Max: "max"}
NUMBERS = ("id", "huge", "signed", "maybe", "nothing", "price", "ratio", "flag")
ORDERED = (*NUMBERS, "small", "day", "at", "exact", "`odd.name`")
VALUES = [
    Count(),
    *(function(name) for function in (Sum, Avg) for name in NUMBERS),
    *(function(name) for function in (Count, Min, Max) for name in ORDERED),
    *(CountDistinct(name) for name in ("huge", "`odd.name`", "nothing")),
]
NUMBERED = "CREATE TABLE {} (namespace String, n UInt64) ENGINE = MergeTree ORDER BY n"


@pytest.fixture(scope="module")
def session():
    """The JVMs, Spark and the servers are in three different time zones."""
    options = {f"spark.{role}.extraJavaOptions": "-Duser.timezone=Asia/Kathmandu" for role in ("driver", "executor")}
    with local_cluster({**options, "spark.sql.session.timeZone": "Europe/Lisbon"}) as session:
        yield session


@pytest.fixture(scope="module")
def servers():
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(Server(args=["--set", "timezone=America/New_York"])) for _ in range(3)]


@pytest.fixture(scope="module")
def whole():
    with Server(args=["--set", "timezone=America/New_York"]) as server:
        server.query(sample.CREATE)
        server.query("INSERT INTO events FORMAT JSONCompactEachRow", sample.as_json(sample.rows()))
        yield server


@pytest.fixture(scope="module")
def cluster(session, servers):
    """The third shard has no rows."""
    owned = (sample.NAMESPACES[::2], sample.NAMESPACES[1::2], ("idle",))
    shards = [Shard(name, server.url, own) for name, server, own in zip("abc", servers, owned, strict=True)]
    cluster = Cluster(session, ShardMap(shards))
    cluster.execute(sample.CREATE)
    cluster.load(session.createDataFrame(sample.rows(), sample.SPARK_SCHEMA), "events", "sample")
    return cluster


def altered(cluster, **changes):
    """The same cluster, but for some fields of the shards that are named."""
    shards = [dataclasses.replace(shard, **changes.get(shard.name, {})) for shard in cluster.shard_map.shards]
    return Cluster(cluster.session, ShardMap(shards))


def numbered_rows(session, count):
    return session.range(count, numPartitions=2).selectExpr("IF(id % 2 = 0, 'plain', '') AS namespace", "id AS n")


def like(value, text):
    """Stoa's text as a value to compare with Spark's."""
    if text is None or value is None:
        return text
    if isinstance(value, datetime.datetime):
        return datetime.datetime.fromisoformat(text).astimezone().replace(tzinfo=None)
    if isinstance(value, datetime.date):
        return datetime.date.fromisoformat(text)
    if isinstance(value, float):
        return pytest.approx(float(text), rel=1e-7, abs=0, nan_ok=True)
    return Decimal(text) if isinstance(value, Decimal) else text


def assert_same(frame, whole, sql, order_by):
    order = f" ORDER BY {', '.join(f'{number + 1} NULLS FIRST' for number in range(order_by))}" if order_by else ""
    settings = {"date_time_output_format": "iso", "output_format_json_quote_denormals": 1}
    answer = whole.query(sql + order, default_format="JSONCompactEachRow", **settings)
    expected = [json.loads(line, parse_float=str) for line in answer.split("\n")[:-1]]
    found = sorted(frame.collect(), key=lambda row: [(value is not None, value) for value in row[:order_by]])
    assert len(found) == len(expected)
    for row, texts in zip(found, expected, strict=True):
        assert row.asDict() == dict(zip(frame.columns, map(like, row, texts), strict=True))


def logged(server, comment):
    """Rows read, rows sent and text of the queries by which Spark fetched rows."""
    return server.rows(f"""SELECT read_rows, result_rows, query FROM system.query_log WHERE type = 'QueryFinish'
        AND log_comment = '{comment}' AND query LIKE '%SPARK_GEN_SUBQ%' AND query NOT LIKE '%WHERE 1=0%'""")


def test_each_shard_holds_exactly_the_rows_of_its_namespaces(cluster, servers, whole):
    for shard, server in zip(cluster.shard_map.shards, servers, strict=True):
        own = cluster.shard_map.is_one_of(shard.namespaces)
        everything = "SELECT *, toUnixTimestamp(at) FROM events WHERE {} ORDER BY id"
        assert server.query(everything.format("true")) == whole.query(everything.format(own))
        assert "_spark_load" not in server.query("SHOW TABLES")


def test_rows_come_back_unchanged_in_a_partition_for_each_shard(cluster, whole):
    rows = cluster.read("events")
    assert rows.columns == list(sample.COLUMNS)
    assert rows.rdd.getNumPartitions() == 3
    assert_same(rows, whole, "SELECT * FROM events", order_by=2)
    assert rows.where(rows.namespace == "back\\slash\\").count() == sum("\\" in row[0] for row in sample.rows())


def test_bytes_that_are_no_utf8_stay_apart(cluster):
    found = cluster.aggregate("events", {"kinds": CountDistinct("char(200 + id % 5)")})
    assert found.first().kinds == 5


@pytest.mark.parametrize(
    ("by", "where"),
    [
        ((), "true"),
        ((), "id < 0"),
        ((), "id <= 3"),
        (("namespace",), "id < 0"),
        (("namespace", "maybe"), "id > 3"),
        (("toDate(at)", "toStartOfHour(at) > '2025-11-02 01:30:00'", "`odd.name`"), "state = 'on' OR id = 1"),
    ],
)
def test_aggregates_equal_one_servers(cluster, whole, by, where):
    values = {f"{SQL_NAMES[type(value)]}({value.argument})": value for value in VALUES}
    frame = cluster.aggregate("events", values, {key: key for key in by}, where)
    sql = f"SELECT {', '.join([*by, *values])} FROM events WHERE {where}" + (" GROUP BY ALL" if by else "")
    assert_same(frame, whole, sql, order_by=len(by))


def test_filters_and_partial_aggregates_run_on_the_shards(session, cluster, servers):
    def commented(comment):
        return Cluster(session, cluster.shard_map, Connection(settings={"log_comment": comment}))

    values = {"n": Count(), "mean": Avg("id"), "kinds": CountDistinct("maybe")}
    commented("aggregate").aggregate("events", values, ["flag"], where="maybe < -3").collect()
    for server in servers[:2]:
        (_, groups, partial), (_, pairs, _) = sorted(logged(server, "aggregate"), key=lambda entry: entry[1])
        assert (groups, pairs) == ("2", "4")
        assert all(part in partial for part in ("sum(id)", "count(id)", "maybe < -3", "GROUP BY"))

    probes = "SELECT count() > 0, sum(read_rows) FROM system.query_log WHERE query LIKE '%WHERE 1=0'"
    assert servers[0].rows(probes) == [["1", "0"]], "Spark's requests for a schema must read nothing"

    assert commented("filter").read("events", ["id"], where="id <= 10").count() == 10
    assert sum(int(sent) for server in servers for _, sent, _ in logged(server, "filter")) == 10

    own = commented("tenant").read("events", ["id"], namespaces=["it's"]).collect()
    assert [[int(read) for read, _, _ in logged(server, "tenant")] for server in servers] == [[], [len(own)], []]


def test_repeated_tasks_and_loads_add_no_row_twice(session, cluster, servers):
    cluster.execute(NUMBERED.format("repeated"))
    rows = numbered_rows(session, 1000)
    with FaultyLink(servers[0], answers_to_lose=2) as link:
        for _ in range(2):
            altered(cluster, a={"url": link.url}).load(rows.union(rows), "repeated", "first")
    staged = "SELECT sum(written_rows) FROM system.query_log WHERE query LIKE 'INSERT INTO _spark%\"c1\") VALUES%'"
    assert int(servers[0].query(staged)) > 2 * 1000, "no task was repeated"
    totals = cluster.aggregate("repeated", {"rows": Count(), "sum": Sum("n")})
    assert tuple(totals.first()) == (2000, 2 * sum(range(1000)))


def test_a_load_that_fails_adds_nothing_and_one_that_half_fails_can_be_finished(session, cluster, servers):
    cluster.execute(NUMBERED.format("failed"))
    rows = numbered_rows(session, 10)
    with pytest.raises(ValueError, match="lacks 1 of the rows' namespaces, such as .'new'"):
        cluster.load(rows.replace("plain", "new"), "failed", "first")
    with pytest.raises(Py4JJavaError, match="-1"):
        cluster.load(rows.replace(9, -1), "failed", "first")
    assert [server.query("SELECT count() FROM failed") for server in servers] == ["0\n"] * 3
    assert not any("_spark_load" in server.query("SHOW TABLES") for server in servers)

    servers[1].query("CREATE MATERIALIZED VIEW refusing ENGINE = Null AS SELECT throwIf(n >= 0) AS x FROM failed")
    with pytest.raises(ShardError, match="Shard b"):
        cluster.load(rows, "failed", "first")
    servers[1].query("DROP VIEW refusing")
    cluster.load(rows, "failed", "first")
    assert [server.query("SELECT count() FROM failed") for server in servers] == ["5\n", "5\n", "0\n"]


def test_a_shard_that_is_down_is_an_error(cluster, servers):
    planned = cluster.aggregate("events", {"rows": Count()})
    servers[2].kill()
    try:
        with pytest.raises(Py4JJavaError, match=str(servers[2].port)):
            planned.collect()
        with pytest.raises(ShardError, match="Shard c .* does not answer"):
            cluster.read("events")
        assert cluster.read("events", namespaces=["plain"]).count() > 0
    finally:
        servers[2].start()


def test_a_shard_that_fails_in_mid_result_is_an_error(cluster, servers):
    cluster.execute(NUMBERED.format("long"))
    servers[0].query("INSERT INTO long SELECT 'plain', number FROM numbers(1000000)")
    hashes = {"hash": "toInt64(cityHash64(n))"}
    with pytest.raises(Py4JJavaError):
        cluster.read("long", {"hash": "toInt64(cityHash64(n)) + throwIf(n = 999999)"}).selectExpr("max(hash)").first()
    sent = "SELECT min(result_rows) FROM system.query_log WHERE exception_code = 395 AND query LIKE '%`long`%'"
    assert int(servers[0].query(sent)) > 200_000, "the failure came before the answer began"
    with FaultyLink(servers[0], cut_after_bytes=2_000_000) as link, pytest.raises(Py4JJavaError):
        altered(cluster, a={"url": link.url}).read("long", hashes).selectExpr("max(hash)").first()
    assert cluster.read("long", hashes).selectExpr("count(hash)").first()[0] == 1_000_000


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_shard_that_dies_or_hangs_between_whole_blocks_is_an_error(session, server, fault):
    server.query("CREATE VIEW slow AS SELECT 'a' AS namespace, number + sleep(0.2) AS n FROM numbers(100000000)")
    connection = Connection(settings={"http_response_buffer_size": 1, "max_threads": 1}, timeout_seconds=3)
    rows = Cluster(session, ShardMap([Shard("a", server.url)]), connection).read("slow")
    with ThreadPoolExecutor(1) as pool:
        total = pool.submit(rows.selectExpr("sum(n)").first)
        wait_until(lambda: server.query("SELECT 1 FROM system.processes WHERE read_rows > 300000"))
        os.kill(server.pid, fault)
        failure = total.exception()
    server.kill()
    assert isinstance(failure, Py4JJavaError)


def test_the_job_in_the_manual_runs(session, start_server, tmp_path, monkeypatch, capsys):
    blocks = dict(re.findall(r"```(toml|python)\n(.*?)```", (ROOT / "docs/scaling.md").read_text(), re.DOTALL))
    (tmp_path / "shards.toml").write_text(re.sub(r"http://[\d.:]+", lambda _: start_server().url, blocks["toml"]))
    lines = ("namespace,at,visitor,ms", "acme,2026-01-05 10:00:00,7,2000", "initech,2026-01-05 11:00:00,7,20")
    (tmp_path / "monday.csv").write_text("\n".join(lines))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spark.session.local_cluster", lambda: contextlib.nullcontext(session))
    exec(blocks["python"].replace("monday.csv", str(tmp_path / "monday.csv")))
    printed = capsys.readouterr().out.replace(" ", "")
    assert "|2026-01-05|2|1|1010.0|" in printed
    assert "|2026-01-0510:00:00|2000|" in printed


def test_answers_hold_at_each_step_of_a_move(cluster, servers, whole):
    """The steps of docs/scaling.md, there and back."""
    own = f"namespace = {literal('plain')}"
    moved = altered(cluster, a={"namespaces": sample.NAMESPACES[2::2]}, c={"namespaces": ("plain",)})

    def check(view):
        frame = view.aggregate("events", {"rows": Count(), "sum": Sum("id")}, ["namespace"])
        assert_same(frame, whole, "SELECT namespace, count(), sum(id) FROM events GROUP BY ALL", order_by=1)

    for old, new, before, after in ((servers[0], servers[2], cluster, moved), (servers[2], servers[0], moved, cluster)):
        new.query(
            "INSERT INTO events FORMAT Native", old.query_bytes(f"SELECT * FROM events WHERE {own} FORMAT Native")
        )
        check(before)
        check(after)
        old.query("ALTER TABLE events DROP NAMESPACE 'plain'")
        check(after)


def test_passwords_work_over_https_and_are_never_logged(session, start_server, tmp_path, capfd):
    password = "pass wörd,=&%41"
    reader = hashed(password) + "<readonly>1</readonly><grants><query>GRANT SELECT ON other.*</query></grants>"
    port, (certificate, key) = free_port(), make_certificate(tmp_path)
    https = {"https_port": port, "https_certificate_file": certificate, "https_private_key_file": key}
    config = config_with_users(tmp_path, default=hashed(password), reader=reader)
    server = start_server("--config", config, logger_level="debug", **https)
    server.query("CREATE DATABASE other", password=password)

    def log_in(user, password):
        shard_map = ShardMap([Shard("a", f"https://127.0.0.1:{port}", ("plain", ""))])
        return Cluster(session, shard_map, Connection(user, password, str(certificate), database="other"))

    with pytest.raises(ShardError, match="Code: 516"):
        log_in("reader", "wrong").read("guarded")
    log_in("default", password).execute(NUMBERED.format("guarded"))
    session.sparkContext.setLogLevel("INFO")
    log_in("default", password).load(numbered_rows(session, 10), "guarded", "first")
    rows = log_in("reader", password).read("guarded")
    assert rows.count() == 10
    rows.explain("extended")
    session.sparkContext.setLogLevel("WARN")
    executor_logs = [path.read_text() for path in Path(os.environ["SPARK_HOME"]).glob("work/*/*/std*")]
    queries = server.query("SELECT * FROM system.query_log", password=password)
    assert executor_logs
    assert "rd,=" not in "".join([*capfd.readouterr(), *executor_logs, server.log_text(), queries])


def descendants(pid):
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for child in children.read_text().split():
                yield child
                yield from descendants(child)


def test_all_that_listens_is_on_loopback(cluster):
    sockets = {link.resolve().name for pid in descendants(os.getpid()) for link in Path(f"/proc/{pid}/fd").iterdir()}
    lines = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    listening = [line[1].split(":")[0] for line in lines if line[3] == "0A" and f"socket:[{line[9]}]" in sockets]
    assert len(listening) >= 15  # The servers, and a port or two for each part of Spark.
    for words in listening:
        packed = b"".join(struct.pack("=I", int(words[at : at + 8], 16)) for at in range(0, len(words), 8))
        address = ipaddress.ip_address(packed)
        assert (getattr(address, "ipv4_mapped", None) or address).is_loopback
