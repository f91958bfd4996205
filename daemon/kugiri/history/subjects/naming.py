"""What a reader would call a subject."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from kugiri.history.store.reading import Excerpt

KEYWORDS = 6
_CANDIDATES = 20
_READ_PASSAGES, _READ_CHARS = 20, 600
_HALF_WORTH_CHARS = 100  # a keyword that first comes this far into a passage counts half
_LONGEST_KEYWORD = 40
_NAME_CHARS = 10  # a shorter keyword gets a second beside it
_NOUN_RUN = re.compile(r"(?:[^\Wぁ-ゖ_]|(?<=[A-Za-z0-9])[-. ](?=[A-Za-z0-9]))+")


def shared_keywords(excerpts: Sequence[Excerpt], subjects_using: Mapping[str, int]) -> list[str]:
    """The passages' keywords that most of them use, in their titles above all, and that other subjects do not."""
    excerpts = excerpts[:_READ_PASSAGES]
    votes = Counter[str]()
    for excerpt in excerpts:
        for place, keyword in enumerate(excerpt.keywords):
            votes[keyword[:_LONGEST_KEYWORD]] += len(excerpt.keywords) - place
    texts = [(excerpt.title or "", excerpt.text[:_READ_CHARS] or " ".join(excerpt.keywords)) for excerpt in excerpts]
    runs = Counter(run for title, text in texts for run in dict.fromkeys(_NOUN_RUN.findall(f"{title}\n{text}")))
    shared_runs = [run for run, count in runs.most_common() if count > len(texts) / 2 and len(run) <= _LONGEST_KEYWORD]

    def worth(keyword: str) -> float:
        places = [text.find(keyword) for _, text in texts]
        spread = sum(1 / (1 + place / _HALF_WORTH_CHARS) for place in places if place >= 0)
        spread += sum(keyword in title for title, _ in texts)
        return float(spread**2 * (votes[keyword] ** 0.5 * len(keyword) / subjects_using.get(keyword, 1)) ** 0.5)

    chosen: list[str] = []
    for part in sorted((keyword for keyword, _ in votes.most_common(_CANDIDATES)), key=worth, reverse=True):
        keyword = next((run for run in shared_runs if part in run), part)  # 浅田 becomes 浅田真央
        if not any(keyword.lower() in other.lower() or other.lower() in keyword.lower() for other in chosen):
            chosen.append(keyword)
    return chosen[:KEYWORDS]


def name_of(keywords: Sequence[str]) -> str:
    return "、".join(keywords[: 1 if keywords and len(keywords[0]) >= _NAME_CHARS else 2])
