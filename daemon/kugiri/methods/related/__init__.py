"""Words related to a sentence: from the concept base, a local search index or the web."""

from kugiri.methods.related.contract import Source
from kugiri.model.model import Model


def open_source(related: str, model: Model) -> Source:
    """The source that `--related` names. Each is imported only when it is asked for."""
    if related == "concepts":
        from kugiri.methods.related.concepts import NearestWords

        return NearestWords(model)
    if "://" in related or ":" in related.rpartition("@")[0]:  # a mistyped URL's password must not be quoted as a path
        from kugiri.methods.related.web import WebSearch

        return WebSearch(related, model)
    from kugiri.methods.related.index import IndexSearch

    return IndexSearch(related)
