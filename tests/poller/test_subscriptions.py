import pytest

from kugiri.errors import OptionError
from kugiri.poller.subscriptions import read_subscriptions

OPML = """<?xml version="1.0"?>
<opml version="2.0"><head><title>購読している日記</title></head><body>
  <outline text="庭の話">
    <outline text="雨 & 雪" xmlUrl="https://a.example/feed?x=1&amp;y=2&copy=3"/>
    <outline xmlUrl="file:///feed.xml"/>
  </outline>
  <outline xmlUrl=" http://b.example/rss " htmlUrl="http://b.example/"/>
</body></opml>"""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_opml_gives_each_web_feed_once(tmp_path, encoding):
    (path := tmp_path / "feeds.opml").write_text(OPML, encoding)
    feeds, problems = read_subscriptions(["http://b.example/rss", str(path)])
    assert [str(feed.url) for feed in feeds] == ["http://b.example/rss", "https://a.example/feed?x=1&y=2&copy=3"]
    assert [problem.cause for problem in problems] == ["feed 2 has no HTTP or HTTPS URL"]


def test_a_feeds_name_holds_no_secret():
    (feed,), _ = read_subscriptions(["https://me:secret@a.example/feed?token=secret"])
    assert feed.name == "https://a.example/feed"


@pytest.mark.parametrize(
    "source",
    ["ftp://me:secret@a.example/", "file:///feed.xml", "http://", "http://[", "a.example/?t=secret", __file__ + "x"],
)
def test_only_http_is_spoken(source):
    with pytest.raises(OptionError, match="http") as refusal:
        read_subscriptions([source])
    assert "secret" not in str(refusal.value)
