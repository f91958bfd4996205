import re
import subprocess

from playwright.sync_api import expect

from kugiri.options import CHOICES
from tests.support.dashboard import BASEBALL, DINNER, make_event
from tests.support.rig import KUGIRI, make_posts
from tests.support.waiting import wait_until


def test_it_says_how_many_posts_wait_and_why(make_rig, apache_kafka, redis_server, dashboard_of, visit):
    rig = make_rig(apache_kafka, redis_server.url)
    rig.send(make_posts(3, "stopped"))
    page = visit(dashboard_of(rig))
    status, banner = page.locator("#status"), page.locator("#banner")
    expect(banner).to_contain_text("3 posts are waiting. No worker is running.")
    expect(status).to_have_text("Posts waiting")
    worker = rig.start_worker()
    expect(status).to_have_text("Live")

    wait_until(lambda: rig.committed() == 3)
    redis_server.client.config_set("maxmemory", 1)
    rig.send(make_posts(4, "full"))
    expect(banner).to_contain_text("4 posts are waiting. Redis is full")
    redis_server.kill()
    expect(banner).to_contain_text("4 posts are waiting. Redis does not answer.")
    redis_server.start()
    expect(page.locator(".post")).to_have_count(7)
    expect(status).to_have_text("Live")

    worker.stop()
    rig.send(make_posts(1, "again"))
    expect(banner).to_contain_text("1 post is waiting. No worker is running.")


def test_dead_letters_are_those_that_the_command_lists(rig, dashboard_of, visit):
    worker = rig.start_worker()
    rig.send_raw([(b"a", b"{"), (b"b", b"[]"), (b"c", b"plain text")])
    page = visit(dashboard_of(rig))
    expect(page.locator("#dead-count")).to_have_text("3")
    resend = [*KUGIRI, "dead-letters", "resend", *rig.connection, "--dead-letter-topic", rig.dead_letters]
    subprocess.run([*resend, "--reason", "not_an_object"], check=True)  # which fails again
    rig.wait_for_dead(4)
    worker.stop()
    subprocess.run([*resend, "--reason", "invalid_json"], check=True)
    expect(page.locator("#dead-count")).to_have_text("1")
    expect(page.locator("#dead-letters b")).to_have_text(["not_an_object"])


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


def test_a_token_is_typed_in_or_given_in_the_address_and_a_new_one_leaves_only_the_lock(new_dashboard, visit):
    token = 'open+sesame/"='
    dashboard = new_dashboard("--token", token)
    dashboard.publish(make_event("秘密"))
    wall = visit(dashboard.start(), f"#token={token}")
    expect(wall.get_by_text("秘密")).to_be_visible()
    assert wall.url == f"{dashboard.url}/"
    wall.close()

    page = visit(dashboard)
    for attempt, shown in [("違う", "That is not the token."), (token, "秘密")]:
        page.get_by_label("Token").fill(attempt)
        page.get_by_role("button", name="Unlock").click()
        expect(page.get_by_text(shown)).to_be_visible()
    page.get_by_text("秘密").click()
    expect(page.locator("#post-view")).to_contain_text(DINNER[0])

    dashboard.stop()
    dashboard.command += ["--token", "another"]
    dashboard.start()
    expect(page.get_by_text("That is not the token.")).to_be_visible()
    dashboard.stop()
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Unlock").click()
    expect(page.locator("#unlock-error")).to_contain_text("does not answer")
    expect(page.locator("#status")).to_have_text("Locked")
    assert not re.search("秘密|肉じゃが", page.content())


def test_a_pasted_text_is_segmented_by_the_chosen_method_and_the_wait_shows(shared_dashboard, visit):
    page, held = visit(shared_dashboard), []
    page.get_by_role("link", name="Try a text").click()
    expect(page.locator("#try-method option")).to_have_text(list(CHOICES["method"]))
    page.get_by_label("Text to segment").fill(DINNER[0] * 3 + BASEBALL[0] * 3)
    page.get_by_label("Method").select_option("variation")
    page.get_by_label("Number of segments, if known").fill("2")
    page.route("**/segment?*", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="Segment", exact=True).click()
    expect(page.locator("#try-progress")).to_have_text(re.compile("Segmenting… [1-9]"))
    held[0].continue_()
    expect(page.locator("#try-result .segment-text")).to_have_text([DINNER[0] * 3, BASEBALL[0] * 3])
    expect(page.locator("#try-result")).to_contain_text("method: variation")
    expect(page.locator("#try-progress")).to_be_hidden()

    page.locator("#try-text").evaluate("box => { box.hidden = true; box.value = 'a'.repeat(500_001) }")
    page.get_by_role("button", name="Segment", exact=True).click()
    expect(page.locator("#try-error")).to_contain_text("500,000")


def test_the_theme_follows_the_system_until_it_is_chosen(shared_dashboard, visit):
    light, dark = "rgb(244, 242, 236)", "rgb(17, 20, 25)"
    page = visit(shared_dashboard, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)
