"""Requests as a browser makes them for a page of another origin. test_console.py has a real browser do it."""

import pytest

from tests.harness.logins import basic
from tests.harness.server import Server
from tests.integration.test_http_forms import FORM, form

BROWSER = {"User-Agent": "Mozilla/5.0", "Accept-Language": "en"}
HERE = {"Host": "127.0.0.1:8123"}


@pytest.fixture(scope="module")
def server():
    lists = ["http_allowed_hosts=db.example, stoa", "http_allowed_origins=https://app.example"]
    with Server(args=["--set", lists[0], "--set", lists[1]]) as running:
        yield running


def codes(server, headers):
    """The error codes of each way to ask, or None where there is none."""
    headers = {**HERE, **headers}
    answers = [
        server.request("GET", "/?query=SELECT+1", None, headers),
        server.request("GET", "/metrics", None, headers),
        server.request("POST", "/", b"SELECT 1", headers),
        server.request("POST", "/", form(query="SELECT 1"), {**FORM, **headers}),
        server.request(
            "POST", "/import?table=t", form(f="n\n1\n").replace(b"name=", b"filename="), {**FORM, **headers}
        ),
    ]
    assert not any("Access-Control-Allow-Origin" in fields for _, fields, _ in answers)
    return {fields["X-ClickHouse-Exception-Code"] for _, fields, _ in answers}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://evil.example"},
        {"Origin": "null"},
        {"Origin": ""},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "http://127.0.0.1:8123.evil.example"},
        {"Origin": "https://app.example.evil.example"},
        {"Origin": "http://app.example"},
        {"Origin": "http://evil.example", "Sec-Fetch-Site": "none"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Referer": "http://evil.example/http://127.0.0.1:8123/"},
        {"Host": "evil.example:8123"},
        {"Host": "evil.example", "Origin": "http://evil.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "127.0.0.1.evil.example"},
        {"Host": "localhost.evil.example"},
        {"Host": "evildb.example"},
        {"Host": "evil.example", **basic("default", "")},
        BROWSER,
    ],
)
def test_another_origin_is_refused(server, headers):
    assert codes(server, headers) == {"497"}


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Host": "LOCALHOST.:9"},
        {"Host": "[::1]:8123"},
        {"Host": "192.0.2.1"},
        {"Host": "stoa:8123"},
        {"Host": "db.example", "Origin": "https://db.example", **BROWSER},
        {"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin", **BROWSER},
        {"Origin": "https://app.example", "Sec-Fetch-Site": "cross-site", **BROWSER},
        {"Sec-Fetch-Site": "none", **BROWSER},
        {"Sec-Fetch-Mode": "cors", "Accept-Language": "*", "User-Agent": "node"},
    ],
)
def test_programs_proxies_and_the_servers_own_pages_are_served(server, headers):
    assert codes(server, headers) == {None}


def test_a_password_allows_any_host_but_no_other_origin(start_server):
    server = start_server(prefix=["env", "STOA_PASSWORD=pw"])
    assert codes(server, {"Host": "any.example", **basic("default", "pw")}) == {None}
    assert codes(server, {"Origin": "http://evil.example", **basic("default", "pw")}) == {"497"}
