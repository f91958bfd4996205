"""`kugiri base`."""

import gzip
import sys
import zlib
from pathlib import Path
from typing import IO, BinaryIO, cast

import click
import msgspec

from kugiri.atomic import replacing
from kugiri.cli.options import LOCAL_REDIS, POSITIVE, model_option, option, redis_option
from kugiri.cli.view import one_line
from kugiri.concepts.base import ConceptBase
from kugiri.concepts.nearest import nearest_words
from kugiri.concepts.store import open_store
from kugiri.concepts.store.archive import export_base, import_base
from kugiri.concepts.store.redis import RedisStore
from kugiri.errors import FormatError, KugiriError
from kugiri.model.folder import load_model
from kugiri.options import Options
from kugiri.posts.reading.lines import unpacked

json_option = option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def base() -> None:
    """Look into, back up and restore the concept base."""


@base.command()
@model_option
@redis_option(LOCAL_REDIS)
@json_option
def stats(model: str | None, redis: str, as_json: bool) -> None:
    """Show how much the model knows and how much has been learned."""
    trained, learned = load_model(model), open_store(redis, Options.max_words).stats()
    figures = {
        "model": trained.name,
        "model_words": trained.known,
        "dimensions": trained.dimensions,
        "learned_words": learned.words,
        "learned_posts": learned.posts,
        "store_bytes": learned.bytes,
    }
    lines = [f"{name.replace('_', ' '):<14} {one_line(str(value))}" for name, value in figures.items()]
    click.echo(msgspec.json.encode(figures) if as_json else "\n".join(lines))


@base.command()
@click.argument("word")
@option("--count", type=POSITIVE, default=10, help="How many words to show.")
@model_option
@redis_option(LOCAL_REDIS)
@json_option
def near(word: str, count: int, model: str | None, redis: str, as_json: bool) -> None:
    """Show the model's words nearest to WORD, which may be a learned one."""
    concepts = ConceptBase(load_model(model), open_store(redis, Options.max_words))
    if not (neighbours := nearest_words(concepts, [word], count)[0]):
        raise KugiriError(f"{one_line(word)} has no vector: it is not in the model, and has not been learned")
    lines = [f"{cosine:.3f}  {one_line(neighbour)}" for neighbour, cosine in neighbours]
    click.echo(msgspec.json.encode(dict(neighbours)) if as_json else "\n".join(lines))


@base.command()
@click.argument("file", default="-")
@redis_option(LOCAL_REDIS)
def export(file: str, redis: str) -> None:
    """Write what has been learned to FILE (gzipped if it ends in .gz), or to standard output."""
    store = RedisStore(redis, Options.max_words)
    if file == "-":
        words = export_base(store, sys.stdout.buffer)
    else:
        try:
            with (
                replacing(Path(file)) as draft,
                gzip.open(draft, "wb", compresslevel=4) if file.endswith(".gz") else draft.open("wb") as out,
            ):
                words = export_base(store, cast(IO[bytes], out))
        except OSError as error:
            raise KugiriError(f"cannot write {file}: {error.strerror}") from None
    click.echo(f"Exported {words:,} words.", err=True)


@base.command("import")
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--replace", is_flag=True, help="Discard the concept base that is there.")
@redis_option(LOCAL_REDIS)
def import_(file: BinaryIO, replace: bool, redis: str) -> None:
    """Restore an export from FILE, or from standard input."""
    try:
        words = import_base(RedisStore(redis, Options.max_words), unpacked(file), replace=replace)
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(f"the export is damaged: {error}") from None
    click.echo(f"Imported {words:,} words.", err=True)
