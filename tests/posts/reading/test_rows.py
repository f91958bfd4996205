import pytest

from kugiri.errors import InvalidPostError
from kugiri.posts.post import Post, PostFormat
from kugiri.posts.reading.rows import record_of


def post_of(row, **format):
    return record_of(row, PostFormat(**format), "posts.json").post


@pytest.mark.parametrize(
    "names",
    [
        ("id", "text", "title", "url", "source", "published_at"),
        ("ID", "Body", "Headline", "Link", "Site Name", "publishedAt"),
        ("記事ＩＤ", "本文（必須）", " タイトル ", "ＵＲＬ", "媒体", "投稿日"),
    ],
)
def test_fields_are_found_by_their_usual_names(names):
    row = dict(zip(names, [7, "雨。", "朝", "u", "s", "2027/1/2"], strict=True))
    assert post_of(row) == Post(id="7", text="雨。", title="朝", url="u", source="s", published_at="2027-01-02")


def test_the_other_fields_are_kept_in_meta():
    row = {"text": "雨。", "date": "2027-01-02", "category": "天気", "content": "ほか", "title": None}
    assert post_of(row).meta == {"category": "天気", "content": "ほか"}
    assert post_of(row | {"meta": {"category": 1}}).meta == {"category": 1, "content": "ほか"}
    assert post_of(row | {"meta": [1]}).meta == [1]


def test_a_date_that_cannot_be_read_is_kept_in_meta():
    post = post_of({"text": "雨。", "date": "01/02/2027"})
    assert (post.published_at, post.meta) == (None, {"date": "01/02/2027"})


def test_answers_stay_out_of_meta_and_are_checked():
    row = {"text": "雨。雪。", "boundaries": [], "doubtful": [2], "starts": [0, 2]}
    record = record_of(row, PostFormat(), "")
    assert (record.doubtful, record.post.meta, record.offset_fault()) == ((2,), None, None)
    assert "`doubtful`" in record_of(row | {"doubtful": [5]}, PostFormat(), "").offset_fault()


def test_a_named_field_outranks_a_usual_one_and_only_it_leaves_meta():
    post = post_of(
        {"entry": {"body": "雨。", "n": 3, "by": "庭師"}, "id": 1}, text_field="entry.body", id_field="entry.n"
    )
    assert post == Post(id="3", text="雨。", meta={"entry": {"by": "庭師"}, "id": 1})


def test_html_is_recognised_under_any_name_but_text():
    assert post_of({"content": {"rendered": "<p>雨。</p>"}}).text == post_of({"本文": "雨。<br>"}).text == "雨。"
    assert post_of({"text": "<p>雨。</p>"}).text == "<p>雨。</p>"


@pytest.mark.parametrize(
    ("row", "cause"), [({"感想": "雨。", "n": 1}, "among `感想`, `n`"), ({"text": 3}, "not a number")]
)
def test_a_refusal_names_the_choices(row, cause):
    with pytest.raises(InvalidPostError, match=cause):
        post_of(row)
