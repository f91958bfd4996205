"""Feeds, and a server of them on loopback."""

import contextlib
import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OTHER_HOST = "127.0.0.2"


def item(id, body, extra=""):
    return f"<item><guid>urn:entry:{id}</guid><description><![CDATA[{body}]]></description>{extra}</item>"


def rss(*items, prolog='<?xml version="1.0" encoding="UTF-8"?>'):
    head = '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>'
    return f"{prolog}\n{head}<title>庭日記</title><link>https://blog.example/</link>{''.join(items)}</channel></rss>"


class FeedServer(ThreadingHTTPServer):
    """`pages` maps a path to a feed, which is served with an ETag, or to a function that answers the request."""

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__((host, 0), Request)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages, self.requests, self.closing = {}, [], threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def url(self, path):
        return f"http://{self.server_address[0]}:{self.server_port}{path}"

    def requests_for(self, path):
        return [request for request in self.requests if request.path == path]

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Request(BaseHTTPRequestHandler):
    status = None

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self.at = time.monotonic()
        self.server.requests.append(self)
        with contextlib.suppress(ConnectionError):  # the client may give up
            if page is None:
                self.answer(404)
            elif callable(page):
                page(self)
            elif (etag := f'"{hashlib.sha256(page.encode()).hexdigest()}"') == self.headers["If-None-Match"]:
                self.answer(304)
            else:
                self.answer(200, {"ETag": etag, "Last-Modified": "Sat, 02 Jan 2027 00:00:00 GMT"}, page.encode())

    def answer(self, status, headers=None, body=b""):
        self.status = status
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def redirect(location, status=302):
    return lambda request: request.answer(status, {"Location": location})


def drip(request):
    """Never silent, and never done."""
    request.answer(200)
    while not request.server.closing.wait(0.05):
        request.wfile.write(b" ")
