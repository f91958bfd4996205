import pytest

from kugiri.posts.markup.html import read_html

ARTICLE = (
    "<p>庭の<b>草</b>を抜きました。<br>腰が痛いです。</p><h2>夕飯</h2><p>鍋に<a href='/n'>白菜</a>を入れた。</p>"
    "<ul><li>豆腐<li>ねぎ</ul><hr><div>明日は、早く起きる。</div><blockquote>早起きは得</blockquote>"
)
LINKS = "<ul>" + "<li><a href='/p'>ほかの日の記事を読む</a>" * 8 + "</ul>"
CHAT = "<p>私も草むしりをしました。なかなか終わらず、大変ですよね。</p>" * 5

PAGES = {
    "semantic": f"<header><h1>庭日記</h1></header><nav>{LINKS}</nav><article>{ARTICLE}</article>"
    f"<aside>{CHAT}</aside><footer>転載は、禁止です。</footer>",
    "named body": f"<div id='top'>ようこそ、庭日記へ。</div><div><div class='date'>1月2日</div>"
    f"<div class='entryBody'>{ARTICLE}</div><div>広告です。</div></div>",
    "long comments": f"<div id='main'><div>{ARTICLE}</div><div id='comments'>{CHAT}</div></div>",
    "long side bar": f"<div id='a'>{ARTICLE}</div><div id='sidebar'>{CHAT}</div>",
    "tables": f"<table><tr><td>庭日記<tr><td>最近の記事{LINKS}<td>{ARTICLE}</table>",
    "no names": f"<div><div>{LINKS}</div><div>{ARTICLE}</div><div>(c) 庭日記 {LINKS}</div></div>",
    "flat": f"{LINKS}{ARTICLE}{LINKS}<a href='#top'>上へ</a>",
    "misleading wrapper": f"<div class='sidebar-right'><div class='entry-content'>{ARTICLE}</div>"
    "<div class='sidebar'>庭が好きです。</div></div>",
    "furniture within": f"<div class='entry-content'><div class='toc'>目次</div>{ARTICLE}"
    f"<div class='sns-share'>広めて、ください。</div><div class='related'>関連{LINKS}</div></div>",
    "teasers": f"<article class='tag-social'>{ARTICLE}</article><div><article><p>昨日は雨でした。</p></article></div>",
    "in a form": f"<form><div>{LINKS}</div><div>{ARTICLE}</div></form>",
}


def page(body):
    return read_html(f"<!DOCTYPE html><html><head><title> 庭の\n日記 </title></head><body>{body}</body></html>")


@pytest.mark.parametrize("kind", PAGES)
def test_a_page_gives_what_its_article_would_as_a_fragment(kind):
    assert page(PAGES[kind]) == read_html(ARTICLE)._replace(title="庭の 日記")


def test_a_folded_article_is_read_to_its_end():
    body = f"<div class='entry-body'>{ARTICLE}</div><p><a href='#m'>続きを読む</a><div class='entry-more'>続き。</div>"
    assert page(body).text == read_html(ARTICLE).text + "\n\n続き。"


def test_sections_of_an_unmarked_article_stay_together():
    text = page(f"<div>{LINKS}</div><div><section>{ARTICLE}</section><section>{CHAT}</section></div>").text
    assert text == read_html(ARTICLE + CHAT).text


def test_an_article_may_hold_a_menu_and_commented_code():
    extra = "<div class='menu'>定食</div><pre><span class='comments'># 注</span></pre>"
    assert page(f"<div class='post-body'>{ARTICLE}{extra}</div>").text.endswith("定食\n\n# 注")


@pytest.mark.parametrize(("body", "text"), [("", ""), ("雨", "雨"), ("<div class='side'>雨。</div>", "雨。")])
def test_tiny_pages(body, text):
    assert page(body).text == text
