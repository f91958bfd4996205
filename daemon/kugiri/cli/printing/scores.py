"""Scores, and one post's boundaries beside the truth, for a person to read."""

from collections.abc import Sequence

import click

from kugiri.evaluation.outcomes import Outcome, SetScores
from kugiri.evaluation.scores import calibration, nearest_sentences
from kugiri.terminal import one_line

_COLUMNS = {
    "precision": "P",
    "recall": "R",
    "f": "F",
    "precision_within_1": "P±1",
    "recall_within_1": "R±1",
    "f_within_1": "F±1",
    "pk": "Pk",
    "window_diff": "WindowDiff",
    "left_whole": "whole",
}
_VERDICTS = {(True, True): ("right", "green"), (True, False): ("false", "red"), (False, True): ("missed", "yellow")}


def show_scores(files: Sequence[tuple[str, SetScores]]) -> None:
    rows = [["file", "posts", *_COLUMNS.values()]]
    for file, scores in files:
        figures = scores.tally.figures()
        cells = ["-" if figures[name] is None else f"{figures[name]:.1f}" for name in _COLUMNS]
        rows.append([one_line(click.format_filename(file)), str(scores.tally.posts), *cells])
    _show_table(rows)
    click.secho("In percent. For Pk and WindowDiff lower is better. whole: one-topic posts left uncut.", dim=True)
    if bands := calibration([verdict for _, scores in files for verdict in scores.verdicts]):
        click.echo()
        rows = [[f"{b.low:.1f} to {b.high:.1f}", str(b.boundaries), f"{b.confidence}%", f"{b.right}%"] for b in bands]
        _show_table([["confidence", "boundaries", "mean", "right"], *rows])
    if warned := sum(scores.warned for _, scores in files):
        click.secho(f"warning: the method had to fall back on {warned} posts; --show says why", fg="red", err=True)


def _show_table(rows: list[list[str]]) -> None:
    first_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for number, (first, *rest) in enumerate(rows):
        click.secho("  ".join([first.ljust(first_width), *map(str.rjust, rest, widths)]), bold=number == 0)


def show_outcome(outcome: Outcome) -> None:
    text, offsets = outcome.record.post.text, outcome.offsets
    true = set(nearest_sentences(outcome.record.boundaries or (), offsets))
    doubtful = set(nearest_sentences(outcome.record.doubtful or (), offsets)) - true
    found = {boundary.sentence for boundary in outcome.event.boundaries}
    click.secho("offset  probability  boundary  sentence", bold=True)
    for number, (start, end) in enumerate(zip(offsets, [*offsets[1:], len(text)], strict=False)):
        probability = f"{outcome.probabilities[number]:.3f}" if outcome.probabilities and number else "-"
        verdict, colour = _VERDICTS.get((number in found, number in true), ("", None))
        if number in doubtful:
            verdict, colour = "doubtful", None
        click.echo(
            f"{start:6}  {probability:>11}  {click.style(f'{verdict:8}', fg=colour)}  {one_line(text[start:end])}"
        )
    for warning in outcome.event.warnings or []:
        click.secho(f"warning: {one_line(warning)}", fg="red")
