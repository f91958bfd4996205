import pytest

from tests.support.feeds import item, rss

ARTICLE = "朝から雨が降った。庭の草が伸びた。午後は本を読んだ。"


def nameless(title, body, date="", link="https://blog.example/diary"):
    date = date and f"<pubDate>2027-01-0{date}</pubDate>"
    return f"<item><title>{title}</title><link>{link}</link>{date}<description>{body}</description></item>"


@pytest.fixture
def serve(poll, server):
    """Polls a feed of these entries."""

    def serve(*entries, path="/feed"):
        server.pages[path] = rss(*entries)
        return poll(server.url(path))

    return serve


def test_an_edit_is_a_change_of_text_or_title_but_not_of_date(serve):
    assert serve(item(1, "雨")) == [("urn:entry:1", "雨")]
    assert serve(item(1, "雨", "<pubDate>2027-01-02</pubDate>")) == []
    assert serve(item(1, "小雨")) == serve(item(1, "小雨", "<title>朝</title>")) == [("urn:entry:1", "小雨")]
    assert serve(item(1, "雨")) == [("urn:entry:1", "雨")]


@pytest.mark.parametrize("link", ["", "https://blog.example/diary"])
def test_an_entry_keeps_its_id_when_its_date_is_renewed(serve, link):
    other = nameless("夜", "雪。", 1, link)
    _, (id, _) = serve(nameless("朝", ARTICLE, 2, link), other)
    assert serve(nameless("朝", ARTICLE, 3, link), other) == []
    assert serve(nameless("朝", ARTICLE + "追記。", 4, link), other) == [(id, ARTICLE + "追記。")]


def test_a_diary_with_one_title_loses_no_day_and_sends_none_twice(serve, poll):
    days = [nameless("今日の日記", f"{number}日は晴れ。") for number in range(5)]
    for window in (days[:1], days[:2], days[1:3], days[2:3]):
        serve(*reversed(window))
    assert serve(days[3], days[2]) == [(next(reversed(poll.topic)), "3日は晴れ。")]
    assert len(serve(days[4])) == 1
    assert sorted(poll.topic.values()) == [f"{number}日は晴れ。" for number in range(5)]


def test_the_same_words_on_a_new_day_are_a_new_entry(serve):
    serve(nameless("営業", "本日休業。", 1, ""))
    assert len(serve(nameless("営業", "本日休業。", 2, ""), nameless("営業", "本日休業。", 1, ""))) == 1


@pytest.mark.parametrize("home", ["", "<link>https://host.example/</link>"])
def test_blogs_on_one_host_do_not_overwrite_each_other(poll, server, home):
    def publish(text):
        for blog in "12":
            entry = f"<guid isPermaLink='false'>1</guid><link>https://host.example/{blog}/1</link>"
            entry += f"<description>{text}{blog}</description>"
            server.pages[f"/rss?blog={blog}"] = (
                f"<rss version='2.0'><channel>{home}<item>{entry}</item></channel></rss>"
            )
        poll(server.url("/rss?blog=1"), server.url("/rss?blog=2"))
        return sorted(poll.topic.values())

    assert publish("雨") == ["雨1", "雨2"]
    assert publish("雪") == ["雪1", "雪2"]
    assert "blog=" not in "".join(poll.topic)


@pytest.mark.parametrize("short", ["", "朝から雨が…"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_headline_or_a_summary_does_not_replace_the_article(serve, poll, short, order):
    for path, body in [("/full", ARTICLE), ("/short", short)][::order]:
        serve(item(1, body, "<title>雨</title>"), path=path)
    serve(item(1, short, "<title>大雨</title>"), path="/short")
    serve(item(1, "", "<title>雨</title>"), path="/full")  # some feeds keep bodies only for the newest entries
    assert poll.topic == {"urn:entry:1": ARTICLE}


def test_an_edit_that_shortens_an_article_in_two_feeds_is_sent(serve, poll):
    for body in (ARTICLE, "雨。"):
        for path in ("/all", "/weather"):
            serve(item(1, body), path=path)
            assert poll.topic == {"urn:entry:1": body}
