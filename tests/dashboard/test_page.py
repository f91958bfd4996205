"""The page in Chromium, on a real dashboard and broker."""

import re

import pytest
from msgspec import UNSET
from playwright.sync_api import expect, sync_playwright

from kugiri.events import Boundary, Segment
from kugiri.kafka.messages import Outgoing
from kugiri.options import CHOICES
from tests.support.dashboard import BASEBALL, DINNER, dead_letter_headers, make_event
from tests.support.tools import find_tool

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>'

expect.set_options(timeout=30_000)


def is_fault(line):
    return line.type in ("error", "warning") and "Failed to load resource" not in line.text


@pytest.fixture(scope="module")
def browser():
    path = find_tool("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Opens a dashboard. The test fails if a script raises, the policy is broken or another host is asked."""
    faults, pages = [], []

    def visit(dashboard, fragment="", **settings):
        page = browser.new_page(**settings)
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: is_fault(line) and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(dashboard.url) or faults.append(request.url))
        page.goto(f"{dashboard.url}/{fragment}")
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def test_posts_arrive_as_strips_and_open_cut_at_their_boundaries(new_dashboard, visit):
    dashboard = new_dashboard().start()
    page = visit(dashboard)
    expect(page.get_by_text("No posts yet")).to_be_visible()
    expect(page.locator("#status")).to_have_text("Live")

    emoji = ("𠮷野家で🍚を食べた👨‍👩‍👧。", ["𠮷野家"])
    event = make_event("日記", emoji, BASEBALL, url="https://blog.example/1", source="ブログ")
    dashboard.publish(event, event)
    expect(page.locator("#posts .strip > span")).to_have_text(["𠮷野家", "投手 好投"])
    expect(page.get_by_text("No posts yet")).to_be_hidden()
    expect(page.locator("#event-count")).to_have_text("1")
    expect(page.locator("#mean-segments")).to_have_text("2.0")
    expect(page.locator("#delay")).to_have_text(re.compile(r"\d\.\d s"))
    colours = page.locator("#posts .strip > span").evaluate_all("s => s.map(e => getComputedStyle(e).backgroundColor)")
    assert len(set(colours)) == 2

    page.get_by_text("日記").click()
    expect(page.locator("#reader .segment-text")).to_have_text([emoji[0], BASEBALL[0]])
    expect(page.locator("#reader .boundary")).to_contain_text("87% confidence")
    expect(page.locator("#reader a")).to_have_attribute("href", "https://blog.example/1")
    page.keyboard.press("Escape")
    expect(page.locator("#reader")).to_be_hidden()

    bare = [Segment(0, 5, ["甲"], UNSET), Segment(5, 9, ["乙"], UNSET)]
    dashboard.publish(make_event("本文なし", segments=bare, boundaries=[Boundary(5, 1, None)]))
    page.get_by_text("本文なし").click()
    expect(page.locator("#reader .segment").last).to_contain_text("Characters 5 to 9")
    expect(page.locator("#reader .boundary")).to_have_text("after sentence 1")


def test_pause_filter_and_deletion(new_dashboard, visit):
    dashboard = new_dashboard()
    dashboard.publish(make_event("夕飯", DINNER, source="料理帳"))
    dashboard.publish(make_event("観戦", BASEBALL, source="野球帳"))
    page = visit(dashboard.start())
    titles = page.locator(".post-title")
    expect(titles).to_have_text(["観戦", "夕飯"])

    page.get_by_label("Filter by source").select_option("料理帳")
    expect(titles).to_have_text(["夕飯"])
    page.get_by_label("Filter by keyword").fill("投手")
    page.get_by_role("button", name="Clear the filter").click()
    expect(titles).to_have_text(["観戦", "夕飯"])

    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#status")).to_have_text("Paused")
    dashboard.publish(make_event("続報", BASEBALL))
    expect(page.locator("#event-count")).to_have_text("3")
    expect(titles).to_have_text(["観戦", "夕飯"])

    page.get_by_text("夕飯").click()
    expect(page.locator("#reader")).to_be_visible()
    dashboard.delete("夕飯")
    expect(titles).to_have_text(["観戦"])
    expect(page.locator("body")).not_to_contain_text("肉じゃが")
    page.get_by_role("button", name="Resume").click()
    expect(titles).to_have_text(["続報", "観戦"])

    dashboard.publish(make_event("朝食", DINNER))
    expect(titles).to_have_count(3)
    page.locator("#rising").get_by_text("投手").click()
    expect(titles).to_have_text(["続報", "観戦"])


