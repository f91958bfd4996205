import itertools

import numpy as np
import pytest

from kugiri.concepts import learned, stream_frequencies
from kugiri.concepts.lessons import WORDS_A_POST
from kugiri.concepts.store.counts import COUNT_SLOTS
from kugiri.concepts.store.records import CONTEXT_BYTES, MAX_CONTEXTS
from kugiri.model.model import word_hashes
from kugiri.options import Options
from kugiri.pipeline.pipeline import Pipeline
from tests.support.topics import BASEBALL, CURRY
from tests.support.words import cosine, invented, post, words_of

WORD, OTHER = invented(2)
FOODS = ["玉ねぎ", "人参", "醤油", "豆腐", "味噌", "牛肉", "大根", "白菜", "砂糖", "鍋"]
CAKES = ["ケーキ", "苺", "生クリーム", "砂糖", "菓子", "バター", "チョコレート", "紅茶"]
PHONES = ["端末", "通信", "画面", "電池", "携帯", "充電", "機種", "通話", "回線", "液晶", "電波", "搭載"]
RECIPES = [post(f"{a}と{b}に{WORD}を添える。") for a, b in itertools.combinations(FOODS, 2)]


@pytest.fixture
def pipeline(any_store):
    return Pipeline(Options(redis=any_store))


def vector(pipeline, word=WORD):
    return pipeline.base.vectors([word])[0]


def test_projection_is_the_normalised_sum_of_the_context_rows(pipeline):
    model, text = pipeline.model, f"{WORD}を鍋で煮る。"
    pipeline.add([post(text)], last=True)
    rows = [model.rows[word] for word in words_of(text) if word != WORD]
    expected = model.context_scales[rows] @ model.table[model.context_rows[rows]]
    np.testing.assert_allclose(vector(pipeline), expected / np.linalg.norm(expected), atol=1e-5)


@pytest.mark.parametrize("estimate", ["hybrid", "projection", "variance"])
def test_each_estimator_puts_a_word_among_its_own_subject_and_it_is_known_from_then_on(any_store, estimate):
    pipeline, words = Pipeline(Options(redis=any_store, estimate=estimate)), invented(10)
    text = "".join(f"{word}と{sentence}" for word, sentence in zip(words, CURRY + BASEBALL, strict=True))
    assert set(words) <= set(pipeline.add([post(text)], last=True)[0].new_words)
    leaning = pipeline.base.vectors(words) @ (vector(pipeline, "玉葱") - vector(pipeline, "投手"))
    assert (leaning > 0).tolist() == [True] * 5 + [False] * 5
    assert pipeline.add([post("、".join(words))], last=True)[0].new_words == []


@pytest.mark.parametrize(
    ("estimate", "learned_by"), [("hybrid", (1, 1)), ("projection", (1, 0)), ("variance", (0, 2)), ("none", (0, 0))]
)
def test_only_variance_reaches_a_word_that_stands_alone(any_store, estimate, learned_by):
    reports = []
    pipeline = Pipeline(Options(redis=any_store, estimate=estimate), reports.append)
    pipeline.add([post(f"{OTHER}を鍋で煮る。{WORD}。")], last=True)
    assert (reports[0].learned["projection"], reports[0].learned["variance"]) == learned_by
    assert vector(pipeline).any() == bool(learned_by[1])
    assert pipeline.store.stats().words == sum(learned_by)


def test_a_provisional_vector_gives_way_to_the_first_projection(pipeline):
    pipeline.add([post(f"{BASEBALL[1]}{WORD}。")], last=True)
    assert cosine(vector(pipeline), vector(pipeline, "投手")) > 0.5
    pipeline.add(RECIPES[:1], last=True)
    assert cosine(vector(pipeline), vector(pipeline, "投手")) < 0.2


def test_a_word_that_stands_alone_in_a_full_batch_takes_after_its_own_post(pipeline):
    recipes = "".join(f"{word}と{sentence}" for word, sentence in zip(invented(30)[1:], itertools.cycle(CURRY)))
    pipeline.add([post(recipes), post(f"{WORD}。{BASEBALL[1]}")], last=True)
    assert cosine(vector(pipeline), vector(pipeline, "投手")) > 0.5
    assert cosine(vector(pipeline), vector(pipeline, "玉葱")) < 0.2


