"""Scores search, watch and subjects: python -m bench.history.accuracy CORPUS LABELS...

LABELS is a JSON file of `posts`, a list of the corpus's ids, and of `queries` and `stories`, each {name: [ids]}.
"""

import argparse
import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean

from bench.sets import print_table
from kugiri import History, Segmenter, Watcher
from kugiri.cli.inputs import Inputs


def average_precision(ranked: Sequence[str], relevant: set[str]) -> float:
    places = [place for place, post in enumerate(ranked, 1) if post in relevant]
    return sum(found / place for found, place in enumerate(places, 1)) / len(relevant)


def f_measure(found: set[object], wanted: set[object]) -> str:
    right = len(found & wanted)
    return (
        f"{200 * right / (len(found) + len(wanted)):.1f} ({right / max(len(found), 1):.0%}, {right / len(wanted):.0%})"
    )


def pairs(groups: Iterable[Sequence[str]]) -> set[object]:
    return {frozenset(pair) for group in groups for pair in combinations(group, 2)}


def scores(corpus: Path, labels: Mapping) -> list[str]:
    labelled, queries = set(labels["posts"]), labels["queries"]
    events = list(Segmenter().segment_many(post for post in Inputs([corpus]).posts() if post.id in labelled))
    history, watcher = History(), Watcher(*queries)
    history.add(events)
    hits = {query: history.search(query, limit=len(events)) for query in queries}
    ranked = {query: list(dict.fromkeys(hit.post_id for hit in hits[query])) for query in queries}
    wanted = {(query, post) for query, posts in queries.items() for post in posts}
    return [
        f"{100 * fmean(average_precision(ranked[query], set(posts)) for query, posts in queries.items()):.1f}",
        f_measure({(query, hit.post_id) for query in queries for hit in hits[query] if hit.match}, wanted),
        f_measure({(match.query, match.post_id) for event in events for match in watcher.check([event])}, wanted),
        f_measure(pairs(subject.post_ids for subject in history.subjects()), pairs(labels["stories"].values())),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("labels", type=Path, nargs="+")
    given = parser.parse_args()
    rows = [[path.stem, *scores(given.corpus, json.loads(path.read_bytes()))] for path in given.labels]
    print_table("Search and subjects", ["labels", "search: MAP", "`match`: F", "watch: F", "subjects: F"], rows)


if __name__ == "__main__":
    main()
