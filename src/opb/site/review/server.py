"""The review's web server. It listens on loopback, and answers only under a secret path and to its own pages."""

import mimetypes
import re
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import msgspec

from opb.errors import OpbError
from opb.site import pictures
from opb.site.data import Json, script
from opb.site.report import ASSETS, FILES, assets, front_page, settings
from opb.site.review.gold import Edit
from opb.site.review.session import Conflict, Review

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 2_000_000
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_TYPES = mimetypes.MimeTypes()  # without this machine's own table, which may not know JavaScript
_TYPES.add_type("image/webp", ".webp")


class ReviewServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, review: Review, port: int = 0) -> None:
        try:
            super().__init__((HOST, port), _Handler)
        except (OSError, OverflowError) as error:
            raise OpbError(f"cannot listen on port {port} ({error}): give another --port, or none") from error
        self.review, self.token = review, secrets.token_urlsafe(24)
        self.url = f"http://{HOST}:{self.server_port}/{self.token}/"
        self.hosts = {f"{name}:{self.server_port}" for name in (HOST, "localhost")}
        self.lock = threading.Lock()  # neither a review nor pdfium can serve two threads at once
        self._assets = assets() | {file.name: file for file in (ASSETS / "review").iterdir()}
        wanted = [picture for picture in pictures.wanted_pictures(review.data) if picture.slot != pictures.PLACES]
        self._pictures = {f"{pictures.FOLDER}/{name}": picture for picture in wanted for name in picture.files()}
        self._pictures_by_page = pictures.by_page(wanted)

    def get(self, path: str) -> bytes | None:
        review, name = self.review, path.removeprefix(f"{FILES}/")
        if path == "index.html":
            return front_page(self._settings()).replace(b"connect-src 'none'", b"connect-src 'self'", 1)
        if name in self._assets:
            return self._assets[name].read_bytes()
        if picture := self._pictures.get(name):
            if not picture.is_cached():
                picture.draw(review.dataset)
            file = pictures.cache().parent / name
            return file.read_bytes() if file.exists() else None
        if name == "index.js":
            return script("index", review.data.index(self._pictures_by_page))
        if (part := re.fullmatch(r"(\w+)-(\d{1,7})-(\d{1,7})\.js", name)) and part[1] in review.data.parts():
            return review.data.chunk(part[1], int(part[2]), int(part[3]))
        return None

    def post(self, path: str, body: bytes) -> bytes | None:
        """Every answer says how many changes the verdicts have seen, so that a stale page can tell."""
        review, answer = self.review, Json()
        if path == "page":
            answer = review.page(msgspec.json.decode(body, type=str))
        elif path == "try":
            answer = {"verdicts": review.try_out(msgspec.json.decode(body, type=Edit))}
        elif path == "save":
            answer = review.save(msgspec.json.decode(body, type=Edit))
        elif path == "undo":
            answer = review.undo()
        elif path == "report":
            answer = self._settings()
        elif path != "changes":
            return None
        return msgspec.json.encode(answer | {"changes": review.changes})

    def _settings(self) -> Json:
        review = self.review
        state = {"changes": review.changes, "saved": len(review.saved), "folder": review.dataset.source}
        return settings(review.cohort, review.board) | {"review": state}


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        if (path := self._allowed_path()) is not None:
            path = path or "index.html"
            self._answer(_TYPES.guess_type(path)[0] or "text/plain", lambda: self.server.get(path))

    def do_POST(self) -> None:
        if (path := self._allowed_path()) is None:
            return
        length = self.headers.get("Content-Length", "")
        if self.headers.get_content_type() != "application/json":
            self._send(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send JSON.")
        elif not re.fullmatch("[0-9]{1,9}", length) or int(length) > MAX_REQUEST_BYTES:
            self._send(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A request may have {MAX_REQUEST_BYTES:,} bytes.")
        else:
            body = self.rfile.read(int(length))
            self._answer("application/json", lambda: self.server.post(path, body))

    def log_message(self, format: str, *args: Any) -> None:
        """Addresses hold the token, so none is logged."""

    def _allowed_path(self) -> str | None:
        """The path under the token. A page elsewhere, or one that has pointed its own name here, is refused."""
        host, (token, slash, path) = self.headers.get("Host"), self.path.partition("?")[0][1:].partition("/")
        is_own = self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        if host not in self.server.hosts or not is_own:
            self._send(HTTPStatus.FORBIDDEN, "This server answers only its own pages.")
        elif not (slash and secrets.compare_digest(token.encode(), self.server.token.encode())):
            self._send(HTTPStatus.FORBIDDEN, "Open the whole address that `opb review` printed.")
        else:
            return path
        return None

    def _answer(self, kind: str, work: Callable[[], bytes | None]) -> None:
        try:
            with self.server.lock:
                content = work()
        except (OpbError, OSError, msgspec.DecodeError, RecursionError) as error:
            self._send(HTTPStatus.CONFLICT if isinstance(error, Conflict) else HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._send(HTTPStatus.OK, content, kind) if content else self._send(HTTPStatus.NOT_FOUND, "No such file.")

    def _send(self, status: HTTPStatus, content: bytes | str, kind: str = "text/plain; charset=utf-8") -> None:
        content = content.encode(errors="replace") if isinstance(content, str) else content
        self.send_response(status)
        for name, value in (HEADERS | {"Content-Type": kind, "Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the browser has moved on
            self.end_headers()
            self.wfile.write(content)
