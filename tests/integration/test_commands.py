"""`stoa client` and `stoa local`, which must behave alike, and the command line around them."""

import pytest

from tests.harness.server import HOST, cli, free_port


@pytest.fixture(params=["client", "local"])
def command(request, start_server, tmp_path):
    return ("client", "--url", start_server().url) if request.param == "client" else ("local", "--data-dir", tmp_path)


def test_a_script_is_one_session_and_stops_at_its_first_error(command):
    script = b"SET format_csv_delimiter = '|'; USE system;\nSELECT ';', dummy FROM one; SELECT nope; SELECT 2"
    result = cli(*command, "--format", "CSV", stdin=script)
    assert (result.returncode, result.stdout) == (1, b'";"|0\n')
    assert result.stderr.startswith(b"Code: 47. DB::Exception: ")
    assert result.stderr.endswith(b"(UNKNOWN_IDENTIFIER)\n")


def test_an_insert_takes_its_data_from_standard_input(command):
    cli(*command, "--query", "CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n")
    rows = b"1\n" * 5_000_000
    assert cli(*command, "--query", "INSERT INTO t FORMAT CSV", stdin=rows).returncode == 0
    assert b"oops" in cli(*command, "--query", "INSERT INTO t FORMAT CSV", stdin=b"1\noops\n" + rows).stderr
    assert cli(*command, "--query", "INSERT INTO t VALUES (2); SELECT sum(n) FROM t", stdin=b"9").stdout == b"5000002\n"


@pytest.mark.parametrize("ending", [";", " ;\n", "\n", "\n\n"])
def test_the_end_of_an_insert_is_not_part_of_its_data(command, ending):
    create = "CREATE TABLE t (s String) ENGINE = MergeTree ORDER BY s"
    assert cli(*command, "--query", f"{create}; INSERT INTO t FORMAT TSV{ending}", stdin=b"a\n").returncode == 0
    assert cli(*command, "--query", "SELECT s FROM t").stdout == b"a\n"


def test_an_error_after_output_goes_to_standard_error(command):
    result = cli(*command, "--query", "SELECT number + intDiv(0, number - 900000) FROM numbers(1000000)")
    assert (result.returncode, result.stderr[:10]) == (1, b"Code: 153.")
    assert b"".join(b"%d\n" % n for n in range(900_000)).startswith(result.stdout)


def test_a_long_result_arrives_whole(command):
    assert cli(*command, "-q", "SELECT * FROM numbers(900000)").stdout == b"".join(b"%d\n" % n for n in range(900_000))


def test_a_client_names_the_server_that_it_cannot_reach():
    address = f"{HOST}:{free_port()}"
    result = cli("client", "--url", f"http://{address}", "--query", "SELECT 1")
    assert (result.returncode, address in result.stderr.decode()) == (1, True)


@pytest.mark.parametrize("name", ["server", "client", "local"])
def test_help_has_examples_and_a_wrong_flag_fails(name):
    assert f"Examples:\n  stoa {name} " in cli(name, "--help").stdout.decode()
    assert cli(name, "--no-such-flag").returncode == 2


@pytest.mark.parametrize("words", [("import", "--table", "t", "-"), ("local", "--query", "SELECT * FROM t")])
def test_a_failure_leaves_no_new_data_directory(tmp_path, words):
    def run(directory, *words, rows=b"a,b\n1,2\n3,4,5\n"):
        return cli(words[0], "--data-dir", directory, *words[1:], stdin=rows).returncode

    assert run(f"{tmp_path}/mistyped/data/", *words) == 1
    assert not list(tmp_path.iterdir())
    (tmp_path / "kept").mkdir()
    assert run(tmp_path / "kept", *words) == 1
    assert run(tmp_path / "new", "import", "--table", "t", "-", rows=b"a\n1\n") == 0
    assert run(tmp_path / "used", "local", "--query", "CREATE DATABASE d; SELECT nope") == 1
    assert {path.name for path in tmp_path.iterdir()} == {"kept", "new", "used"}
