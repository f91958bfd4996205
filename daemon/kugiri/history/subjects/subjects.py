"""From stored passages to subjects."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from itertools import combinations
from statistics import fmean
from urllib.parse import urlsplit

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from kugiri.database import Database
from kugiri.history.scope import JAPAN, Scope, day_of
from kugiri.history.store.reading import Excerpt, count_by_day, latest_passages, read_bags, read_excerpts
from kugiri.history.subjects.grouping import group
from kugiri.history.subjects.naming import name_of, shared_keywords
from kugiri.history.subjects.rising import Periods, Publication
from kugiri.history.subjects.signatures import SAME_STORY, signatures
from kugiri.history.terms import FIRST_CODE
from kugiri.history.vocabulary import Vocabulary

DEFAULT_PASSAGES = 20_000
TEMPLATE_OVERLAP = 0.35
HALF_ATTENTION_DAYS = 7
_COMPARED_PASSAGES, _COMPARED_CHARS = 5, 1_000


class Subject(Struct, kw_only=True):
    """A story that two or more posts share. Its posts and passages are in order of publication, the newest first."""

    name: str
    keywords: list[str]
    headline: str | None  # the title of its most typical post
    post_ids: list[str]
    posts_by_day: dict[date, int]
    sources: list[str]
    rising: bool
    rise: float  # 0 unless it is rising; the greater, the less likely by chance
    passages: list[Excerpt]


def find_subjects(database: Database, vocabulary: Vocabulary, scope: Scope, passages: int | None) -> list[Subject]:
    """Among the last `passages` to be published. Rising subjects come first, and then the largest of late."""
    with database.transaction() as db:
        numbers = latest_passages(db, scope, passages)[::-1]
        stored = read_bags(db, numbers, FIRST_CODE)  # codes and words
    # Grouping takes long, and the database is free meanwhile. A post that has been deleted by the end is left out.
    rows = signatures(stored, vocabulary)[np.searchsorted(stored.numbers, numbers)]
    groups = defaultdict(list)
    for place, label in enumerate(group(rows, SAME_STORY).tolist()):
        groups[label].append(place)
    shared = [places[::-1] for places in groups.values() if len(places) > 1]
    number_at = numbers.tolist()
    with database.transaction() as db:
        excerpts = read_excerpts(db, [number_at[place] for places in shared for place in places])
        periods = Periods.of(count_by_day(db, set(stored.posts.tolist())), datetime.now(JAPAN).date())

    members = [{at: excerpts[number_at[at]] for at in places if number_at[at] in excerpts} for places in shared]
    stories = [each for each in members if _is_story(list(each.values()))]
    uses = Counter(word for each in stories for word in {word for one in each.values() for word in one.keywords})
    subjects = [_subject(list(each.values()), rows[list(each)], uses, periods) for each in stories]
    return sorted(subjects, key=lambda subject: (-subject.rise, -_attention(subject, periods.recent[1])))


def _is_story(excerpts: Sequence[Excerpt]) -> bool:
    """Not so if it is in one post, or is a template: what one publisher says in the same words inside many."""
    if len({excerpt.post_id for excerpt in excerpts}) < 2:
        return False
    if len({_publisher(each) for each in excerpts}) > 1 or sum(each.segment == 0 for each in excerpts) > 1:
        return True
    texts = [excerpt.text[:_COMPARED_CHARS] for excerpt in excerpts[:_COMPARED_PASSAGES]]
    triples = [{text[at : at + 3] for at in range(len(text))} for text in texts]
    overlaps = (len(one & other) / max(min(len(one), len(other)), 1) for one, other in combinations(triples, 2))
    return fmean(overlaps) < TEMPLATE_OVERLAP


def _subject(excerpts: list[Excerpt], rows: csr_array, keyword_uses: Mapping[str, int], periods: Periods) -> Subject:
    typical = [excerpts[place] for place in np.argsort(-(rows @ rows.sum(axis=0)), kind="stable").tolist()]
    posts = {excerpt.post_id: excerpt for excerpt in excerpts}
    published = [Publication(day, _publisher(post)) for post in posts.values() if (day := day_of(post.published_at))]
    keywords, rise = shared_keywords(typical, keyword_uses), periods.rise(published)
    return Subject(
        name=name_of(keywords) or typical[0].title or typical[0].post_id,
        keywords=keywords,
        headline=typical[0].title,
        post_ids=list(posts),
        posts_by_day=dict(sorted(Counter(each.day for each in published).items())),
        sources=[source for source, _ in Counter(post.source for post in posts.values()).most_common() if source],
        rising=rise > 0,
        rise=round(rise, 2),
        passages=excerpts,
    )


def _publisher(post: Excerpt) -> str:
    """The source, or else the URL's host. A post that has neither stands for itself."""
    with contextlib.suppress(ValueError):
        return post.source or urlsplit(post.url or "").hostname or post.post_id
    return post.post_id


def _attention(subject: Subject, last_day: date) -> float:
    """Its posts, each counting for less with its age. One with no date counts in full."""
    ages = [(max((last_day - day).days, 0), posts) for day, posts in subject.posts_by_day.items()]
    undated = len(subject.post_ids) - sum(posts for _, posts in ages)
    return undated + sum(posts / (1 + age / HALF_ATTENTION_DAYS) for age, posts in ages)
