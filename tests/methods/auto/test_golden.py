"""What a stored model computes must never drift: its weights were fitted to exactly these features."""

import json
from pathlib import Path

import pytest

from kugiri import Segmenter

# Posts with paragraphs, headings, lists and turning phrases, and each gap's probability from the first release.
GOLDEN = json.loads((Path(__file__).parents[2] / "fixtures" / "model-format-1-probabilities.json").read_bytes())


@pytest.mark.parametrize("granularity", ["topic", "subtopic"])
@pytest.mark.parametrize("case", GOLDEN, ids=lambda case: case["post"]["id"])
def test_the_chain_of_a_model_of_format_1_gives_the_probabilities_that_it_always_gave(small_model, case, granularity):
    # Projection alone, since the hybrid's provisional vectors are guesses that a release may improve.
    segmenter = Segmenter(model=small_model, granularity=granularity, segments=1000, estimate="projection")
    event = segmenter.segment(case["post"])
    assert [boundary.confidence for boundary in event.boundaries] == pytest.approx(case[granularity], abs=0.0015)
