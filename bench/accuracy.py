"""The accuracy tables, as Markdown: python -m bench.accuracy SETS_DIR [SECTION...]"""

import argparse
import copy
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.sets import SETS, headline, print_table, read_file, read_set
from kugiri.evaluation.outcomes import Outcome, SetScores, outcomes, score
from kugiri.evaluation.scores import calibration
from kugiri.options import CHOICES, Options
from kugiri.pipeline.pipeline import Pipeline
from kugiri.posts.groups import grouped

Row = list[object]

# As published. Bessho and Oku: F at ±0 and ±1 on society pages, then on international pages.
BESSHO_AND_OKU = {
    "none": ((79.8, 83.8), (87.9, 96.5)),
    "projection": ((81.8, 88.4), (89.9, 97.5)),
    "variance": ((81.8, 87.3), (88.9, 97.0)),
    "hybrid": ((81.8, 88.4), (89.9, 97.5)),  # "the same as projection"
    "texttiling": ((46.5, 59.2), (42.4, 59.9)),
}
# Abe et al.: precision, recall and F on joined news, then on blog posts.
ABE_ET_AL = {
    "texttiling": ((50.7, 47.0, 48.8), (8.6, 12.6, 10.2)),
    "noun-search": ((60.6, 74.5, 66.8), (23.1, 36.1, 28.2)),
    "threshold": ((83.2, 87.5, 85.3), (45.2, 69.8, 54.9)),
}


def options_for(name: str, **settings: Any) -> Options:
    return Options(granularity="subtopic" if name == "headings" else "topic", **settings)


@functools.cache
def run(folder: Path, name: str, *, count_given: bool = False, **settings: Any) -> SetScores:
    return score(outcomes(read_set(folder, name), options_for(name, **settings), count_given=count_given))


def joined(*figures: float | None) -> str:
    return " / ".join("-" if figure is None else f"{figure:.1f}" for figure in figures)


def picked(scores: SetScores, *names: str) -> str:
    return joined(*map(scores.tally.figures().__getitem__, names))


def methods(given: argparse.Namespace) -> None:
    def row(method: str) -> Row:
        tallies = (run(given.sets, name, method=method, model=given.model).tally for name in SETS)
        return [f"`{method}`", *map(headline, SETS, tallies)]

    print_table("F, or for a -single set the share left whole", ["", *SETS], map(row, CHOICES["method"]))


def blogs(given: argparse.Namespace) -> None:
    found = list(outcomes(read_set(given.sets, "blogs"), Options(model=given.model)))

    def category(outcome: Outcome) -> str:
        return (outcome.record.post.meta or {}).get("category", "")

    def row(name: str) -> Row:
        scores = score(each for each in found if name in ("all", category(each)))
        return [
            name,
            scores.tally.posts,
            scores.tally.true,
            picked(scores, "precision", "recall", "f"),
            picked(scores, "left_whole"),
        ]

    names = ["all", *sorted(set(map(category, found)))]
    print_table(
        "`auto` on real posts by unseen writers", ["", "posts", "cuts", "P / R / F", "left whole"], map(row, names)
    )


def bessho(given: argparse.Namespace) -> None:
    models = {"this model": given.model} | ({"the paper's preset": given.paper_model} if given.paper_model else {})

    def row(name: str) -> Row:
        settings = {"method": name} if name == "texttiling" else {"method": "variation", "estimate": name}
        ours = (run(given.sets, "news100", count_given=True, model=model, **settings) for model in models.values())
        theirs = (joined(*pages) for pages in BESSHO_AND_OKU[name])
        return [f"`{name}`", *theirs, *(picked(scores, "f", "f_within_1") for scores in ours)]

    header = ["", "paper, society", "paper, international", *models]
    print_table("Bessho and Oku's table 2: F at ±0 / ±1, count given, on news100", header, map(row, BESSHO_AND_OKU))


def abe(given: argparse.Namespace) -> None:
    sources = {"concepts": "concepts"} | ({"index": given.index} if given.index else {})

    def rows() -> Iterator[Row]:
        for method, (news, blogs) in ABE_ET_AL.items():
            for label, related in ({"": "concepts"} if method == "texttiling" else sources).items():
                runs = (
                    run(given.sets, n, method=method, model=given.model, related=related) for n in ("news", "diary")
                )
                on_news, on_diary = (picked(scores, "precision", "recall", "f") for scores in runs)
                yield [f"`{method}`" + (label and f", {label}"), joined(*news), on_news, joined(*blogs), on_diary]

    print_table("Abe et al.'s table 1: P / R / F", ["", "paper, news", "news", "paper, blogs", "diary"], rows())


def confidence(given: argparse.Namespace) -> None:
    kinds = {
        "blogs": ["blogs"],
        "other real posts": [name for name in SETS if name.startswith(("diary", "casual"))],
        "joined posts": [name for name in SETS if name.partition("-")[0] in ("news100", "news", "blog", "magazine")],
        "headings": ["headings"],
    }

    def rows() -> Iterator[Row]:
        for kind, names in kinds.items():
            runs = (run(given.sets, name, method="auto", model=given.model) for name in names)
            for band in calibration([verdict for scores in runs for verdict in scores.verdicts]):
                yield [kind, f"{band.low} to {band.high}", band.boundaries, band.confidence, band.right]

    print_table("Calibration of `auto`", ["", "confidence", "boundaries", "mean, %", "right, %"], rows())


def stream(given: argparse.Namespace) -> None:
    @functools.cache
    def taught(options: Options) -> Pipeline:
        pipeline = Pipeline(options)
        for group in grouped(record.post for record in read_file(given.stream)):
            pipeline.add(group.posts, last=group.last)
        return pipeline

    def row(name: str) -> Row:
        options = options_for(name, model=given.model)
        shared = {id(taught(options).model): taught(options).model}
        own = copy.deepcopy(taught(options), shared)  # so that no set learns from another
        before = headline(name, run(given.sets, name, method="auto", model=given.model).tally) or 0.0
        after = headline(name, score(outcomes(read_set(given.sets, name), options, pipeline=own)).tally) or 0.0
        return [name, before, after, f"{after - before:+.1f}"]

    print_table("`auto` after reading the stream", ["", "empty store", "after", "change"], map(row, SETS))


SECTIONS = {
    "blogs": blogs,
    "methods": methods,
    "bessho": bessho,
    "abe": abe,
    "calibration": confidence,
    "stream": stream,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="the folder of accuracy sets")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--model", metavar="DIR", help="in place of the shipped model")
    parser.add_argument("--paper-model", metavar="DIR", help="bessho: made by `kugiri train --preset paper`")
    parser.add_argument("--index", metavar="FILE", help="abe: made by `kugiri index`")
    parser.add_argument("--stream", metavar="FILE", type=Path, help="stream: the posts to read first")
    given = parser.parse_intermixed_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    if "stream" in given.sections and not given.stream:
        parser.error("the section stream needs --stream")
    for name in given.sections or [name for name in SECTIONS if name != "stream" or given.stream]:
        SECTIONS[name](given)


if __name__ == "__main__":
    main()
