"""An event, for a person to read."""

import click

from kugiri.events import Event
from kugiri.terminal import one_line, printable

_COLOURS = ("cyan", "green", "yellow", "magenta", "blue")


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def show_event(event: Event) -> None:
    summary = f"{_counted(event.sentences, 'sentence')}, {_counted(len(event.segments), 'segment')}"
    lines = [f"{click.style(one_line(event.title or event.post_id), bold=True)}  {click.style(summary, dim=True)}"]
    for number, segment in enumerate(event.segments):
        colour = _COLOURS[number % len(_COLOURS)]
        confidence = event.boundaries[number - 1].confidence if number else None
        heading = click.style(f"┌ {number + 1}. {one_line('、'.join(segment.keywords))}", fg=colour, bold=True)
        lines.append(
            heading + ("" if confidence is None else click.style(f"  ({min(confidence, 0.99):.0%} sure)", dim=True))
        )
        bar = click.style("│ ", fg=colour)
        lines += [bar + printable(line) for line in (segment.text or "").splitlines() if line.strip()]
    if event.new_words:
        more = f" and {len(event.new_words) - 12} more" if len(event.new_words) > 12 else ""
        lines.append(click.style(f"new words: {one_line('、'.join(event.new_words[:12]))}{more}", dim=True))
    lines += [click.style(f"warning: {one_line(warning)}", fg="red") for warning in event.warnings or []]
    click.echo("\n".join(lines) + "\n")
