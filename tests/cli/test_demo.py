import contextlib
import functools
import http.server
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import urllib.request

import psutil
import pytest

from kugiri.demo.embedded.processes import LOOPBACK, free_port
from kugiri.demo.samples import SAMPLES
from tests.support.rig import KUGIRI, wait_until

DEMO = (*KUGIRI, "demo", "--web-port", "0")
FEED = """<rss version="2.0"><channel><title>日記</title>
<item><guid>entry</guid><title>雨の日</title><description>一日じゅう雨だった。</description></item></channel></rss>"""

pytestmark = pytest.mark.slow


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_once_gives_every_sample_its_event_and_ignores_the_shells_servers():
    nowhere = f"{LOOPBACK}:{free_port()}"
    environment = {**os.environ, "KUGIRI_REDIS": f"redis://{nowhere}", "KUGIRI_BROKER": nowhere}
    result = subprocess.run([*DEMO, "--once", "--json", "--method", "variation"], capture_output=True, env=environment)
    assert result.returncode == 0, result.stderr
    events = [json.loads(line) for line in result.stdout.splitlines()]
    samples = {post["id"]: post["text"] for post in map(json.loads, SAMPLES.read_bytes().splitlines())}
    assert {event["post_id"]: "".join(s["text"] for s in event["segments"]) for event in events} == samples
    assert {event["method"] for event in events} == {"variation"}


def test_a_file_and_a_feed(tmp_path):
    (tmp_path / "feed.xml").write_text(FEED, encoding="utf-8")
    (tmp_path / "post.txt").write_text("朝から晴れていた。", encoding="utf-8")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer((LOOPBACK, 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sources = [tmp_path / "post.txt", f"http://{LOOPBACK}:{server.server_port}/feed.xml"]
        result = subprocess.run([*DEMO, "--once", *sources], capture_output=True, text=True)
        server.shutdown()
    assert result.returncode == 0, result.stderr
    assert all(text in result.stdout for text in ("朝から晴れていた。", "一日じゅう雨だった。", "2 of 2 posts"))


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -9)])
def test_it_serves_the_dashboard_and_leaves_nothing_behind(processes, tmp_path, ending, status):
    demo = processes.start(DEMO, stdout=subprocess.PIPE, env={**os.environ, "TMPDIR": str(tmp_path)})
    address = re.search(r"http://\S+", demo.stdout.readline().decode()).group()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
        assert b"kugiri" in page.read()
    hint = next(line for line in demo.stdout if line.startswith(b"See words")).decode().removeprefix("See words")
    assert b"learned words" in subprocess.check_output(shlex.split(hint), env={**os.environ, "PATH": ""})
    children = psutil.Process(demo.pid).children(recursive=True)
    assert len(children) >= 4 and any(tmp_path.iterdir())

    demo.send_signal(ending)
    assert demo.wait(20) == status
    wait_until(lambda: not any(map(is_running, children)), "its children to end", 10)
    assert not any(tmp_path.iterdir())


def test_without_the_extra_it_says_what_to_install():
    script = "import sys; sys.modules['confluent_kafka'] = None; from kugiri.cli.main import main; main()"
    result = subprocess.run([sys.executable, "-c", script, *DEMO[3:]], capture_output=True, text=True)
    assert result.returncode == 1
    assert "`demo` extra" in result.stderr and "Traceback" not in result.stderr
