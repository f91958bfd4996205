"""The Grafana panels and the alert rules, on a real Prometheus that scrapes a real worker."""

import functools
import itertools
import json
import re
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import yaml

from kugiri.demo.embedded.processes import LOOPBACK, free_port
from tests.support.rig import TEACHING, make_posts, wait_until
from tests.support.tools import find_tool

DEPLOY = Path(__file__).parents[2] / "deploy"
PANELS = json.loads((DEPLOY / "grafana/dashboards/kugiri.json").read_text())["panels"]
(GROUP,) = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"]


def start_prometheus(processes, worker):
    """Gives a function that answers a query."""
    target = {"job_name": "kugiri", "static_configs": [{"targets": [f"{LOOPBACK}:{worker.port}"]}]}
    config, port = processes.folder / "prometheus.yml", free_port()
    config.write_text(yaml.safe_dump({"global": {"scrape_interval": "500ms"}, "scrape_configs": [target]}))
    flags = {
        "config.file": config,
        "storage.tsdb.path": config.with_name("tsdb"),
        "web.listen-address": f"{LOOPBACK}:{port}",
    }
    processes.start_server([find_tool("prometheus"), *(f"--{name}={value}" for name, value in flags.items())], port)

    def query(expression):
        url = f"http://{LOOPBACK}:{port}/api/v1/query?{urlencode({'query': expression})}"
        try:
            with build_opener(ProxyHandler({})).open(url, timeout=30) as answer:
                return [series for series in json.load(answer)["data"]["result"] if series["value"][1] != "NaN"]
        except HTTPError as refusal:
            assert refusal.code == 503, f"{expression}: {refusal.read()}"  # 503 while it starts
            return []

    return query


def test_every_panel_has_data_and_every_rule_selects_real_series(processes, rig):
    worker = rig.start_worker()
    query = start_prometheus(processes, worker)
    wait_until(lambda: query("kugiri_posts_total"), "the first scrape")
    posts = [{"id": "bread", "text": TEACHING}, *make_posts(5)]
    rig.send(posts)
    rig.wait_for_events(posts)

    for target in [target for panel in PANELS for target in panel["targets"]]:
        expression = re.sub(r"\$__\w+", "1m", target["expr"])  # Grafana's own intervals
        series = wait_until(functools.partial(query, expression), expression)
        assert {*re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))} <= {*series[0]["metric"]}
    for rule in GROUP["rules"]:
        selectors = re.findall(r"\b(?:kugiri_\w+|up)(?:{.*?})?", rule["expr"])
        assert selectors and all(map(query, selectors)), rule["alert"]


def test_every_alert_is_seen_both_firing_and_silent_in_the_rule_tests():
    tests = yaml.safe_load((DEPLOY / "prometheus/alerts.test.yml").read_text())["tests"]
    seen = {(check["alertname"], "exp_alerts" in check) for test in tests for check in test["alert_rule_test"]}
    assert seen == {*itertools.product([rule["alert"] for rule in GROUP["rules"]], [True, False])}
