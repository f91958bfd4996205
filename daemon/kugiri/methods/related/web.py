"""Related words from a web search. This sends the posts' words away."""

import functools
import re
from collections import Counter, OrderedDict
from collections.abc import Iterable, Iterator

import numpy as np

from kugiri.arrays import distinct, ints
from kugiri.concepts.lexicon import Lexicon
from kugiri.japanese.analysis import UNLISTED, analyse
from kugiri.methods.related.contract import Related, Searches, best_words
from kugiri.methods.related.searxng import Failure, SearXNG
from kugiri.model.model import Model
from kugiri.posts.post import post_from_fields

QUERY_TERMS = 5  # engines want all of a query's terms, so more find nothing
CACHED_QUERIES = 5_000

_server = functools.cache(SearXNG)  # the rate and the rests hold for the whole process


class WebSearch:
    def __init__(self, url: str, model: Model) -> None:
        self._server, self._model = _server(url), model
        self._cache: OrderedDict[str, list[str]] = OrderedDict()

    def __call__(self, posts: Iterable[Searches]) -> Iterator[Related]:
        queries = [[_query(terms) for terms in searches.terms] for searches in posts]
        words, causes = self._look_up(list(dict.fromkeys(query for post in queries for query in post if query)))
        for post in queries:
            failures = Counter(causes[query] for query in post if query in causes)
            numbers: dict[str, int] = {}
            found = [ints([numbers.setdefault(word, len(numbers)) for word in words.get(query, [])]) for query in post]
            yield Related(found, numbers, failures)

    def _look_up(self, queries: list[str]) -> tuple[dict[str, list[str]], dict[str, str]]:
        """The related words of some queries, and why the others have none."""
        words = {query: self._cache.pop(query) for query in queries if query in self._cache}
        causes = {}
        for query, answer in self._server.search([query for query in queries if query not in words]).items():
            if isinstance(answer, Failure):
                causes[query] = answer.cause
            else:
                words[query] = self._words_of(answer)
        self._cache.update(words)
        while len(self._cache) > CACHED_QUERIES:
            self._cache.popitem(last=False)
        return words, causes | {query: "the web search found nothing" for query in words if not words[query]}

    def _words_of(self, results: list[str]) -> list[str]:
        analysis = analyse([post_from_fields({"text": text}) for text in results], self._model.rows)
        lexicon = Lexicon.of(analysis, self._model)
        size = max(len(lexicon.words), 1)
        ids = distinct(analysis.post_of_sentence[analysis.sentence_of_word] * size + lexicon.ids) % size
        counts = np.where(lexicon.rows == UNLISTED, 1, self._model.counts[lexicon.rows])
        best: list[str] = lexicon.words[best_words(ids, np.log(self._model.counts.max() / counts)[ids])].tolist()
        return best


def _query(terms: tuple[str, ...]) -> str:
    """Letters and digits only: to SearXNG, ! and : choose an engine and a language."""
    return " ".join(re.findall(r"\w+", " ".join(terms[:QUERY_TERMS])))
