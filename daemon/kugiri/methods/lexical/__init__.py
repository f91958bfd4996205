"""Methods that cut where few words are shared across a gap: `threshold`, `noun-search` and `texttiling`."""

from functools import partial

from kugiri.methods.cuts import Method
from kugiri.methods.lexical.texttiling import score_by_texttiling
from kugiri.methods.lexical.threshold import score_by_noun_search, score_by_threshold
from kugiri.methods.related import open_source
from kugiri.model.model import Model
from kugiri.options import Options

MOST_SEARCHES = 10_000  # at once: there is one for each sentence


def lexical_method(options: Options, model: Model) -> Method:
    if options.method == "texttiling":
        return Method(score_by_texttiling)
    score = score_by_threshold if options.method == "threshold" else score_by_noun_search
    return Method(partial(score, source=open_source(options.related, model)), MOST_SEARCHES, MOST_SEARCHES)
