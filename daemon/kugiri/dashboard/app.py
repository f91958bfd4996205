"""The dashboard's HTTP routes."""

import logging
import time
from pathlib import Path

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from kugiri.dashboard.access import add_headers, guard
from kugiri.dashboard.board.board import Board
from kugiri.dashboard.follower import Follower
from kugiri.dashboard.learned import LearnedWords
from kugiri.dashboard.segmenting import Segmenting
from kugiri.errors import InvalidPostError, KugiriError, OptionError
from kugiri.options import CHOICES
from kugiri.posts.limits import MAX_MESSAGE_BYTES

log = logging.getLogger(__name__)

STATIC = Path(__file__).parent / "static"
RISING_KEYWORDS = 7


def make_app(
    board: Board, follower: Follower, learned: LearnedWords, segmenting: Segmenting, token: str | None
) -> web.Application:
    choices = {
        name: {"values": CHOICES[name], "default": getattr(segmenting.defaults, name)}
        for name in ("method", "granularity")
    }

    async def page(request: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "index.html")

    async def healthz(request: web.Request) -> web.Response:
        """Passes with the broker down too: the page says so, and a restart would not help."""
        return _json({"status": "ok", "broker": follower.connection.state})

    async def whole_board(request: web.Request) -> web.Response:
        keyword, source, held = (request.query.get(name, "") for name in ("keyword", "source", "held"))
        board.posts.hold(held.split(","), time.time())
        return _json(
            {
                "connection": follower.connection,
                "feed": board.posts.feed(keyword, source, held.split(",")),
                "figures": board.traffic.figures(time.time()),
                "trend": board.trends.trend(RISING_KEYWORDS),
                "learned": learned.latest,
                "dead_letters": board.dead_letters.tally(),
                "unreadable": board.unreadable,
                "choices": choices,
            }
        )

    async def one_post(request: web.Request) -> web.Response:
        if not (post := board.posts.get(request.match_info["key"])):
            raise web.HTTPNotFound(text="This post was deleted, or newer ones have taken its place.")
        return web.json_response(body=post.message)

    app = web.Application(middlewares=[_errors_as_json, guard(token)], client_max_size=MAX_MESSAGE_BYTES)
    app.on_response_prepare.append(add_headers)
    app.add_routes(
        [
            web.get("/", page, name="page"),
            web.static("/static", STATIC, name="static"),
            web.get("/healthz", healthz, name="healthz"),
            web.get("/api/board", whole_board),
            web.get("/api/posts/{key}", one_post),
            web.post("/segment", segmenting.handle),
        ]
    )
    return app


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except InvalidPostError as error:
        return _refusal(413 if error.reason == "too_large" else 400, error.reason, str(error))
    except OptionError as error:
        return _refusal(400, "invalid_option", str(error))
    except KugiriError as error:
        return _refusal(503, "unavailable", str(error))
    except web.HTTPClientError as error:
        response = _refusal(error.status, error.reason.lower().replace(" ", "_"), error.text or error.reason)
        response.headers.update({name: value for name, value in error.headers.items() if name != "Content-Type"})
        return response
    except Exception:
        log.exception("a request failed")
        return _refusal(500, "internal_error", "kugiri failed on this request; the dashboard's log says where")


def _refusal(status: int, reason: str, message: str) -> web.Response:
    return web.json_response({"error": message, "reason": reason}, status=status)


def _json(value: object) -> web.Response:
    return web.json_response(body=msgspec.json.encode(value))
