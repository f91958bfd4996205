"""The method that the options ask for."""

from functools import partial

from kugiri.methods.auto.method import AutoScorer
from kugiri.methods.cuts import Method
from kugiri.methods.variation import score_by_variation
from kugiri.model.model import Model
from kugiri.options import Options


def choose_method(options: Options, model: Model) -> Method:
    if options.method == "auto":
        return Method(AutoScorer(model, options.granularity))
    if options.method == "variation":
        return Method(partial(score_by_variation, penalty=float(model.weights["variation.penalty"][0])))
    from kugiri.methods.lexical import lexical_method

    return lexical_method(options, model)
