"""The shipped model, on posts that it was not trained on."""

from random import Random

import pytest

from kugiri import Segmenter
from tests.support.topics import BASEBALL, CURRY, ELECTION, cut_sentences

ERRANDS = (
    ["午前中は歯医者に行った。", "思ったより早く終わってよかった。"],
    ["自転車のタイヤを替えてもらった。", "だいぶ軽くなった気がする。"],
)
GARDEN = [
    [
        "トマトの苗は根の張ったものを選びます。",
        "茎が太く、葉の色が濃い苗ほどよく育ちます。",
        "花が付き始めた苗なら植え頃です。",
    ],
    [
        "畑の土には植え付けの二週間前に堆肥を混ぜます。",
        "石灰で土の酸度を整えておきましょう。",
        "水はけの悪い土なら畝を高くします。",
    ],
    [
        "害虫で多いのはアブラムシです。",
        "アブラムシはトマトの葉の裏に集まって汁を吸います。",
        "害虫は見つけしだい薬剤で駆除します。",
    ],
    [
        "収穫はトマトの実がへたまで赤くなってからです。",
        "朝に収穫した実は甘みが違います。",
        "収穫が遅れると実が割れてしまいます。",
    ],
]


def segment(post, **options):
    return Segmenter(teach=False, **options).segment(post)


def confidence_at_the_middle(text):
    """With three sentences too few for a segment, only the middle of four can be cut."""
    return segment(text, segments=2, min_sentences=2).boundaries[0].confidence


@pytest.mark.parametrize("between", ["", "\n", "\n\n", "\r\n"])
def test_it_finds_plain_changes_of_subject_when_layout_tells_nothing(between):
    event = segment(between.join(CURRY + BASEBALL + ELECTION))
    assert cut_sentences(event) == [5, 10]
    assert min(boundary.confidence for boundary in event.boundaries) > 0.8


@pytest.mark.parametrize("size", [5, 100, 3000])
@pytest.mark.parametrize("between", ["", "\n\n"])
def test_a_post_on_one_subject_stays_whole_at_any_length(size, between):
    random = Random(size)
    paragraphs = ["".join(random.sample(BASEBALL, random.randint(1, 4))) for _ in range(size // 2)]
    assert cut_sentences(segment(between.join(paragraphs))) == []


def test_a_very_long_post_is_cut_only_where_its_subject_changes():
    random = Random(0)
    text = "".join(random.choice(topic) for topic in (CURRY, ELECTION, BASEBALL) for _ in range(700))
    assert cut_sentences(segment(text)) == [700, 1400]


@pytest.mark.parametrize("mark", ["\n\n", "\n----\n", "ところで、", "話は変わって、"])
def test_layout_and_turning_phrases_raise_the_probability(mark):
    first, second = map("".join, ERRANDS)
    assert confidence_at_the_middle(first + mark + second) > confidence_at_the_middle(first + second)


def test_a_blank_line_means_less_from_a_writer_who_always_leaves_one():
    always = "\n\n".join(ERRANDS[0] + ERRANDS[1])
    assert confidence_at_the_middle(always) < confidence_at_the_middle("\n\n".join(map("\n".join, ERRANDS)))


def test_subtopic_finds_the_sections_that_topic_leaves_whole():
    text = "\n\n".join(map("".join, GARDEN))
    assert cut_sentences(segment(text)) == []
    assert cut_sentences(segment(text, granularity="subtopic")) == [3, 6, 9]


def test_subtopic_cuts_above_html_headings():
    titles = ["苗選び", "土作り", "害虫対策", "収穫"]
    html = "".join(f"<h2>{title}</h2><p>{'</p><p>'.join(body)}</p>" for title, body in zip(titles, GARDEN, strict=True))
    assert [each.text.split()[0] for each in segment({"html": html}, granularity="subtopic").segments] == titles


def test_a_posts_probabilities_do_not_depend_on_its_neighbours_in_the_batch():
    texts = [
        "しかし、" + "".join(CURRY) + "なぜ？",
        " ",
        "\n■" + "\n".join(ERRANDS[0] + BASEBALL) + "\n",
        "さて。",
        "".join(ELECTION),
    ]
    segmenter = Segmenter(estimate="none", segments=1000)
    for text, together in zip(texts, segmenter.segment_many(texts), strict=True):
        alone = [boundary.confidence for boundary in segmenter.segment(text).boundaries]
        assert [boundary.confidence for boundary in together.boundaries] == pytest.approx(alone, abs=0.0011)
