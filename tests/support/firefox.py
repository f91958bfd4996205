"""Drives the system's Firefox over WebDriver BiDi. Playwright needs a build of its own."""

import asyncio
import contextlib
import itertools
import json
import subprocess

import aiohttp

from kugiri.demo.embedded.processes import LOOPBACK, free_port, is_listening
from tests.support.tools import find_tool
from tests.support.waiting import PATIENCE, wait_until

ENTER = "\ue007"
# With no name resolved and no proxy, it can reach only the addresses that a test gives it.
SETTINGS = {"intl.accept_languages": "ja", "network.dns.disabled": True, "network.proxy.type": 0}


@contextlib.asynccontextmanager
async def firefox(processes):
    program, port, profile = find_tool("firefox-esr", "firefox"), free_port(), processes.folder / "firefox"
    profile.mkdir()
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in SETTINGS.items())
    )
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", str(port)]
    processes.start(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wait_until(lambda: is_listening(port), "Firefox")
    async with aiohttp.ClientSession() as http, http.ws_connect(f"ws://{LOOPBACK}:{port}/session") as socket:
        tab = Tab(socket)
        await tab.call("session.new", capabilities={})
        await tab.call("session.subscribe", events=["log.entryAdded"])
        tab.context = (await tab.call("browsingContext.create", type="tab"))["context"]
        yield tab


class Tab:
    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count()
        self.context, self.errors = None, []

    async def call(self, method, **parameters):
        await self._socket.send_json({"id": (number := next(self._numbers)), "method": method, "params": parameters})
        while (message := await self._socket.receive_json(timeout=PATIENCE)).get("id") != number:
            if message["params"]["level"] == "error" and message["params"]["source"].get("context") == self.context:
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    async def open(self, url):
        await self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    async def evaluate(self, expression):
        target = {"context": self.context}
        return (await self.call("script.evaluate", expression=expression, target=target, awaitPromise=False))["result"]

    async def find(self, selector, text=""):
        """Waits for a visible element that holds the text, and scrolls to it."""
        has_text = f"node => node.checkVisibility() && node.textContent.includes({json.dumps(text)})"
        search = f"[...document.querySelectorAll({json.dumps(selector)})].find({has_text})"
        async with asyncio.timeout(PATIENCE):
            while "sharedId" not in (node := await self.evaluate(search)):
                await asyncio.sleep(0.05)
        await self.evaluate(f"{search}?.scrollIntoView({{block: 'center'}})")
        return node

    async def click(self, selector, text=""):
        origin = {"type": "element", "element": {"sharedId": (await self.find(selector, text))["sharedId"]}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        await self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    async def type(self, selector, text):
        await self.click(selector)
        await self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    async def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        await self.call("input.performActions", context=self.context, actions=[source])
