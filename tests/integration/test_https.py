"""HTTPS: real clients, clients that misbehave, and certificates that are wrong."""

import http.client
import os
import socket
import ssl
import subprocess
from types import SimpleNamespace

import clickhouse_connect
import pytest

from tests.harness.logins import hashed, make_certificate, users_xml, write_xml
from tests.harness.server import ENVIRONMENT, HOST, Server, binary, cli, free_port
from tests.harness.waiting import wait_until

LONG = "SELECT number FROM numbers(900000)"
LONG_ANSWER = b"".join(b"%d\n" % n for n in range(900_000))


def https_settings(port, certificate, key):
    files = f"<certificateFile>{certificate}</certificateFile><privateKeyFile>{key}</privateKeyFile>"
    server = f"<server>{files}<verificationMode>none</verificationMode></server>"
    return f"<https_port>{port}</https_port><openSSL>{server}</openSSL>"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("https"), free_port()
    certificate, key = make_certificate(folder)
    config = write_xml(folder / "config.xml", https_settings(port, certificate, key) + users_xml(default=hashed("pw")))
    with Server(args=["--config", str(config)]) as server:
        url = f"https://{HOST}:{port}"
        options = ("--url", url, "--ca-file", certificate, "--password", "pw")
        yield SimpleNamespace(server=server, port=port, url=url, certificate=certificate, key=key, options=options)


def connect(port, certificate):
    context = ssl.create_default_context(cafile=certificate)
    return context.wrap_socket(
        socket.create_connection((HOST, port), 60), server_hostname=HOST, suppress_ragged_eofs=False
    )


def answers_ping(port, certificate):
    connection = http.client.HTTPSConnection(HOST, port, context=ssl.create_default_context(cafile=certificate))
    try:
        connection.request("GET", "/ping")
        return connection.getresponse().read() == b"Ok.\n"
    except OSError:
        return False


def start_https(start_server, tmp_path, **settings):
    port, (certificate, key) = free_port(), make_certificate(tmp_path)
    server = start_server(https_port=port, https_certificate_file=certificate, https_private_key_file=key, **settings)
    return server, port, certificate


@pytest.mark.parametrize("version", [("--tls-max", "1.2"), ("--tlsv1.3",), ("--http1.0",)])
def test_curl_uploads_and_downloads(site, version):
    def curl(target, data, user="default:pw"):
        command = [
            "curl",
            "-sS",
            "--noproxy",
            "*",
            "--cacert",
            site.certificate,
            *version,
            "-u",
            user,
            "--data-binary",
            "@-",
        ]
        return subprocess.run([*command, site.url + target], input=data, capture_output=True, check=True).stdout

    curl("/", b"CREATE OR REPLACE TABLE t (n UInt32) ENGINE = MergeTree ORDER BY n")
    assert b"Code: 516" in curl("/?query=INSERT+INTO+t+FORMAT+TSV", LONG_ANSWER, "default:guess")
    curl("/?query=INSERT+INTO+t+FORMAT+TSV", LONG_ANSWER)
    assert curl("/", b"SELECT n FROM t ORDER BY n") == LONG_ANSWER


def test_clickhouse_connect_logs_in(site):
    reach = {"host": HOST, "port": site.port, "secure": True, "ca_cert": str(site.certificate)}
    client = clickhouse_connect.get_client(**reach, password="pw")
    client.command("CREATE TABLE driver (s String) ENGINE = MergeTree ORDER BY s")
    client.insert("driver", [["a"], ["b"]])
    assert client.query("SELECT max(s), currentUser() FROM driver").result_rows == [("b", "default")]
    with pytest.raises(clickhouse_connect.driver.exceptions.DatabaseError, match="516"):
        clickhouse_connect.get_client(**reach, password="guess")


def test_the_commands_speak_it(site):
    assert cli("import", *site.options, "--table", "imported", "-", stdin=b"n\n" + LONG_ANSWER).returncode == 0
    assert cli("client", *site.options, "-q", "SELECT n FROM imported ORDER BY n").stdout == LONG_ANSWER
    late_error = cli("client", *site.options, "-q", "SELECT throwIf(number = 3000000) FROM numbers(3000001)")
    assert b"Code: 395" in late_error.stderr
    report = cli("benchmark", *site.options, "-c", 3, "-i", 12, "-q", "SELECT 1", "-q", LONG).stdout
    assert b"Queries: 12\nErrors: 0" in report


@pytest.mark.parametrize("command", [("client", "-q", "SELECT 1"), ("benchmark", "-i", 1, "-q", "SELECT 1")])
def test_the_commands_verify_the_server(site, tmp_path, command):
    other, _ = make_certificate(tmp_path, "other")
    for options, complaint in (
        (("--url", site.url), "self-signed"),
        (("--url", site.url, "--ca-file", other), "self-signed"),
        (("--url", f"https://localhost:{site.port}", "--ca-file", site.certificate), "hostname mismatch"),
        (("--url", site.url, "--ca-file", tmp_path / "missing"), "No such file"),
        (("--url", site.server.url, "--ca-file", site.certificate), "https://"),
        (("--url", site.server.url.replace("http", "https")), "TLS failed"),
    ):
        result = cli(*command, *options, "--password", "pw")
        assert (result.returncode, complaint in result.stderr.decode()) == (1, True), result.stderr


