"""Topic segmentation of Japanese text: `kugiri.Segmenter().segment(text)`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kugiri.errors import KugiriError
    from kugiri.events import Event
    from kugiri.history.history import History, Hit
    from kugiri.history.subjects.subjects import Subject
    from kugiri.segmenter import Segmenter
    from kugiri.watch.watcher import Match, Watcher

__all__ = ["Event", "History", "Hit", "KugiriError", "Match", "Segmenter", "Subject", "Watcher"]

_HOMES = {
    "Event": "events",
    "History": "history.history",
    "Hit": "history.history",
    "KugiriError": "errors",
    "Match": "watch.watcher",
    "Segmenter": "segmenter",
    "Subject": "history.subjects.subjects",
    "Watcher": "watch.watcher",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command can set up BLAS before numpy is imported.
    if name not in _HOMES:
        raise AttributeError(f"module 'kugiri' has no attribute {name!r}")
    return getattr(import_module(f"kugiri.{_HOMES[name]}"), name)
