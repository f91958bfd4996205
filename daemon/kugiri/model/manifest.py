"""model.json, in which a model describes itself, and the upgrades of its older formats."""

from typing import Any

import msgspec

from kugiri.formats import Format
from kugiri.model.policy import Policy, usual_network_share, usual_policies
from kugiri.options import Granularity

Fields = dict[str, Any]


class Analyser(msgspec.Struct):
    """What found the model's words."""

    name: str
    dictionary: str


class Manifest(msgspec.Struct):
    format: int
    name: str
    analyser: Analyser
    known_words: int
    features: dict[str, int]  # the blocks that the chain reads, in order, with their numbers of rows
    policies: dict[Granularity, Policy]
    crc32: dict[str, int]


class _Versioned(msgspec.Struct):
    format: int


def _describe_format_1(fields: Fields) -> Fields:
    """Its chain's features were not named. It had no policies either, and gets those that bring in the network."""
    features = {"roles": 8, "layout": 30, "phrases": 15, "position": 7, "contrast": 16, "flow": 25}
    share = usual_network_share(msgspec.convert(fields.get("known_words"), int))
    return fields | {
        "analyser": {"name": "sudachi", "dictionary": fields.get("dictionary")},
        "features": features | {"role_means": 2, "means": 3},
        "policies": msgspec.to_builtins(usual_policies(share)),
    }


FORMAT = Format([_describe_format_1])


def parse_manifest(data: bytes, what: str) -> Manifest:
    """Raises one of msgspec's errors if it is damaged."""
    found = msgspec.json.decode(data, type=_Versioned).format
    return msgspec.convert(FORMAT.upgraded(msgspec.json.decode(data), found, what), Manifest)