def test_a_certificate_for_another_address_is_refused(start_server, tmp_path):
    port, (certificate, key) = free_port(), make_certificate(tmp_path, hosts="IP:127.0.0.2,DNS:localhost")
    start_server(https_port=port, https_certificate_file=certificate, https_private_key_file=key)
    results = [
        cli("client", "--url", f"https://{host}:{port}", "--ca-file", certificate, "-q", "SELECT 1")
        for host in (HOST, "localhost")
    ]
    assert (b"IP address mismatch" in results[0].stderr, results[1].stdout) == (True, b"1\n")


def test_pipelined_and_long_requests_end_with_a_proper_close(site):
    ask = "GET /?password=pw&query=SELECT+length('{}')&max_query_size=1M HTTP/1.1\r\n{}\r\n"
    with connect(site.port, site.certificate) as connection:
        connection.sendall((ask.format("x" * 600_000, "") + ask.format("x", "Connection: close\r\n")).encode())
        answers = connection.makefile("rb").read().split(b"HTTP/1.1 200")[1:]
    assert [answer.partition(b"\r\n\r\n")[2] for answer in answers] == [b"600000\n", b"1\n"]


def test_a_client_that_leaves_cancels_its_query(site):
    running = "SELECT count() FROM system.processes WHERE query_id = 'left'"
    with connect(site.port, site.certificate) as connection:
        connection.sendall(
            b"GET /?password=pw&query_id=left&query=SELECT+sum(number)+FROM+system.numbers HTTP/1.1\r\n\r\n"
        )
        wait_until(lambda: site.server.query(running, password="pw") == "1\n")
    wait_until(lambda: site.server.query(running, password="pw") == "0\n")


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
def test_old_versions_plain_text_and_noise_are_turned_away(site):
    old = ssl.create_default_context(cafile=site.certificate)
    old.set_ciphers("ALL:@SECLEVEL=0")
    old.minimum_version, old.maximum_version = ssl.TLSVersion.TLSv1, ssl.TLSVersion.TLSv1_1
    with pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION"):
        old.wrap_socket(socket.create_connection((HOST, site.port)), server_hostname=HOST)
    with socket.create_connection((HOST, site.port), 60) as plain:
        plain.sendall(b"GET /?password=pw&query=SELECT+1 HTTP/1.1\r\n\r\n")
        assert plain.makefile("rb").read().endswith(b"\r\n\r\nThis port speaks HTTPS.\n")
    with connect(site.port, site.certificate) as connection:
        os.write(connection.fileno(), b"\x17\x03\x03\x00\x40" + bytes(64))
        with pytest.raises(ssl.SSLError, match="BAD_RECORD_MAC"):
            connection.recv(1)
    assert answers_ping(site.port, site.certificate)


def test_a_stalled_handshake_is_closed_and_holds_nobody_up(start_server, tmp_path):
    _, port, certificate = start_https(start_server, tmp_path, http_receive_timeout=0.5, keep_alive_timeout=0)
    stalled = [socket.create_connection((HOST, port), 60) for _ in range(20)]
    for connection in stalled[::2]:
        connection.sendall(b"\x16\x03\x01\x02\x00\x01")
    assert wait_until(lambda: answers_ping(port, certificate))
    assert {connection.recv(1) for connection in stalled} == {b""}


def test_a_renewed_certificate_is_taken_up_and_a_broken_one_is_not(start_server, tmp_path):
    server, port, certificate = start_https(start_server, tmp_path, config_reload_interval_ms=10)
    make_certificate(tmp_path)
    wait_until(lambda: answers_ping(port, certificate))
    (tmp_path / "server.key").write_text("lost")
    assert server.error("SYSTEM RELOAD CONFIG").code == 454
    assert answers_ping(port, certificate)


@pytest.mark.parametrize("switch", ["<https_only>1</https_only>", '<http_port remove="remove"/>'])
def test_plain_http_can_be_switched_off(site, tmp_path, switch):
    port, plain = free_port(), free_port()
    config = write_xml(tmp_path / "config.xml", https_settings(port, site.certificate, site.key) + switch)
    command = [binary(), "server", "--config", config, "--data-dir", tmp_path / "data", "--http-port", str(plain)]
    with subprocess.Popen(command, env=ENVIRONMENT) as process:
        try:
            wait_until(lambda: answers_ping(port, site.certificate))
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection((HOST, plain))
        finally:
            process.terminate()
    assert process.returncode == 0


def test_a_bad_certificate_stops_the_start_and_is_named(site, tmp_path):
    _, other_key = make_certificate(tmp_path, "other")
    locked = tmp_path / "locked.key"
    subprocess.run(["openssl", "pkey", "-in", site.key, "-aes128", "-passout", "pass:word", "-out", locked], check=True)
    for settings, complaint in (
        (https_settings(1, tmp_path / "missing", site.key), "missing: No such file"),
        (https_settings(1, site.key, site.key), f"a certificate in PEM from {site.key}"),
        (https_settings(1, site.certificate, site.certificate), f"a private key in PEM from {site.certificate}"),
        (https_settings(1, site.certificate, other_key), "does not belong"),
        (https_settings(1, site.certificate, locked), "passphrase"),
        (https_settings(70000, site.certificate, site.key), "at most 65535"),
        (https_settings(1, site.certificate, site.key).replace(">none<", ">strict<"), "verificationMode"),
        ("<https_port>1</https_port>", "needs https_certificate_file"),
        ("<https_only>1</https_only>", "nothing to listen on"),
    ):
        result = cli("server", "--config", write_xml(tmp_path / "config.xml", settings), "--data-dir", locked / "data")
        assert (result.returncode, complaint in result.stderr.decode()) == (1, True), result.stderr
