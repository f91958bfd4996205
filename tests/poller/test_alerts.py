import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.tools import find_tool

RULES = Path(__file__).parents[2] / "deploy/prometheus/poller-alerts.yml"


@pytest.mark.parametrize(("threshold", "passes"), [("86400", True), ("3600", False)])
def test_the_rules_pass_their_tests_and_a_spoiled_copy_does_not(tmp_path, threshold, passes):
    (tmp_path / RULES.name).write_text(RULES.read_text().replace("86400", threshold))
    tests = shutil.copy(RULES.with_suffix(".test.yml"), tmp_path)
    done = subprocess.run([find_tool("promtool"), "test", "rules", tests], capture_output=True, text=True, timeout=120)
    assert (done.returncode == 0) == passes, done.stdout + done.stderr
