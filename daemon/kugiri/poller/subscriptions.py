"""The feeds to follow: URLs, and OPML files that list them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree
from yarl import URL

from kugiri.errors import InvalidPostError, OptionError
from kugiri.posts.decoding import intact
from kugiri.posts.limits import MAX_FEED_BYTES
from kugiri.posts.post import digest_of
from kugiri.posts.reading import Problem
from kugiri.posts.reading.lines import join_lines, read_lines


@dataclass(frozen=True)
class Feed:
    url: URL = field(repr=False)

    @property
    def name(self) -> str:
        """Fit for a log or a post: private feeds keep their secret in the user name or the query."""
        return str(self.url.with_user(None).with_query(None))

    @property
    def site(self) -> str:
        """What its entries' ids start with if it names no site. A query such as `?blog=2` counts, as a hash."""
        return self.name + (f"?{digest_of(self.url.query_string)[:16]}" if self.url.query_string else "")


def web_url(address: str, base: URL | None = None) -> URL | None:
    """None for anything but HTTP and HTTPS."""
    try:
        url = base.join(URL(address)) if base else URL(address)
        return url.with_fragment(None) if url.scheme in ("http", "https") and url.host else None
    except ValueError:
        return None


def read_subscriptions(sources: Sequence[str]) -> tuple[list[Feed], list[Problem]]:
    """Each feed once. A bad argument raises OptionError; a bad line of an OPML file costs only that line."""
    urls, problems = [], []
    for number, source in enumerate(sources, 1):
        if "://" not in source:
            for place, address in _listed_in(Path(source)):
                if url := web_url(address.strip()):
                    urls.append(url)
                else:
                    problems.append(Problem(source, None, f"feed {place} has no HTTP or HTTPS URL"))
        elif url := web_url(source.strip()):
            urls.append(url)
        else:
            raise OptionError(f"argument {number} is not a valid http:// or https:// URL, and nothing else is fetched")
    if not urls:
        raise OptionError("no feed to follow: an OPML file needs <outline> elements with an HTTP or HTTPS xmlUrl")
    return [Feed(url) for url in dict.fromkeys(urls)], problems


def _listed_in(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open("rb") as file:
            source = intact(join_lines(read_lines(file), "the file", MAX_FEED_BYTES))
    except OSError as error:
        shown = str(path).partition("?")[0].rpartition("@")[2]  # it may be a URL without its scheme
        raise OptionError(f"{shown} is neither an http(s):// URL nor an OPML file: {error.strerror}") from None
    except InvalidPostError as error:
        raise OptionError(f"{path}: {error}") from None
    # Feed readers export bare ampersands, which an HTML parser keeps. It also expands no entity of the file's own.
    parser = etree.HTMLParser(target=_Outlines(), encoding="utf-8")
    return enumerate(etree.fromstring(source.encode() or b" ", parser), 1)


class _Outlines:
    """A parser target that collects the feeds' addresses."""

    def __init__(self) -> None:
        self._addresses: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "outline" and "xmlurl" in attributes:
            self._addresses.append(attributes["xmlurl"])

    def close(self) -> list[str]:
        return self._addresses
