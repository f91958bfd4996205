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


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("今日は**『雪国』**を読んだ。", "今日は『雪国』を読んだ。"),
        ("`**「雪」**` と 2 ** 3 と 4 ** 5", "**「雪」** と 2 ** 3 と 4 ** 5"),
        (":::message alert\n雨に注意。\n:::\n\n:::details 続き\n雪。\n:::", "雨に注意。\n\n続き\n雪。"),
        ('雨。{{< figure src="a.png" >}}\n\n{{% note %}}雪。{{% /note %}}{% include a.html %}', "雨。\n\n雪。"),
        ("[:contents]\n\n[f:id:niwa:20270102090000p:plain]雨。[https://a.example/:title=庭]", "雨。庭"),
        ("@[card](https://a.example/)\n雨。", "雨。"),
        ("```\n:::message\n{{< a >}}\n```\n`[:contents]`", ":::message\n{{< a >}}\n\n[:contents]"),
    ],
)
def test_the_hosts_own_markup_is_dropped_but_not_from_code(source, text):
    assert read_markdown(source).text == text
