"""How `auto` turns probabilities into cuts. Each model holds a policy for each granularity."""

from typing import Annotated

from msgspec import Meta, Struct

from kugiri.options import Granularity

_FEWEST_WORDS = 3_000  # with fewer, a model's measures are too unlike those that the network was fitted on

Share = Annotated[float, Meta(ge=0, le=1)]
Temperature = Annotated[float, Meta(gt=0)]


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    """A pair is for a post whose layout tells nothing, and for one in paragraphs."""

    network_share: tuple[Share, Share]  # of each probability. The model's own chain gives the rest.
    cut_above: tuple[Share, Share]  # F is greatest when this is about half of F
    whole_above: Share  # most posts have one topic, and cutting one of those is the error that readers notice most
    temperature: tuple[Temperature, Temperature]  # above 1, high confidences are reported lower


def usual_network_share(known_words: int) -> float:
    return 0.75 if known_words >= _FEWEST_WORDS else 0


def usual_policies(network_share: float = 0) -> dict[Granularity, Policy]:
    """The more that the chain has to say, the more warily its probabilities are taken."""
    whole_above, temperature = round(0.2 + 0.4 * network_share, 3), 1.5 - 0.5 * network_share
    shares = min(network_share, 0.5), network_share  # where only content can tell, the chain has an equal say
    return {
        "topic": Policy(shares, cut_above=(0.42, 0.33), whole_above=whole_above, temperature=(1, temperature)),
        "subtopic": Policy((0, 0), cut_above=(0.27, 0.27), whole_above=0.5, temperature=(1, 2)),
    }
