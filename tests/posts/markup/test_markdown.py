import pytest

from kugiri.errors import InvalidPostError
from kugiri.posts.markup.markdown import read_markdown

SOURCE = """\
# 朝

**庭**の[草](https://blog.example/grass)を抜いた。![写真](a.png)
`腰`が痛い。

- 鎌
- 軍手

---

| 品 | 値 |
|---|---|
| 梨 | 百円 |

夜
--
<ruby>蜜柑<rt>みかん</rt></ruby>を食べた。<!-- 下書き -->

```sh
# 注
```
"""


def test_markup_becomes_layout():
    text, offsets, title = read_markdown(SOURCE)
    assert text == "朝\n\n庭の草を抜いた。\n腰が痛い。\n\n鎌\n軍手\n\n品 値\n梨 百円\n\n夜\n\n蜜柑を食べた。\n\n# 注"
    assert [text[offset] for offset in offsets] == ["朝", "品", "夜"]
    assert title is None


@pytest.mark.parametrize("front", ['---\ndate: 2027-01-02\ntitle: "庭: 冬"\n---', "\n+++\ntitle = '庭: 冬'\n+++ "])
def test_front_matter_gives_the_title_and_no_text(front):
    assert read_markdown(front + "\n雨。\n") == ("雨。", (), "庭: 冬")


def test_text_between_two_rules_is_no_front_matter():
    assert read_markdown("---\n雨。\n\n---\n雪。").text == "雨。\n\n雪。"


def test_deep_nesting_is_refused_and_not_cut_off():
    assert read_markdown("> " * 200 + "雨").text == "雨"
    with pytest.raises(InvalidPostError, match="nested too deeply"):
        read_markdown("> " * 5000 + "雨")


def test_a_small_source_of_huge_tables_is_refused():
    table = "a|" * 100 + "\n" + "-|" * 100 + "\n" + "a\n" * 600 + "\n"
    with pytest.raises(InvalidPostError, match="table cells"):
        read_markdown(table * 20)


def test_a_row_of_open_brackets_is_text():
    assert read_markdown("[" * 200_000).text == "[" * 200_000