def uses(words, count, source=lambda number: None):
    """Posts of one sentence, each a different choice of the words."""
    choices = itertools.islice(itertools.combinations(words, 4), count)
    return [post(f"{WORD}と{'と'.join(chosen)}だ。", source=source(number)) for number, chosen in enumerate(choices)]


def leans_to_phones(pipeline):
    return cosine(vector(pipeline), vector(pipeline, "端末")) > cosine(vector(pipeline), vector(pipeline, "ケーキ"))


@pytest.mark.parametrize("source", [lambda _: None, lambda _: "one", lambda n: f"site {n % 3}"], ids=["0", "1", "3"])
def test_a_learned_word_follows_its_use(pipeline, source):
    pipeline.add(uses(CAKES, 40, source), last=True)
    assert not leans_to_phones(pipeline)
    pipeline.add(uses(PHONES, 300, source), last=True)
    assert leans_to_phones(pipeline)
    assert len(pipeline.store.records([WORD])[0]) == MAX_CONTEXTS * CONTEXT_BYTES


def test_no_single_post_or_source_takes_a_word_over(pipeline):
    pipeline.add(uses(CAKES, 40, lambda number: f"site {number % 5}"), last=True)
    pipeline.add([post("".join(each.text for each in uses(PHONES, 300)))], last=True)
    assert not leans_to_phones(pipeline)
    pipeline.add(uses(PHONES, 300, lambda _: "spammer"), last=True)
    assert not leans_to_phones(pipeline)


def test_the_sample_does_not_depend_on_how_the_posts_were_grouped(pipeline):
    posts, singly = uses(PHONES, 80, lambda number: f"site {number % 2}"), Pipeline(Options())
    pipeline.add(posts, last=True)
    for each in posts:
        singly.add([each], last=True)
    assert pipeline.store.records([WORD]) == singly.store.records([WORD])
    np.testing.assert_allclose(vector(pipeline), vector(singly), atol=1e-5)


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("new_text", ["", "今日は晴れた。"])
def test_a_deleted_or_edited_post_leaves_the_base_as_if_it_had_never_come(pipeline, new_text, together):
    secret = post(f"{WORD}は病院で肺炎の治療を受けた。{OTHER}。", id="secret")
    steps = [RECIPES[:3], [secret], [post(new_text, id="secret")]]
    for posts in [itertools.chain(*steps)] if together else steps:
        pipeline.add(list(posts), last=True)
    never = Pipeline(Options())
    never.add(RECIPES[:3], last=True)
    assert pipeline.store.records([WORD, OTHER]) == never.store.records([WORD, OTHER])
    np.testing.assert_allclose(vector(pipeline), vector(never), atol=1e-5)
    assert pipeline.add([secret], last=True)[0].new_words == [OTHER]  # sent again, it teaches again


def test_a_provisional_record_holds_no_word_of_a_neighbouring_post(pipeline):
    pipeline.add([post("病院で肺炎の治療を受けた。"), post(f"{WORD}。"), post("病院で手術を受けた。")], last=True)
    (record,) = pipeline.store.records([WORD])
    assert record and word_hashes(["病院"]).astype("<u4").tobytes() not in record


def test_a_deletion_is_honoured_by_a_pipeline_that_estimates_nothing(redis_url):
    Pipeline(Options(redis=redis_url)).add([post(RECIPES[0].text, id="gone")], last=True)
    (other := Pipeline(Options(redis=redis_url, estimate="none"))).add([post("", id="gone")], last=True)
    assert other.store.stats().words == 0


def test_junk_teaches_a_bounded_number_of_words_and_evicts_no_word_in_use(any_store):
    pipeline, real = Pipeline(Options(redis=any_store, max_words=1_500)), invented(1_000)
    for verb in "煮る", "焼く":
        pipeline.add([post(f"{word}を{verb}。") for word in real], last=True)
    for round in range(1, 4):
        junk = post("".join(f"{word}を食べた。" for word in invented(5_000, 5_000 * round)))
        assert len(pipeline.add([junk], last=True)[0].new_words) == WORDS_A_POST
    assert all(pipeline.store.holds(real))
    assert pipeline.store.stats().words == 1_500


