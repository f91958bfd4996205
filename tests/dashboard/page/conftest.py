"""The page in Chromium, on a real dashboard and broker."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.tools import find_tool

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=45_000)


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
        page = browser.new_page(**{"locale": "en-GB", **settings})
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
