import re

from playwright.sync_api import expect

from kugiri import Segmenter
from kugiri.kafka.messages import Outgoing
from tests.support.dashboard import dead_letter_headers, make_event
from tests.support.stories import OTHERS, TYPHOON, story_posts

MARKUP = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>'


def with_stories(dashboard):
    dashboard.publish(*Segmenter().segment_many(story_posts()))
    return dashboard.start()


def test_a_search_is_limited_opened_and_kept_true(new_dashboard, visit):
    dashboard = with_stories(new_dashboard())
    page, matches = visit(dashboard), "#hits .passage:not(.loose) .quote"
    page.get_by_label("Search for passages").fill("野球")
    page.keyboard.press("Enter")
    expect(page.locator("#hits .quote").first).to_have_text(OTHERS["baseball"])

    page.get_by_label("Search for passages").fill("台風 (")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(matches)).to_have_count(3)
    expect(page.locator("#hits mark").first).to_have_text("台風")
    page.get_by_label("Published from").fill("2026-09-21")
    expect(page.locator(matches)).to_have_count(2)
    page.reload()
    page.get_by_text("typhoon-1").click()
    expect(page.locator("#post-view .segment-text")).to_have_text(TYPHOON[1])
    page.go_back()
    expect(page.locator(matches)).to_have_count(2)
    dashboard.delete("typhoon-1")
    expect(page.locator(matches)).to_have_text([TYPHOON[2]])
    page.get_by_label("Published until").fill("2026-01-01")
    expect(page.locator("#search-view .error")).to_contain_text("is after")


def test_a_rising_subject_opens_to_the_posts_that_it_counts_whatever_the_source(new_dashboard, visit):
    dashboard = with_stories(new_dashboard())
    page = visit(dashboard, viewport={"width": 400, "height": 500})
    expect(page.locator(".subject")).to_have_text([re.compile("台風.*rising"), re.compile("名人戦|森八段")])
    page.locator("#source").select_option("diary")
    expect(page.locator(".subject")).to_have_count(0)
    page.locator("#rising a", has_text="3 posts").click()
    expect(page.locator("#passages .quote")).to_have_count(3)
    expect(page.locator("#subject-facts .bars i:not(.zero)")).to_have_text(["1", "2"])
    assert page.evaluate("scrollY") == 0

    page.reload()
    dashboard.delete("typhoon-2")
    expect(page.locator("#passages .quote")).to_have_text([TYPHOON[1], TYPHOON[0]])
    dashboard.delete("typhoon-1")
    expect(page.locator("#subject-name")).to_have_text("This subject is no longer there.")
    expect(page.locator("#rising a")).to_have_count(0)


def test_it_speaks_japanese_to_a_japanese_browser(new_dashboard, visit):
    page = visit(with_stories(new_dashboard()), locale="ja-JP")
    expect(page.locator("#status")).to_have_text("受信中")
    expect(page.locator(".subject").first).to_contain_text("急上昇")
    expect(page.locator("html")).to_have_attribute("lang", "ja")
    labels = page.locator("[data-text]").all_text_contents()
    assert all(re.search("[ぁ-鿿]", label) for label in labels) and len(labels) > 40


def test_markup_in_any_field_stays_text(new_dashboard, visit):
    dashboard = new_dashboard()
    fields = dict.fromkeys(["title", "source", "published_at", "method", "meta"], MARKUP)
    fields |= {"url": "javascript:window.hacked=1", "warnings": [MARKUP], "new_words": [MARKUP]}
    dashboard.publish(*(make_event(f"{MARKUP}{number}", (MARKUP, [MARKUP]), **fields) for number in range(2)))
    dashboard.send(Outgoing(dashboard.dead_topic, None, b"{", dead_letter_headers(MARKUP, MARKUP, MARKUP)))
    page, foreign = visit(dashboard.start()), "main img, main script, #post-view a"
    for panel in ("#posts", "#source", "#subjects", "#dead-reasons", "#dead-letters"):
        expect(page.locator(panel)).to_contain_text(MARKUP[:30])
    expect(page.locator(foreign)).to_have_count(0)
    page.locator("#q").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator("#hits .quote")).to_have_text([MARKUP] * 2)
    page.locator("#hits a").first.click()
    expect(page.locator("#post-view .segment-text")).to_have_text(MARKUP)
    page.get_by_text("javascript:window.hacked=1").click()
    expect(page.locator(foreign)).to_have_count(0)
    assert page.evaluate("window.hacked") is None