def test_a_small_model_learns_more_from_a_long_post_but_still_a_bounded_number(small_model):
    long_post = post("".join(f"{word}を食べた。" for word in invented(8_000)))
    [event] = Pipeline(Options(model=small_model)).add([long_post], last=True)
    assert 5 * WORDS_A_POST < len(event.new_words) <= 6 * WORDS_A_POST


def test_spam_sent_a_thousand_times_teaches_what_it_teaches_once(any_store):
    def spam(number):
        return post(f"{WORD}で投資すれば利益が{number}倍、合言葉は{invented(1, 100 + number)[0]}。", id=str(number))

    flooded, once = Pipeline(Options(redis=any_store)), Pipeline(Options())
    once.add([spam(0), *RECIPES[:3]], last=True)
    for first in range(0, 1000, 250):
        flooded.add([spam(number) for number in range(first, first + 250)], last=True)
    flooded.add(RECIPES[:3], last=True)
    np.testing.assert_allclose(vector(flooded), vector(once), atol=1e-5)
    fresh = Pipeline(Options(redis=any_store)) if any_store else flooded
    fresh.store.recognises([])
    assert fresh.store.counts.frequencies().counts[word_hashes(["投資"]) % COUNT_SLOTS] == 1


def test_frequencies_follow_the_stream(monkeypatch):
    monkeypatch.setattr(stream_frequencies, "FEWEST_COUNTS", 20)
    pipeline, shares = Pipeline(Options()), []
    for posts in RECIPES[:1], RECIPES:
        concepts = pipeline.prepare(posts, closing="flush").concepts
        shares.append(dict(zip(concepts.words, concepts.shares, strict=True))["添える"])
    assert shares[1] > 3 * shares[0]


def test_words_learned_in_one_kind_of_stream_do_not_all_turn_the_same_way(monkeypatch):
    posts = [post(f"{a}と{b}を{word}に添える。") for word in (WORD, OTHER) for a, b in itertools.permutations(FOODS, 2)]

    def likeness(fewest_counts):
        monkeypatch.setattr(stream_frequencies, "FEWEST_COUNTS", fewest_counts)
        pipeline = Pipeline(Options(segment_vectors=True))
        pipeline.add(posts[:20] + posts[-20:], last=True)
        events = pipeline.add([post(WORD), post(OTHER)], last=True)
        return cosine(*(np.array(event.segments[0].vector) for event in events))

    assert likeness(20) < likeness(10**9) - 0.2


def test_without_teaching_the_event_is_the_same_and_the_store_stays_empty(any_store):
    text = "".join(f"{WORD}と{sentence}" for sentence in CURRY) + "".join(BASEBALL) + f"{OTHER}。"
    reader = Pipeline(Options(redis=any_store), teach=False)
    [read], [taught] = reader.add([post(text)], last=True), Pipeline(Options()).add([post(text)], last=True)
    assert (read.segments, read.boundaries, read.new_words) == (taught.segments, taught.boundaries, taught.new_words)
    assert (reader.store.stats().words, reader.store.stats().posts) == (0, 0)


def test_a_cache_smaller_than_the_words_in_use_gives_the_same_vectors(monkeypatch):
    words = invented(30)
    posts = [
        post(f"{word}と{(CURRY + BASEBALL)[(at + round) % 10]}") for round in range(3) for at, word in enumerate(words)
    ]
    roomy = Pipeline(Options())
    roomy.add(posts, last=True)
    expected = roomy.base.vectors(words)
    monkeypatch.setattr(learned, "CACHED_WORDS", 8)
    cramped = Pipeline(Options())
    for at in range(0, len(posts), 7):
        cramped.add(posts[at : at + 7], last=True)
    np.testing.assert_allclose(cramped.base.vectors(words), expected, atol=1e-5)
