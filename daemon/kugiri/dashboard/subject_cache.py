"""The subjects of each scope that a page has asked for. Grouping a large history takes seconds."""

import asyncio
import time
from dataclasses import dataclass

from kugiri.dashboard.recorder import Recorder
from kugiri.history.scope import Scope
from kugiri.history.subjects.subjects import Subject
from kugiri.worker.memory import return_free_pages

KEPT_SCOPES = 3
_USE_FOR_WORK = 10  # on a live feed, a grouping is used for this many times as long as it took


@dataclass
class Grouping:
    subjects: list[Subject]
    revision: int
    good_until: float


class SubjectCache:
    """It never gives a subject that holds the old text of a post that has been edited or deleted."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._groupings: dict[Scope, Grouping] = {}
        self._withdrawn_meanwhile: set[str] | None = None
        self._turn = asyncio.Lock()
        recorder.on_withdrawal = self._forget

    async def grouping(self, scope: Scope) -> Grouping:
        if not (grouping := self._usable(scope)):
            async with self._turn:
                grouping = self._usable(scope) or await self._group(scope)
        return grouping

    def _usable(self, scope: Scope) -> Grouping | None:
        kept = self._groupings.get(scope)
        return (
            kept if kept and (kept.revision == self._recorder.revision or time.monotonic() < kept.good_until) else None
        )

    async def _group(self, scope: Scope) -> Grouping:
        started, revision = time.monotonic(), self._recorder.revision
        withdrawn = self._withdrawn_meanwhile = set[str]()
        try:
            found = await asyncio.to_thread(self._find, scope)
        finally:
            self._withdrawn_meanwhile = None
        whole = [subject for subject in found if withdrawn.isdisjoint(subject.post_ids)]
        good_for = _USE_FOR_WORK * (time.monotonic() - started) if len(whole) == len(found) else 0
        self._groupings.pop(scope, None)
        self._groupings[scope] = grouping = Grouping(whole, revision, time.monotonic() + good_for)
        self._groupings = dict(list(self._groupings.items())[-KEPT_SCOPES:])
        return grouping

    def _find(self, scope: Scope) -> list[Subject]:
        found = self._recorder.history.subjects(source=scope.sources, since=scope.since, until=scope.until)
        return_free_pages()
        return found

    def _forget(self, post_ids: set[str]) -> None:
        if self._withdrawn_meanwhile is not None:
            self._withdrawn_meanwhile |= post_ids
        self._groupings = {
            scope: grouping
            for scope, grouping in self._groupings.items()
            if all(post_ids.isdisjoint(subject.post_ids) for subject in grouping.subjects)
        }
