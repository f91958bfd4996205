import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri.errors import InvalidPostError
from kugiri.posts.limits import MAX_FIELD_CHARS, MAX_JSON_DEPTH, MAX_MESSAGE_BYTES, MAX_POST_CHARS
from kugiri.posts.post import Post, PostFormat, encode_post, parse_post, post_from_fields

ANY_TEXT = st.text(st.characters() | st.sampled_from("\ud83d\ude00<>&\0"), max_size=12)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT, inner, max_size=3),
    max_leaves=5,
)


def parse(key=None, format=None, **fields):
    return parse_post(json.dumps(fields).encode(), key, format or PostFormat())


def reason_for(message, **settings):
    with pytest.raises(InvalidPostError) as refusal:
        parse_post(message, **settings)
    return refusal.value.reason


def test_known_fields_pass_and_others_are_ignored():
    fields = {
        "id": "a-1",
        "text": "雨。",
        "title": "天気",
        "url": "https://blog.example/1",
        "source": "日記",
        "published_at": "2027-01-02T09:00:00+09:00",
        "meta": {"blog": 7, "tags": ["雨"]},
    }
    assert parse(**fields, likes=3) == Post(**fields)


def test_a_date_and_a_category_are_not_lost():
    post = parse(id="1", text="雨", date="2027/1/2", category="天気", email="a@blog.example")
    assert post == Post(id="1", text="雨", published_at="2027-01-02", meta={"category": "天気"})
    assert parse(text="雨", date="2027/1/2", published_at="2026-05-05").published_at == "2026-05-05"


def test_settings_name_the_other_fields():
    format = PostFormat(id_field="n", title_field="head.line", url_field="at", source_field="by", date_field="on")
    post = parse(format=format, text="雨", n=7, head={"line": "朝"}, at="u", by="s", on="2027/1/2", title="ほか")
    assert post == Post(id="7", text="雨", title="朝", url="u", source="s", published_at="2027-01-02")
    assert parse_post(encode_post(post), None, format) == post


def test_text_is_kept_as_sent():
    text = "\ufeff ｱ\r\n\0<b>&amp;\u200b\n"
    assert parse(text=text).text == text


def test_lone_surrogates_are_replaced_in_every_field():
    post = parse(id="\ud83d", text="あ\ud83dい😀", title="\udc00", meta={"\ud800": ["\ud800"]})
    assert post == Post(id="\ufffd", text="あ\ufffdい😀", title="\ufffd", meta={"\ufffd": ["\ufffd"]})


def test_takes_a_bom_raw_line_ends_and_nan():
    post = parse_post('\ufeff{"text": "一\n二", "title": NaN, "meta": [Infinity]}'.encode())
    assert (post.text, post.title, post.meta) == ("一\n二", None, [None])


@pytest.mark.parametrize(("given", "id"), [(42, "42"), (0, "0"), (42.0, "42"), (2**70, str(2**70)), ("007", "007")])
def test_numeric_ids(given, id):
    assert parse(id=given, text="雨", key=b"key").id == id


@pytest.mark.parametrize("unusable", [None, "", " ", True, [], {"a": 1}])
def test_the_id_comes_from_the_key_and_then_the_text(unusable):
    assert parse(id=unusable, text="雨", key="鍵".encode()).id == "鍵"
    assert parse(id=unusable, text="雨").id == parse(text="雨").id != parse(text="雪").id


def test_binary_keys_and_overlong_ids_stay_distinct():
    assert parse(text="雨", key=b"\0\x80").id != parse(text="雨", key=b"\0\x81").id
    one, other = (parse(text="雨", id="x" * MAX_FIELD_CHARS + end).id for end in "12")
    assert one != other
    assert len(one) < 100


def test_an_unreadable_optional_field_does_not_cost_the_post():
    post = parse(id="1", text="雨", title={"a": 1}, url=["u"], source=False, published_at="昨日", heading_offsets="x")
    assert post == Post(id="1", text="雨")
    assert parse(text="一二三", heading_offsets=[2, -1, 3, "1", 0, 2]).heading_offsets == (0, 2)


@pytest.mark.parametrize(
    ("field", "fields"),
    [
        ("body", {"body": "雨", "text": "ほか"}),
        ("entry.parts.1.body", {"entry": {"parts": [{}, {"body": "雨"}]}}),
        ("entry.body", {"entry.body": "雨"}),
        ("body", {"text": "雨"}),
    ],
)
def test_a_setting_names_the_text_field(field, fields):
    assert parse(format=PostFormat(text_field=field), **fields).text == "雨"


def test_a_setting_names_the_html_field():
    assert parse(format=PostFormat(html_field="content.rendered"), content={"rendered": "<p>雨</p>"}).text == "雨"


def test_html_serves_when_there_is_no_text():
    assert parse(text="雨", html="<p>雪</p>").text == "雨"
    assert parse(text="", html="<p>雪</p>").text == parse(text=None, html="<p>雪</p>").text == "雪"
    assert parse(text=" ").text == " "


def test_a_whole_page_in_html_gives_its_article_and_title():
    post = parse(html="<html><title>日記</title><body><nav>目次</nav><p>雨。</p><h2>夜</h2><p>雪。</p></body></html>")
    assert (post.text, post.title, post.heading_offsets) == ("雨。\n\n夜\n\n雪。", "日記", (4,))


def test_plain_text_messages():
    plain = PostFormat(plain_text=True)
    assert parse_post('{"text": "雨"}\r\n'.encode(), b"k", plain) == Post(id="k", text='{"text": "雨"}\r\n')
    assert reason_for(b"\xff\x00", format=plain) == "invalid_encoding"


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (b"", "invalid_json"),
        (b'{"text": "a"', "invalid_json"),
        (b'{"text": "\xff"}', "invalid_encoding"),
        (b'["a"]', "not_an_object"),
        (b'{"body": "a"}', "missing_text"),
        (b'{"text": 3}', "invalid_text"),
        pytest.param(b'{"text": "a", "n": ' + b"9" * 5000 + b"}", "invalid_json", id="huge number"),
        pytest.param(b"[" * 200_000, "too_deep", id="deep"),
        pytest.param(b" " * (MAX_MESSAGE_BYTES + 1), "too_large", id="large"),
        pytest.param(b'{"text": "a", "meta": [' + b"[]," * 600_000 + b"0]}", "too_large", id="wide"),
    ],
)
def test_refusals_name_their_reason(message, reason):
    assert reason_for(message) == reason


def test_the_size_limit_is_exact():
    assert len(parse(text="😀" * MAX_POST_CHARS).text) == MAX_POST_CHARS
    with pytest.raises(InvalidPostError, match="500,000 characters"):
        parse(text="あ" * (MAX_POST_CHARS + 1))


def test_the_depth_limit_is_exact():
    def nested(levels):
        return b'{"text": "a", "meta": ' + b"[" * (levels - 1) + b"]" * (levels - 1) + b"}"

    assert parse_post(nested(MAX_JSON_DEPTH)).meta
    assert reason_for(nested(MAX_JSON_DEPTH + 1)) == "too_deep"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.fixed_dictionaries(
        {"html": ANY_TEXT},
        optional=dict.fromkeys(("id", "text", "title", "url", "published_at", "meta", "heading_offsets"), ANY_JSON),
    )
)
def test_any_post_survives_encoding(fields):
    for post in (parse(**fields), post_from_fields(fields)):
        assert parse_post(encode_post(post)) == post
