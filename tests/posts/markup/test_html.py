import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kugiri.errors import InvalidPostError
from kugiri.posts.limits import MAX_TAG_DEPTH, MAX_TAGS
from kugiri.posts.markup.html import read_html


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("", ""),
        ("<p>一<br>二</p>\n  <p>三<br><br>四<br></p><div>五</div>", "一\n二\n\n三\n\n四\n\n五"),
        ("前<ul><li>一<ul><li>二</ul><li>三</ul>後", "前\n\n一\n二\n三\n\n後"),
        ("<table><tr><th>品<th>値<tr><td>梨<td>百円</table>", "品 値\n梨 百円"),
        ("<p>庭の<b>草</b>を<a href='/'>抜い</a>た</p>", "庭の草を抜いた"),
        ("<p><b>New</b> <i>York</i>\n  City</p>", "New York City"),
        ("<p>図書\n  館へ行く</p>", "図書館へ行く"),
        ("一行目\r\n<b>二行目</b>\n\n次の段落", "一行目\n二行目\n\n次の段落"),
        ("<pre>if a:\n    b\n\nc</pre>", "if a:\n    b\n\nc"),
        ("<p>　字下げ</p><p>&nbsp;</p><p>　</p><p>次</p>", "　字下げ\n\n次"),
        ("<p>&amp;lt; &lt;b&gt; &#x96E8; R&D 1 < 2</p>", "&lt; <b> 雨 R&D 1 < 2"),
        ("<p>雨&#55357;&#56832;&#xD83D;</p>", "雨😀\ufffd"),
        ("<p>映画<DVD版>を見た</p>", "映画<DVD版>を見た"),
        ("<ruby>蜜柑<rp>(</rp><rt>みかん</rt><rp>)</rp></ruby>を剥く", "蜜柑を剥く"),
        ("<ruby><rb>蜜<rt>み<rb>柑<rt>かん</ruby>を剥く", "蜜柑を剥く"),
        ("<style>p{}</style>雨<script>a('</p>広告')</script><!-- 下書き --><noscript>注意</noscript>", "雨"),
        ("<p hidden>隠</p><p style='display: none'>隠</p><svg><title>絵</title><text>字</text></svg>雨", "雨"),
        ("晴れ<img alt='☀️'>家族<img alt='👨‍👩‍👧'><img alt='庭の写真'><img alt='1'>", "晴れ☀️家族👨‍👩‍👧"),
        ("晴れた<img src='/emoji/1.gif' alt='太陽'>歩いた<img class='emoji'><br>寝た", "晴れた\n歩いた\n寝た"),
        ("ケーキ<img src='/emoji/1.gif'>を焼いた<img class='emoji'>。", "ケーキを焼いた。"),
        ("<i class='material-icons'>home</i><i class='icon' aria-hidden='true'>star</i>雨", "雨"),
        ("<meta charset='euc-jp'>雨", "雨"),
    ],
)
def test_layout(html, text):
    assert read_html(html).text == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<wbr hidden>雨<embed hidden>雪", "雨雪"),
        pytest.param("<p>" + "雨<wbr>" * 3000, "雨" * 3000, id="wbr does not nest"),
        ("<svg><p>雨", "雨"),
        ("雨</br>雪", "雨\n雪"),
        ("<p><ruby>雨<rt>あめ<p>雪", "雨\n\n雪"),
        ("<pre>雨&#13;</pre>", "雨"),
        ("雨\0</body></html>雪", "雨雪"),
    ],
)
def test_what_fuzzing_found(html, text):
    assert read_html(html).text == text


def test_headings_and_the_text_after_a_rule_are_marked():
    text, offsets, _ = read_html("<h1>朝<br>の部</h1>😀<h2><img></h2>昼<hr><hr><p> 夕</p><h3><b>夜</b></h3><hr>")
    assert [text[offset] for offset in offsets] == ["朝", "夕", "夜"]


def test_the_depth_limit_is_exact():
    assert read_html("<font>雨" * MAX_TAG_DEPTH).text == "雨" * MAX_TAG_DEPTH
    with pytest.raises(InvalidPostError, match="nested too deeply"):
        read_html("<font>雨" * (MAX_TAG_DEPTH + 1))


def test_too_many_tags():
    with pytest.raises(InvalidPostError, match="500,000 tags"):
        read_html("<br>" * (MAX_TAGS + 1))


TAGS = ["p", "div", "h2", "hr", "br", "li", "ul", "td", "pre", "rt", "script", "html", "nav", "article", "a href=x"]
PIECES = [f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")] + [*"<>& \n\r\0　雨。", "<!--", "&#0;"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25))
def test_any_markup_gives_tidy_text(pieces):
    text, offsets, _ = read_html("".join(pieces))
    assert text == text.strip("\n")
    assert "\r" not in text
    assert list(offsets) == sorted(set(offsets))
    assert all(text[offset] != "\n" for offset in offsets)
