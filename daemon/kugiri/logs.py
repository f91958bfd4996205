"""Logs on standard error: readable on a terminal, one JSON object a line elsewhere. They hold no post text."""

import logging
import sys
import traceback
from typing import TextIO

import structlog
from structlog.typing import EventDict, ExcInfo, Processor

from kugiri.terminal import printable

LEVELS = ("debug", "info", "warning", "error")
FORMATS = ("auto", "console", "json")
# These log every retry, and below WARNING whole messages. We report their failures once, in our own words.
KAFKA_LIBRARIES = ("aiokafka", "faust", "mode", "asyncio")


def configure_logging(level: str = "info", format: str = "auto") -> None:
    """Renders all stdlib logging. Fields go in `extra`: log.info("sent", extra={"posts": 3})."""
    terminal = sys.stderr.isatty()
    processors: list[Processor] = [structlog.stdlib.ProcessorFormatter.remove_processors_meta]
    if format == "json" or (format == "auto" and not terminal):
        processors += [
            structlog.processors.TimeStamper("iso"),
            structlog.processors.ExceptionRenderer(_trace),
            structlog.processors.JSONRenderer(),
        ]
    else:
        renderer = structlog.dev.ConsoleRenderer(colors=terminal, exception_formatter=_write_trace, sort_keys=False)
        processors += [structlog.processors.TimeStamper("%H:%M:%S", utc=False), _harmless, renderer]
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[structlog.stdlib.add_log_level, structlog.stdlib.ExtraAdder()], processors=processors
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("kugiri").setLevel(level.upper())
    for name in KAFKA_LIBRARIES:
        logging.getLogger(name).setLevel(logging.WARNING if level == "debug" else logging.CRITICAL + 1)


def _trace(exc_info: ExcInfo) -> str:
    """Where it was raised and its type, without its message, which may quote a post."""
    kind, _, frames = exc_info
    return "".join(traceback.format_tb(frames)) + kind.__name__


def _write_trace(stream: TextIO, failure: ExcInfo) -> None:
    stream.write("\n" + _trace(failure))


def _harmless(_logger: object, _level: str, entry: EventDict) -> EventDict:
    return {name: printable(value) if isinstance(value, str) else value for name, value in entry.items()}
