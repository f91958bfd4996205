import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri.posts.post import Post
from kugiri.posts.reading import Problem
from tests.support.exports import workbook

TEXT = '　朝は雨だった。\n傘に"庭",と書いた。'
ROWS = [
    ["ID", "タイトル", "公開日", "本文", "分類"],
    ["1", "朝", "2027/1/2", TEXT, "天気"],
    ["2", "", "", "夜は雪。", ""],
]
POSTS = [
    Post(id="1", text=TEXT, title="朝", published_at="2027-01-02", meta={"分類": "天気"}),
    Post(id="2", text="夜は雪。"),
]


def saved(rows, delimiter=","):
    csv.writer(written := io.StringIO(), delimiter=delimiter).writerows(rows)
    return written.getvalue()


def posts(items):
    return [str(item) if isinstance(item, Problem) else item.post for item in items]


@pytest.mark.parametrize(
    ("name", "delimiter", "encoding"),
    [
        ("a.csv", ",", "cp932"),
        ("a.csv", ",", "utf-8-sig"),
        ("a.csv", ";", "utf-8"),
        ("a.tsv", "\t", "utf-8"),
        ("a.txt", "\t", "utf-16"),
    ],
)
def test_each_way_that_excel_saves_text(read, name, delimiter, encoding):
    assert posts(read(name, saved(ROWS, delimiter).encode(encoding))) == POSTS


@pytest.mark.parametrize(
    "rows",
    [
        [["記事", "", ""], [], ["作成日", "2027/1/2"], *ROWS],
        [["", *row, "", ""] for row in [[], *ROWS]],
        [ROWS[0], ROWS[1], [""] * 5, ROWS[0], ROWS[2], ["合計", "2"]],
    ],
    ids=["title", "margins", "joined"],
)
def test_what_people_put_around_a_table(read, rows):
    assert posts(read("a.csv", saved(rows))) == posts(read("a.xlsx", workbook(a=rows))) == POSTS


def test_a_workbook_gives_its_visible_tables(read, notices):
    typed = [ROWS[0], [1, "朝", datetime.datetime(2027, 1, 2), TEXT.replace("\n", "_x000D_\n"), "天気"]]
    book = workbook(notes=[["使い方"]], one=typed, hidden=ROWS, two=[["本文", "id"], ["夜は雪。", 2.0]], empty=[])
    assert posts(read("a.xlsx", book)) == posts(read("-", book)) == POSTS
    assert notices[0] == "a.xlsx: left out 2 (hidden sheet: 1, sheet without a column of text: 1)"


def test_a_far_off_cell_costs_no_memory(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=ROWS)))
    book["a"]["XFD20000"] = "印"
    book.save(data := io.BytesIO())
    assert posts(read("a.xlsx", data.getvalue())) == POSTS


def test_a_workbook_that_is_damaged_or_a_bomb_is_refused(read, monkeypatch):
    assert "is damaged" in read("a.xlsx", workbook(a=ROWS)[:900])[0].cause
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * (2 << 20))
    monkeypatch.setattr("kugiri.posts.reading.tables.workbook.MAX_WORKBOOK_BYTES", 1 << 20)
    assert "too large" in read("a.xlsx", data.getvalue())[0].cause


@pytest.mark.parametrize("save", [saved, lambda rows: workbook(a=rows)])
def test_unusual_columns_are_listed_and_can_be_named(read, save):
    table = save([["番号", "感想", "種別"], ["7", "雨。", "コメント"], ["8", "雪。", "質問"]])
    assert read("a.csv", table)[0].cause.endswith("give --text-field one of `番号`, `感想`, `種別`")
    assert (
        "--id-field names `No`, but the columns are `番号`"
        in read("a.csv", table, text_field="感想", id_field="No")[0].cause
    )
    assert posts(read("a.csv", table, text_field="感想", id_field="番号"))[0] == Post(
        id="7", text="雨。", meta={"種別": "コメント"}
    )


def test_a_bad_row_costs_only_itself(read):
    first, wide, quoted, last, cut = posts(
        read("a.csv", 'id,text\n1,雨。\n2,雨,雪。\n3,"雨"と書く。\n4,雪。\n5,"霧\n6,虹\n')
    )
    assert [first.text, quoted.text, last.text] == ["雨。", '"雨"と書く。', "雪。"]
    assert wide.startswith("a.csv:3: 3 cells under 2 columns")
    assert cut == "a.csv:6: a quotation mark is out of place, so nothing was read up to line 7"


def test_no_two_rows_share_an_id_by_accident(read):
    table = "post_id,text\n,なし\n,なし\n1.23457E+17,雨\n1.23457E+17,雪\n9,霧\n"
    ids = [post.id for post in posts(read("a.csv", table))]
    assert (len(set(ids)), ids[-1]) == (5, "9")


def test_ids_and_dates_that_a_spreadsheet_turned_into_numbers(read):
    found = posts(read("a.csv", "id,日付,本文\n7.0,46389,雨\n007,46389.375,雪\n"))
    assert [(post.id, post.published_at) for post in found] == [("7", "2027-01-02"), ("007", "2027-01-02T09:00:00")]


def test_a_row_without_text_does_not_give_its_remark_instead(read, notices):
    assert [post.text for post in posts(read("a.csv", "本文,コメント\n,要確認\n雨,\n"))] == ["雨"]
    assert notices == ["a.csv: left out 1 (without text: 1)"]


def test_drafts_in_a_table_are_left_out(read, notices):
    table = "post_content,post_status,post_password\n雨,publish,\n雪,draft,\n霧,publish,p\n"
    assert [post.text for post in posts(read("a.csv", table))] == ["雨"]
    assert notices == ["a.csv: left out 2 (draft: 1, password-protected: 1)"]


@pytest.mark.parametrize("text", ["本文\n雨。\n", "まず, 内容, について\n雨。\n雪。\n", "Hello, text\n"])
def test_prose_is_not_taken_for_a_table(read, text):
    assert posts(read("a.txt", text))[0].text == text


def test_any_text_survives_a_table(read):
    texts = st.text(st.sampled_from('雨a,;|\t"\n '), min_size=1).map(lambda text: f"朝{text}夜")

    @settings(derandomize=True, max_examples=100, deadline=None)
    @given(st.lists(texts, min_size=1, max_size=4), st.sampled_from(",\t;"))
    def check(texts, delimiter):
        table = saved([["n", "本文"], *enumerate(texts)], delimiter)
        assert [post.text for post in posts(read("a.csv", table))] == texts

    check()
