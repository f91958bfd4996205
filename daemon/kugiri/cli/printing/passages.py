"""Passages and subjects, for a person to read or as JSON Lines."""

import sys
from collections.abc import Iterable

import click
import msgspec

from kugiri.history.scope import day_of
from kugiri.history.store.reading import Excerpt
from kugiri.history.subjects.subjects import Subject
from kugiri.terminal import one_line

SHOWN_CHARS, SHOWN_POSTS, SHOWN_DAYS = 160, 3, 8


def print_json_lines(items: Iterable[object]) -> None:
    sys.stdout.buffer.writelines(msgspec.json.encode(item) + b"\n" for item in items)
    sys.stdout.buffer.flush()


def describe_passage(excerpt: Excerpt, note: str = "") -> str:
    """For a person: the post, and the start of the passage."""
    facts = "  ".join(str(fact) for fact in (note, excerpt.source, day_of(excerpt.published_at), excerpt.url) if fact)
    quote = one_line(excerpt.text or "、".join(excerpt.keywords))
    title = click.style(one_line(excerpt.title or excerpt.post_id), bold=True)
    quote = quote[:SHOWN_CHARS] + "…" * (len(quote) > SHOWN_CHARS)
    return f"{title}\n{click.style(one_line(facts), dim=True)}\n{quote}\n"


def describe_subject(subject: Subject) -> str:
    rising = click.style("  rising", fg="yellow") * subject.rising
    lines = [f"{click.style(one_line(subject.name), bold=True)}  {len(subject.post_ids)} posts{rising}"]
    days = [f"{day}: {count}" for day, count in subject.posts_by_day.items()]
    timeline = "… " * (len(days) > SHOWN_DAYS) + ", ".join(days[-SHOWN_DAYS:])
    lines += [click.style(one_line(line), dim=True) for line in ("、".join(subject.keywords), timeline) if line]
    titles = list({excerpt.post_id: excerpt.title or excerpt.post_id for excerpt in subject.passages}.values())
    lines += [f"- {one_line(title)}" for title in titles[:SHOWN_POSTS]]
    if len(titles) > SHOWN_POSTS:
        lines.append(f"  and {len(titles) - SHOWN_POSTS} more")
    return "\n".join(lines) + "\n"
