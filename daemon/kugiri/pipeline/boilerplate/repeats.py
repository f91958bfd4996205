"""Lines that one source repeats in post after post."""

from collections.abc import Collection, Sequence
from itertools import count, filterfalse

OTHER_POSTS = 3  # that must have had a line
REMEMBERED_LINES = 150_000  # in each of two generations
_FIRST_LINES, _LAST_LINES = 15, 35  # of a long post, only these are looked at
_LONGEST_FOOTER = 200  # characters, of one that may be nearly all of a short post


class RepeatedLines:
    """Keeps hashes only, for as long as the process lives. A story that many sources carry is new to each of them."""

    def __init__(self) -> None:
        self._recent: dict[int, tuple[int, ...]] = {}  # for each source and line, the first few posts that had it
        self._older: dict[int, tuple[int, ...]] = {}

    def among(self, lines: Sequence[str], source: str, post_id: str, *, remember: bool) -> list[int]:
        """The places of the lines that other posts of the source have had. An edit or a redelivery is no other post."""
        skipped = max(len(lines) - _FIRST_LINES - _LAST_LINES, 0)
        lines = [*lines[:_FIRST_LINES], *lines[_FIRST_LINES + skipped :]]
        salt, own, recent, older = hash(source), hash(post_id), self._recent, self._older
        keys = [hash(line) ^ salt for line in lines]
        seen = {place: recent.get(key) or older[key] for place, key in enumerate(keys) if key in recent or key in older}
        if remember:
            if len(recent) > REMEMBERED_LINES:
                self._recent, self._older = {}, recent
            counts = bool(seen) and not _is_copy(list(map(len, lines)), seen)
            self._recent.update(dict.fromkeys(keys, (own,)))
            for place, posts in seen.items():
                is_another = counts and len(posts) <= OTHER_POSTS and own not in posts
                self._recent[keys[place]] = (*posts, own) if is_another else posts
        often = (place for place, posts in seen.items() if len(posts) - (own in posts) >= OTHER_POSTS)
        return [place if place < _FIRST_LINES else place + skipped for place in often]


def _is_copy(lengths: list[int], old_places: Collection[int]) -> bool:
    """Or an update, which says nothing of what is furniture: it opens with an old story, or has hardly any new text."""
    first_new = next(filterfalse(old_places.__contains__, count()))
    opening, old = sum(lengths[:first_new]), sum(map(lengths.__getitem__, old_places))
    return opening > 0.5 * sum(lengths) or old > max(0.8 * sum(lengths), _LONGEST_FOOTER)
