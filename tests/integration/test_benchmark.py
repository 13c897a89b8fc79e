"""`stoa benchmark`."""

import signal
import socket
import subprocess

import pytest

from tests.harness.server import HOST, binary, cli


def benchmark(url, *args, stdin=b""):
    """The exit status, the report's lines by name, and standard error."""
    done = cli("benchmark", "--url", url, *args, stdin=stdin)
    report = dict(line.strip().split(": ") for line in done.stdout.decode().splitlines())
    return done.returncode, report, done.stderr.decode()


def test_a_thousand_connections_each_get_their_answers(server):
    status, report, _ = benchmark(server.url, "-c", 1000, "--iterations", 3000, "--query", "SELECT 1")
    assert (status, report["Queries"], report["Errors"]) == (0, "3000", "0")
    latencies = [float(report[name].removesuffix(" ms")) for name in ("p0", "p50", "p99", "p100")]
    assert 0 < latencies[0] <= latencies[1] <= latencies[2] <= latencies[3]


def test_the_lines_of_standard_input_take_turns_and_carry_the_urls_parameters(server):
    server.query("CREATE DATABASE other")
    server.query("CREATE TABLE other.t (n UInt8) ENGINE = MergeTree ORDER BY n")
    lines = b"-- Two inserts.\nINSERT INTO t VALUES (1);\n\nINSERT INTO t VALUES (2)"
    assert benchmark(f"{server.url}?database=other", "-c", 2, "-i", 7, stdin=lines)[0] == 0
    assert server.query("SELECT n, count() FROM other.t GROUP BY n ORDER BY n") == "1\t4\n2\t3\n"


def test_the_time_limit_ends_a_run_of_long_answers(server):
    status, report, _ = benchmark(server.url, "-r", "--timelimit=0.3", "-q", "SELECT * FROM numbers(500000)")
    assert (status, report["Errors"]) == (0, "0")
    assert float(report["Seconds"]) >= 0.3
    assert float(report["Result MB/s"]) > 0


def test_an_error_stops_the_run_unless_errors_are_ignored(server):
    queries = b"SELECT 1\nSELECT * FROM missing\n"
    status, _, errors = benchmark(server.url, stdin=queries)
    assert status == 1
    assert "UNKNOWN_TABLE" in errors
    status, report, _ = benchmark(server.url, "--ignore-error", "-i", 10, stdin=queries)
    assert (status, report["Queries"], report["Errors"], report["UNKNOWN_TABLE"]) == (0, "5", "5", "5")


def test_an_error_after_output_has_begun_counts_as_one(server):
    late = "SELECT number, intDiv(1, 2000000 - number) FROM numbers(3000000)"
    status, report, _ = benchmark(server.url, "--ignore-error", "-i", 2, "-q", late)
    assert (status, report["Queries"], report["ILLEGAL_DIVISION"]) == (1, "0", "2")


def test_ctrl_c_ends_the_run_with_a_report(server):
    command = [binary(), "benchmark", "--url", server.url, "--delay", "0.05", "--query", "SELECT 1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "QPS" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "Queries: " in process.communicate()[0]


def test_a_server_that_is_not_there_is_named():
    with socket.socket() as not_listening:
        not_listening.bind((HOST, 0))
        url = f"http://{HOST}:{not_listening.getsockname()[1]}"
        status, _, errors = benchmark(url, "--connect_timeout=20", "-q", "SELECT 1")
    assert status == 1
    assert f"Cannot connect to {url}" in errors


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["-c", "0"], "--concurrency"),
        (["-c", "1.5"], "whole number"),
        (["--timelimit=-1", "-q", "SELECT 1"], "--timelimit"),
        ([], "no query"),
    ],
)
def test_bad_arguments_are_explained(server, args, complaint):
    status, _, errors = benchmark(server.url, *args)
    assert status == 1
    assert complaint in errors
