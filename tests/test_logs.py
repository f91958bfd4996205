import json
import subprocess
import sys

SCRIPT = """
import logging, sys
from kugiri.logs import configure_logging
configure_logging("debug", sys.argv[1])
logging.getLogger("aiokafka").debug("Sending %s", sys.argv[2])
try:
    raise ValueError(sys.argv[2])
except ValueError:
    logging.getLogger("kugiri.test").exception("it failed", extra={"topic": "a\\x1b[2Jb", "offset": 7})
"""


def logged(format):
    return subprocess.run([sys.executable, "-c", SCRIPT, format, "private"], capture_output=True, text=True).stderr


def test_json_off_a_terminal_without_what_an_exception_quotes():
    entry = json.loads(text := logged("auto"))
    assert (entry["event"], entry["level"], entry["offset"]) == ("it failed", "error", 7)
    assert entry["exception"].endswith("ValueError") and "private" not in text


def test_the_console_format_holds_no_control_sequence():
    text = logged("console")
    assert "it failed" in text and "offset=7" in text and "ValueError" in text
    assert "\x1b" not in text and "private" not in text
