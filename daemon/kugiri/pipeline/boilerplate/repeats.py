"""Lines that one source repeats in post after post."""

from collections.abc import Sequence
from itertools import compress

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
        places = [
            *range(min(_FIRST_LINES, len(lines))),
            *range(max(_FIRST_LINES, len(lines) - _LAST_LINES), len(lines)),
        ]
        salt, own = hash(source), (hash(post_id),)
        keys = [hash(lines[place]) ^ salt for place in places]
        holders = [self._recent.get(key) or self._older.get(key, ()) for key in keys]
        seen = [(place, key, posts) for place, key, posts in zip(places, keys, holders, strict=True) if posts]
        if remember:
            if len(self._recent) > REMEMBERED_LINES:
                self._recent, self._older = {}, self._recent
            is_new = not _is_copy([len(lines[place]) for place in places], list(map(bool, holders)))
            self._recent.update(dict.fromkeys(keys, own))
            for _, key, posts in seen:
                self._recent[key] = (
                    posts + own if is_new and own[0] not in posts and len(posts) <= OTHER_POSTS else posts
                )
        return [place for place, _, posts in seen if len(posts) - (own[0] in posts) >= OTHER_POSTS]


def _is_copy(lengths: list[int], is_old: list[bool]) -> bool:
    """Or an update, which says nothing of what is furniture: it opens with an old story, or has hardly any new text."""
    opening, old = sum(lengths[: [*is_old, False].index(False)]), sum(compress(lengths, is_old))
    return opening > 0.5 * sum(lengths) or old > max(0.8 * sum(lengths), _LONGEST_FOOTER)
