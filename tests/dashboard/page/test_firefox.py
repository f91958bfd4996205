from kugiri import Segmenter
from tests.support.dashboard import run_beside
from tests.support.firefox import ENTER, firefox
from tests.support.stories import OTHERS, TYPHOON, story_posts


def test_a_tour_of_every_view_in_firefox(new_dashboard, processes):
    dashboard = new_dashboard()

    async def tour():
        async with firefox(processes) as tab:
            await tab.open(dashboard.start().url)
            await tab.find("#status", "受信中")
            await tab.click(".subject", "急上昇")
            await tab.find("#subject-facts .bars")
            await tab.click("#passages a", "typhoon-1")
            await tab.find(".segment-text", TYPHOON[1])
            await tab.evaluate("history.back()")
            await tab.find("#passages", TYPHOON[0])

            await tab.type("#q", "野球" + ENTER)
            await tab.find("#hits li:first-child", OTHERS["baseball"])
            await tab.click("#tabs a", "記事")
            await tab.click("#pause", "一時停止")
            await tab.find("#status", "一時停止中")
            await tab.type("#words", "九州")
            await tab.find("#post-count", "3 件")

            await tab.click("#tabs a", "試す")
            await tab.type("#try-text", OTHERS["tax"])
            await tab.click("#try-form button")
            await tab.find("#try-result .segment-text", OTHERS["tax"])
            return tab.errors

    dashboard.publish(*Segmenter().segment_many(story_posts()))
    assert run_beside(tour()) == []
