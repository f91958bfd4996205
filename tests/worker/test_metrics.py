import re
from pathlib import Path

from prometheus_client import generate_latest

from kugiri.worker import metrics  # noqa: F401


def test_the_docs_list_every_metric_and_no_other():
    served = set(re.findall(r"^# TYPE (kugiri_\w+)", generate_latest().decode(), re.MULTILINE))
    page = (Path(__file__).parents[2] / "docs" / "monitoring.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `(kugiri_\w+)", page, re.MULTILINE)) == served
