import pytest

from kugiri.posts.markup.html import read_stored_body


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ('朝[caption id="a1" width="300"]<img src="a.png"> 庭の梅[/caption]夜', "朝\n\n庭の梅\n\n夜"),
        ('[gallery]雨[gallery ids="1,2"][contact-form-7 id="3"][my_banner]', "雨"),
        ("[embed]https://video.example/1[/embed]雨", "雨"),
        ("[box]雨[/box]", "雨"),
        ('[code lang="c"]if (a[i] <b) [x y=1][/code]', "if (a[i] <b) [x y=1]"),
        ("<code>[gallery]</code>と書く", "[gallery]と書く"),
        ("[PR] 雨[1]。[追記] [Live Report] a[i]", "[PR] 雨[1]。[追記] [Live Report] a[i]"),
        ("[f:id:niwa:20270102090000j:image]雨[https://a.example/:embed:cite][asin:4000000000:detail]", "雨"),
    ],
)
def test_shortcodes_go_and_prose_stays(stored, text):
    assert read_stored_body(stored, keeps_lines=True).text == text


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    "piece",
    ["[", "[a ", "[code]", "[code ", "[https://a", "[https://a:title=", "[f:id:", "[a]h", "[https://" + ":title" * 3],
)
def test_unclosed_brackets_take_linear_time(piece):
    assert read_stored_body(piece * 15_000, keeps_lines=True).text == (piece * 15_000).strip()
