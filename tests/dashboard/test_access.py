import subprocess

import pytest

from kugiri.dashboard.access import check_exposure
from kugiri.errors import OptionError
from kugiri.history.store.writing import key_of
from tests.support.dashboard import make_event

POST = {"text": "肉じゃがを作った。"}
TOKEN = "a-token-for-the-tests"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_beyond_loopback_a_token_is_required(host):
    for token in (None, ""):
        with pytest.raises(OptionError, match="KUGIRI_TOKEN"):
            check_exposure(host, token)
    check_exposure(host, TOKEN)


def test_the_command_refuses_what_would_be_unsafe_or_cannot_work(new_dashboard, shared_dashboard):
    for arguments, cause in [
        (["--web-host", "0.0.0.0"], "KUGIRI_TOKEN"),
        (["--token", "合言葉"], "ASCII"),
        (["--web-port", str(shared_dashboard.port)], "--web-port"),
    ]:
        done = subprocess.run(new_dashboard(*arguments).command, capture_output=True, text=True, timeout=60)
        assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr


def test_with_a_token_only_the_empty_page_and_the_probe_are_open(new_dashboard):
    dashboard = new_dashboard("--token", TOKEN)
    dashboard.publish(make_event("a"))
    dashboard.start()
    for path, body in [("/api/status", None), (f"/api/post?key={key_of('a')}", None), ("/segment", POST)]:
        for given in ("", "Bearer", "Bearer wrong", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer \xe9"):
            status, answer, headers = dashboard.request(path, body, Authorization=given)
            assert (status, answer["reason"], headers["WWW-Authenticate"]) == (401, "unauthorized", "Bearer")
    assert dashboard.request("/segment", POST, Authorization=f"Bearer {TOKEN}", Host="kugiri.example")[0] == 200
    assert [dashboard.request(path)[0] for path in ("/", "/static/js/main.js", "/healthz")] == [200] * 3
    assert TOKEN not in dashboard.log.read_text()


@pytest.mark.parametrize("host", ["rebound.example", "127.0.0.1.example:6067", "localhost.example", "a@localhost"])
def test_a_name_that_only_resolves_to_loopback_is_refused(shared_dashboard, host):
    status, answer, _ = shared_dashboard.request("/api/status", Host=host)
    assert status == 403 and "Host" in answer["error"]


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:6067"])
def test_a_tunnel_from_any_loopback_port_is_served(shared_dashboard, host):
    assert shared_dashboard.request("/segment", POST, Host=host, Origin=f"http://{host}")[0] == 200


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1"])
def test_another_sites_page_cannot_make_it_work(shared_dashboard, origin):
    status, answer, headers = shared_dashboard.request("/segment", POST, Origin=origin)
    assert status == 403 and "Origin" in answer["error"]
    assert "Access-Control-Allow-Origin" not in headers


@pytest.mark.parametrize("path", ["/", "/static/js/main.js", "/api/status", "/missing"])
def test_every_answer_carries_a_strict_policy(shared_dashboard, path):
    headers = shared_dashboard.request(path)[2]
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_only_the_static_folder_is_served(shared_dashboard):
    for path in ("/static/", "/static/../app.py", "/static/%2e%2e/app.py"):
        assert shared_dashboard.request(path)[0] in (403, 404)
