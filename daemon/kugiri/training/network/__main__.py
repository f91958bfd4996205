import argparse
import dataclasses
from collections.abc import Iterator

from kugiri.arrays import owners
from kugiri.methods.auto.network.reader import boundary_probabilities
from kugiri.model.network import SHIPPED_NETWORK, save_network
from kugiri.model.policy import usual_policies
from kugiri.training.network.datasets import UNGRADED
from kugiri.training.network.fitting import fit_network
from kugiri.training.network.material import FOLDS, FittingData, fold_bases, gather
from kugiri.training.records import readable_records


def validate(material: FittingData) -> Iterator[str]:
    """Each fold's blogs, scored by a network fitted on the others. Large blogs are weighted down.

    A cut must be in both of a post's labellings. One that is in either alone counts neither way.
    """
    threshold = usual_policies()["topic"].cut_above[1]
    for fold in range(FOLDS):
        others = [each for each in material.datasets if each.fold != fold]
        network = fit_network(dataclasses.replace(material, datasets=others))
        held = next(each for each in material.datasets if each.fold == fold and each.origin == "real")
        found = boundary_probabilities(network.weights, network.wording, held.inputs) > threshold
        cuts, doubtful, grades = held.answers.cuts, held.answers.doubtful, held.answers.grades
        agreed = cuts & ((grades >= 6) | (grades == UNGRADED))
        disputed = (cuts | doubtful | (grades >= 4)) & ~agreed
        weights = held.post_weights[owners(held.inputs.sentence_counts)] * ~disputed
        right, claimed = weights @ (found & agreed), weights @ found + weights @ agreed
        yield f"fold {fold}: F {200 * right / claimed:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Fits the shipped network, and writes it into the package.")
    parser.add_argument("articles", nargs="+", help="posts to compose examples from, as for `kugiri train`")
    parser.add_argument("--background", action="append", default=[], help="more text for the concept bases")
    parser.add_argument("--blogs", action="append", required=True, help="real posts, with `source` and `boundaries`")
    parser.add_argument("--validate", action="store_true", help="cross-validate over the blogs, and write nothing")
    given = parser.parse_args()
    articles, blogs = list(readable_records(given.articles)), list(readable_records(given.blogs))
    material = gather(articles, blogs, fold_bases(articles, readable_records(given.background), blogs))
    if given.validate:
        print(*validate(material), sep="\n")
    else:
        save_network(fit_network(material), SHIPPED_NETWORK)


if __name__ == "__main__":
    main()
