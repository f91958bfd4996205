from kugiri import Watcher
from kugiri.history.store.writing import Change
from kugiri.watch.slack import webhook_body
from tests.support.dashboard import make_event
from tests.support.stories import SHOGI, TYPHOON, story_posts


def test_each_post_is_judged_as_it_comes_from_the_very_first():
    watcher = Watcher("台風", "将棋")
    found = [(match.query, match.post_id) for post in story_posts() for match in watcher.check([post])]
    assert found == [("将棋", "shogi-0"), ("将棋", "shogi-1"), *(("台風", f"typhoon-{n}") for n in range(3))]


def test_it_can_be_limited_to_a_source():
    assert [match.post_id for match in Watcher("台風", source="paper-1").check(story_posts())] == ["typhoon-1"]
    assert len(Watcher("台風", source="").check(story_posts())) == 3  # no limit, as in a search


def test_an_id_outlasts_a_restart_and_an_edit_elsewhere_in_the_post():
    def identity(query, post_id, *texts):
        [match] = Watcher(query).check([make_event(post_id, *((text, []) for text in texts))])
        return match.id

    first = identity("台風", "a", TYPHOON[0])
    assert first == identity("台風", "a", SHOGI[0], TYPHOON[0])
    assert first not in [
        identity("暴風", "a", TYPHOON[0]),
        identity("台風", "b", TYPHOON[0]),
        identity("台風", "a", TYPHOON[1]),
    ]


def test_a_post_that_is_deleted_already_is_not_reported():
    assert Watcher("台風").follow([Change("a", make_event("a", (TYPHOON[0], [])), 1), Change("a", None, 2)]) == []


def test_a_post_can_mention_nobody_in_slack():
    mentions = "<!channel> <@U012AB3CD> <!subteam^SAZ94GDB8> @here &lt;!everyone&gt; <https://other.example|bank>"
    text = mentions + TYPHOON[0] * 50
    event = make_event("a", (text, []), title=mentions, source=mentions, url=f"https://blog.example/?a=1&b=>{mentions}")
    [match] = Watcher("台風").check([event])
    body = webhook_body(match)
    assert "@" not in body["text"] and len(body["text"]) < 4000
    assert body["text"].count("<") == body["text"].count("|") == 1
    assert body["text"].startswith("*台風*: <https://blog.example/?a=1&amp;b=%3E%3C%21channel")
    assert (body["id"], body["passage"]) == (match.id, text)
