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


NEWS = "<p>港に新しい灯台が建った。高さは二十メートルで、十キロ先まで照らす。</p><p>古い灯台は、資料館として残す。</p>"
NEWS_TEXT = read_html(NEWS).text
LAST = "点灯は来月だ。"


@pytest.mark.parametrize(
    "body",
    [
        f"<div class='story-body'>{NEWS * 4}</div><div class='ad'>宣伝</div><div class='story-body'>{LAST}</div>",
        f"<article><div><div class='news-text1'>{NEWS * 4}</div></div><div class='news-text2'>{LAST}</div></article>",
        f"<div><div class='k3'>{NEWS * 4}</div><div>{LINKS}</div><div class='k3'>{LAST}</div></div>",
        f"<main><div class='a'>{NEWS * 4}</div><div class='b'>{LAST}</div></main>",
    ],
)
def test_a_short_part_of_the_body_is_kept(body):
    assert page(body).text == read_html(NEWS * 4 + LAST).text


@pytest.mark.parametrize(
    "body",
    [
        f"<article><h1>庭の日記</h1><time>1月2日</time><p>{LAST}</p><div class='post-body'>{NEWS}</div></article>",
        f"<h1>庭の日記</h1><div class='x'>{LAST}</div><div itemprop='articleBody'>{NEWS}</div>",
        f"<main><header><h1>庭の日記</h1><div>記者 1月2日</div><p>{LAST}</p></header><div>{NEWS}</div></main>",
    ],
)
def test_the_lead_is_kept_but_not_the_byline_or_the_title_again(body):
    assert page(body).text == f"{LAST}\n\n{NEWS_TEXT}"


def test_noscript_counts_only_where_it_holds_the_article():
    assert page(f"<div id='root'>読み込み中</div><noscript><div>{NEWS}</div></noscript>").text == NEWS_TEXT
    assert page(f"<div>{NEWS}<noscript><p>設定を変えてください。</p></noscript></div>").text == NEWS_TEXT


@pytest.mark.parametrize(
    "furniture",
    [
        "<p>続きを読むには、ログインが必要です。</p>",
        "<p>本記事は会員限定です。</p><p>残り1,200文字</p>",
        "<div class='paywall_a1'><p>初月は無料です。</p><a href='/join'>申し込む</a></div>",
        "<p>この広告は、90日以上更新していないブログに表示しています。</p>",
        "<p>スポンサーリンク</p>",
        "<p>【写真】<a href='/p'>夕日に染まる岬</a></p>",
        "<p><a href='/p'>あわせて読みたい：岬の宿</a></p>",
        "<p>関連記事<br><a href='/1'>岬の宿</a><br><a href='/2'>漁港の朝</a></p>",
        f"<section><h3>よく読まれている話</h3><p><a href='/1'>{'岬の宿' * 9}</a></p></section>",
        "<figure><figcaption>新しい灯台＝2日、記者撮影</figcaption></figure>",
        "<p><span class='material-symbols-outlined'>schedule</span><span class='sr-only'>時刻</span></p>",
    ],
)
@pytest.mark.parametrize("layout", ["<div class='entry-content'>{0}{1}{0}</div>", "<main>{0}{0}{1}</main>"])
def test_prompts_notices_and_teasers_are_left_out(furniture, layout):
    assert page(layout.format(NEWS, furniture)).text == f"{NEWS_TEXT}\n\n{NEWS_TEXT}"


@pytest.mark.parametrize(
    "prose",
    [
        "<p>動画配信の有料会員が一億人を超えた。</p>",
        "<p>フィードを登録すると、記事を読むことができます。</p>",
        "<p>関連記事を探して、<a href='/1'>図書館</a>へ行った。</p>",
        "<p>資料は<a href='/1'>こちらの頁</a>にある。</p>",
        "<div>きょうは</div><div>とても</div><div>たのしかった</div>",
        "<figure><figcaption>うちの猫も見に来た</figcaption></figure>",
        "<h3>また行きたいな！</h3>",
        "<section><h3>材料</h3><ul><li>白菜 四分の一<li>豆腐 一丁</ul></section>",
    ],
)
@pytest.mark.parametrize("layout", ["<div class='entry-content'>{}{}</div>", "<article><div>{}</div>{}</article>"])
def test_what_only_looks_like_furniture_stays(prose, layout):
    assert page(layout.format(NEWS, prose)).text == read_html(NEWS + prose).text


def test_a_link_at_the_end_goes_unless_it_is_an_address_written_out():
    address = "<p><a href='https://a.example/'>https://a.example/</a></p>"
    assert page(f"<main>{NEWS}{address}<p><a href='/'>一覧へ戻る</a></p></main>").text == read_html(NEWS + address).text
