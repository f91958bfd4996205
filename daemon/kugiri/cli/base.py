"""`kugiri base`."""

import gzip
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, BinaryIO, cast

import click
import msgspec

from kugiri.atomic import replacing
from kugiri.cli.options import LOCAL_REDIS, POSITIVE, model_option, option, redis_option
from kugiri.concepts.base import ConceptBase
from kugiri.concepts.forgetting import stored_forms
from kugiri.concepts.nearest import nearest_words
from kugiri.concepts.store import open_store
from kugiri.concepts.store.archive import export_base, import_base, read_export
from kugiri.concepts.store.lines import Word
from kugiri.concepts.store.redis import RedisStore
from kugiri.errors import FormatError, KugiriError
from kugiri.model.folder import load_model
from kugiri.options import Options
from kugiri.posts.reading.lines import unpacked
from kugiri.terminal import one_line

json_option = option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def base() -> None:
    """Look into, correct, back up and restore the concept base."""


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
    if neighbours.read_as != [word]:
        parts = one_line(" + ".join(neighbours.read_as))
        click.echo(f"{one_line(word)} has no vector as it is written. These words are nearest to {parts}.", err=True)
    lines = [f"{cosine:.3f}  {one_line(neighbour)}" for neighbour, cosine in neighbours]
    click.echo(msgspec.json.encode(dict(neighbours)) if as_json else "\n".join(lines))


@base.command()
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@redis_option(LOCAL_REDIS)
def forget(words: tuple[str, ...], redis: str) -> None:
    """Remove words from what has been learned: as entries, and from other words' contexts.

    A word is also removed in the form, or the parts, that kugiri reads it as. A later post can teach it again.
    """
    store = RedisStore(redis, Options.max_words)
    forms = stored_forms(store, words)
    entries, contexts = sum(store.holds(forms)), store.forget(forms)
    click.echo(
        f"Forgot {one_line(', '.join(forms))}: {entries:,} learned word{'s' * (entries != 1)}, "
        f"and their uses in the contexts of {contexts:,} other{'s' * (contexts != 1)}."
    )


@base.command()
@click.argument("file", default="-")
@click.option("--replace", is_flag=True, help="Replace an earlier export even if it has more than twice the words.")
@redis_option(LOCAL_REDIS)
def export(file: str, replace: bool, redis: str) -> None:
    """Write what has been learned to FILE (gzipped if it ends in .gz), or to standard output."""
    if file == "-":
        words = export_base(redis, sys.stdout.buffer)
    else:
        try:
            with (
                replacing(Path(file)) as draft,
                gzip.open(draft, "wb", compresslevel=4) if file.endswith(".gz") else draft.open("wb") as out,
            ):
                words = export_base(redis, cast(IO[bytes], out))
                if not replace and (earlier := _words_in(Path(file))) > 2 * words:
                    raise KugiriError(
                        f"{file} holds {earlier:,} words and Redis only {words:,}, so Redis may have been emptied. "
                        "The file is unchanged; --replace replaces it"
                    )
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
        words = import_base(redis, unpacked(file), replace=replace)
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(f"the export is damaged: {error}") from None
    click.echo(f"Imported {words:,} words.", err=True)


def _words_in(path: Path) -> int:
    """0 unless the file is a sound export."""
    if path.is_file():
        with suppress(KugiriError, OSError, EOFError, zlib.error), path.open("rb") as file:
            return sum(isinstance(line, Word) for line in read_export(unpacked(file)))
    return 0
