"""Each file passes the tool that checks its kind, and the tool refuses a spoiled copy."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.support.tools import find_tool

ROOT = Path(__file__).parents[2]
COMPOSE = "docker-compose --profile poller --profile monitoring -f {} config -q"
KUBERNETES = "kubernetes-validate --strict {}"
UNIT = "deploy/systemd/kugiri.service"


@pytest.mark.parametrize(
    ("command", "file", "right", "wrong"),
    [
        (COMPOSE, "docker-compose.yml", "healthcheck:", "healthcheque:"),
        ("hadolint {}", "deploy/Dockerfile", "USER 10001:10001", "USER root"),
        (KUBERNETES, "deploy/kubernetes/config.yaml", "\ndata:", "\ndate:"),
        (KUBERNETES, "deploy/kubernetes/worker.yaml", "livenessProbe", "livelinessProbe"),
        (KUBERNETES, "deploy/kubernetes/dashboard.yaml", "targetPort", "toPort"),
        ("systemd-analyze verify --recursive-errors=no {}", UNIT, "ProtectHome", "ProtectHouse"),
        ("systemd-analyze security --offline=true --threshold=15 {}", UNIT, "CapabilityBoundingSet=", ""),
        ("promtool check config {}", "deploy/prometheus/prometheus.yml", "poller-alerts.yml", "absent.yml"),
        ("promtool test rules {}", "deploy/prometheus/alerts.test.yml", "values: 7x20", "values: 0x20"),
    ],
)
def test_the_file_is_valid(command, file, right, wrong, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    tool, *arguments = command.split()
    program = find_tool(tool)

    def check(root):
        words = [argument.format(root / file) for argument in arguments]
        return subprocess.run([program, *words], capture_output=True, text=True, timeout=120)

    done = check(ROOT)
    assert done.returncode == 0, done.stdout + done.stderr

    shutil.copytree(ROOT / "deploy", tmp_path / "deploy")
    (tmp_path / file).write_text((ROOT / file).read_text().replace(right, wrong))
    assert check(tmp_path).returncode != 0