def test_markup_in_any_field_stays_text(new_dashboard, visit):
    dashboard = new_dashboard()
    fields = dict.fromkeys(["title", "source", "published_at", "method", "meta"], MARKUP)
    fields |= {"url": "javascript:window.hacked=1", "warnings": [MARKUP], "new_words": [MARKUP]}
    dashboard.publish(*(make_event(f"{MARKUP}{number}", (MARKUP, [MARKUP]), **fields) for number in range(2)))
    dashboard.send(Outgoing(dashboard.dead_topic, None, b"{", dead_letter_headers(MARKUP, MARKUP, MARKUP)))
    page = visit(dashboard.start())
    for panel in ("#posts", "#source", "#rising", "#dead-reasons", "#dead-letters"):
        expect(page.locator(panel)).to_contain_text(MARKUP[:30])
    page.locator("#try-text").fill(MARKUP)
    page.get_by_role("button", name="Segment", exact=True).click()
    expect(page.locator("#try-result .segment-text")).to_have_text(MARKUP)
    page.locator(".post").first.click()
    expect(page.locator("#reader .segment-text")).to_have_text(MARKUP)
    page.get_by_text("javascript:window.hacked=1").click()
    expect(page.locator("main img, main script, #reader img, #reader script, #reader a")).to_have_count(0)
    assert page.evaluate("window.hacked") is None


def test_a_pasted_text_is_segmented_by_the_chosen_method(shared_dashboard, visit):
    page = visit(shared_dashboard)
    expect(page.get_by_label("Method").locator("option")).to_have_text(list(CHOICES["method"]))
    page.get_by_role("link", name="Try a text").click()
    page.keyboard.insert_text(DINNER[0] * 3 + BASEBALL[0] * 3)
    page.get_by_label("Method").select_option("variation")
    page.get_by_label("Number of segments, if known").fill("2")
    page.get_by_role("button", name="Segment", exact=True).click()
    expect(page.locator("#try-result .segment-text")).to_have_text([DINNER[0] * 3, BASEBALL[0] * 3])
    expect(page.locator("#try-result")).to_contain_text("method: variation")

    page.locator("#try-text").evaluate("box => { box.hidden = true; box.value = 'a'.repeat(500_001) }")
    page.get_by_role("button", name="Segment", exact=True).click()
    expect(page.locator("#try-error")).to_contain_text("500,000")


def test_it_says_what_is_down_and_reconnects_by_itself(new_dashboard, broker_server, visit):
    dashboard = new_dashboard(broker=broker_server.address)
    dashboard.publish(make_event("前"))
    page = visit(dashboard.start())
    expect(page.locator(".post-title")).to_have_text(["前"])

    broker_server.proxy.down()
    expect(page.locator("#status")).to_have_text("Disconnected")
    expect(page.locator("#banner")).to_contain_text("Kafka at")
    dashboard.process.kill()
    expect(page.locator("#banner")).to_contain_text("server does not answer")
    expect(page.locator(".post-title")).to_have_text(["前"])

    broker_server.proxy.up()
    dashboard.publish(make_event("後"))
    dashboard.start()
    expect(page.locator(".post-title")).to_have_text(["後", "前"])
    expect(page.locator("#status")).to_have_text("Live")
    expect(page.locator("#banner")).to_be_hidden()


def test_the_token_is_typed_in_or_given_in_the_address(new_dashboard, visit):
    token = 'open+sesame/"='
    dashboard = new_dashboard("--token", token)
    dashboard.publish(make_event("秘密"))
    page = visit(dashboard.start())
    for attempt, shown in [("違う", "That is not the token."), (token, "秘密")]:
        page.get_by_label("Token").fill(attempt)
        page.get_by_role("button", name="Unlock").click()
        expect(page.get_by_text(shown)).to_be_visible()

    wall = visit(dashboard, f"#token={token}")
    expect(wall.get_by_text("秘密")).to_be_visible()
    assert wall.url == f"{dashboard.url}/"


def test_a_flood_of_posts_keeps_the_page_small_and_within_a_phones_width(new_dashboard, visit):
    dashboard = new_dashboard().start()
    page = visit(dashboard, viewport={"width": 340, "height": 700}, is_mobile=True, has_touch=True)
    expect(page.locator("#status")).to_have_text("Live")
    dashboard.publish(make_event("最初"))
    expect(page.locator(".post")).to_have_count(1)
    with page.expect_response(re.compile("held=")):
        page.get_by_role("button", name="Pause").click()
    dashboard.publish(*(make_event(f"記事{number}") for number in range(3999)))
    expect(page.locator("#event-count")).to_have_text("4,000")
    page.get_by_text("最初").click()  # long gone from the recent posts
    expect(page.locator("#reader .segment")).to_have_count(2)
    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Resume").click()

    wide = "W" * 300
    dashboard.publish(make_event(wide, *[(wide, [wide])] * 50, source=wide, url=f"https://blog.example/{wide}"))
    page.locator(".post", has_text="WWW").click()
    expect(page.locator("#reader .segment")).to_have_count(50)
    expect(page.locator(".post")).to_have_count(60)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    for box in ("#reader", "#posts"):
        assert page.locator(box).evaluate("box => box.scrollWidth <= box.clientWidth")


def test_the_theme_follows_the_system_until_it_is_chosen(shared_dashboard, visit):
    light, dark = "rgb(244, 242, 236)", "rgb(17, 20, 25)"
    page = visit(shared_dashboard, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)
