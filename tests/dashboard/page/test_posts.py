import re

from msgspec import UNSET
from playwright.sync_api import expect

from kugiri.events import Boundary, Segment, Span
from tests.support.dashboard import BASEBALL, DINNER, make_event


def test_posts_arrive_as_strips_and_open_cut_at_their_boundaries(new_dashboard, visit):
    dashboard = new_dashboard().start()
    page = visit(dashboard)
    expect(page.get_by_text("No posts yet")).to_be_visible()
    expect(page.locator("#status")).to_have_text("Live")

    emoji = ("𠮷野家で🍚を食べた👨‍👩‍👧。広告", ["𠮷野家"])
    advert = [Span(len(emoji[0]) - 2, len(emoji[0]))]
    event = make_event("日記", emoji, BASEBALL, url="https://blog.example/1", source="ブログ", boilerplate=advert)
    dashboard.publish(event, event, delay=72)
    expect(page.locator("#posts .strip .clipped")).to_have_text(["𠮷野家", "投手", "好投"])
    expect(page.locator("#throughput")).to_have_text("1")
    expect(page.locator("#mean-segments")).to_have_text("2.0")
    expect(page.locator("#delay-note")).to_have_text(re.compile(r"95% ≤ 1 min \d\d s"))

    page.get_by_text("日記").dblclick()
    expect(page.locator("#post-view .segment-text")).to_have_text([emoji[0], BASEBALL[0]])
    expect(page.locator("#post-view .boilerplate")).to_have_text("広告")
    expect(page.locator("#post-view .boundary")).to_contain_text("87% confidence")
    expect(page.locator("#post-view a")).to_have_attribute("href", "https://blog.example/1")
    page.go_back()

    bare = [Segment(0, 5, ["甲"], UNSET), Segment(5, 9, ["乙"], UNSET)]
    dashboard.publish(make_event("本文なし", segments=bare, boundaries=[Boundary(5, 1, None)]))
    page.get_by_text("本文なし").click()
    expect(page.locator("#post-view .segment").last).to_contain_text("Characters 5 to 9")
    expect(page.locator("#post-view .boundary")).to_have_text("after sentence 1")


def test_every_post_and_source_can_be_reached_and_every_view_has_an_address(new_dashboard, visit):
    dashboard = new_dashboard()
    wanted = {f"野球{number}" for number in range(148)}
    dashboard.publish(*(make_event(name, BASEBALL, source=name) for name in wanted), make_event("夕飯", DINNER))
    page = visit(dashboard.start(), "#/posts")
    expect(page.locator("#source option")).to_have_count(149)
    page.get_by_label("Filter by words").fill("投手")
    expect(page.locator("#post-count")).to_have_text("148, newest first")
    titles, seen = page.locator(".post-title"), set()
    for count in (60, 60, 28):
        if seen:
            page.get_by_text("Older posts").click()
            expect(titles.first).not_to_have_text(re.compile(f"^({'|'.join(seen)})$"))
        expect(titles).to_have_count(count)
        seen |= set(titles.all_inner_texts())
    assert seen == wanted

    last = titles.last.inner_text()
    titles.last.click()
    expect(page.locator("#post-title")).to_have_text(last)
    page.reload()
    expect(page.locator("#post-title")).to_have_text(last)
    page.go_back()
    expect(titles).to_have_count(28)
    expect(titles.last).to_be_in_viewport()
    expect(page.get_by_label("Filter by words")).to_have_value("投手")


def test_a_pause_holds_its_list_through_a_filter_an_edit_and_a_deletion(new_dashboard, visit):
    dashboard = new_dashboard()
    dashboard.publish(make_event("夕飯", DINNER, source="料理帳"))
    dashboard.publish(make_event("観戦", BASEBALL, source="野球帳"))
    page = visit(dashboard.start(), "#/posts")
    titles = page.locator(".post-title")
    expect(titles).to_have_text(["観戦", "夕飯"])
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#status")).to_have_text("Paused")
    dashboard.publish(make_event("続報", BASEBALL))
    expect(page.locator("#pause")).to_have_text("Resume (1 new)")

    page.locator("#source").select_option("料理帳")
    expect(titles).to_have_text(["夕飯"])
    page.get_by_label("Filter by words").fill("投手")
    page.get_by_role("button", name="Clear the filter").click()
    expect(titles).to_have_text(["観戦", "夕飯"])

    dashboard.publish(make_event("夕飯", ("カレーを作った。", ["カレー"]), title="晩ごはん"))
    expect(titles).to_have_text(["観戦", "晩ごはん"])
    expect(page.locator("#posts .badge")).to_have_text(["edited"])
    page.get_by_text("観戦").click()
    expect(page.locator("#post-view .segment-text")).to_have_text(BASEBALL[0])
    dashboard.publish(make_event("観戦", ("雨で中止になった。", ["雨"]), title="中止"))
    expect(page.locator("#post-notice")).to_contain_text("has been edited")
    assert page.locator("#post-title, #post-view .segment-text").all_inner_texts() == ["中止", "雨で中止になった。"]
    dashboard.delete("観戦")
    expect(page.locator("#post-title")).to_contain_text("was deleted")
    expect(page.locator("body")).not_to_contain_text(re.compile("中止|観戦"))

    page.go_back()
    expect(titles).to_have_text(["晩ごはん"])
    page.get_by_role("button", name="Resume").click()
    expect(titles).to_have_text(["続報", "晩ごはん"])


def test_the_keyboard_keeps_its_place_in_a_live_flow(new_dashboard, visit):
    dashboard = new_dashboard()
    dashboard.publish(make_event("最初"))
    page = visit(dashboard.start(), "#/posts")
    expect(page.locator(".post")).to_have_count(1)
    page.locator("#pause").focus()
    page.keyboard.press("Tab")
    dashboard.publish(*(make_event(f"記事{number}") for number in range(100)), make_event("最初", title="最初の記事"))
    expect(page.locator("#pause")).to_have_text("Resume (100 new)")
    expect(page.locator(".post", has_text="最初の記事")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#post-title")).to_be_focused()
    page.go_back()
    expect(page.locator(".post")).to_be_focused()


def test_nothing_is_cut_off_on_a_phone(new_dashboard, visit):
    dashboard, wide = new_dashboard(), "W" * 300
    long_title = "とても長い題名の記事。" * 12
    dashboard.publish(make_event(long_title, *((f"{n}番目の話。", [f"キーワード{n}", "二番目"]) for n in range(19))))
    dashboard.publish(make_event(wide, *[(wide, [wide])] * 50, source=wide, url=f"https://blog.example/{wide}"))
    page = visit(dashboard.start(), viewport={"width": 340, "height": 700})
    post = page.locator(".post", has_text=long_title)
    expect(post.locator(".strip > span")).to_have_count(19)
    is_whole = "nodes => nodes.every(node => node.scrollWidth <= node.clientWidth)"
    assert post.locator(".post-title, .strip, .strip .clipped:first-child").evaluate_all(is_whole)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.locator(".post", has_text="WWW").click()
    expect(page.locator("#post-view .segment")).to_have_count(50)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
