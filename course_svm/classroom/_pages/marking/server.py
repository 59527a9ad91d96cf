"""Serve the marking page to this computer alone, and only to whoever has its address."""

import json
import os
import secrets
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from course_svm._errors import CourseError
from course_svm._wording import translated
from course_svm.classroom._pages.marking.desk import Desk
from course_svm.locale import say

# A browser keeps unsaved marks by address, so the next server should have the same port.
USUAL_PORT = 8765
PORTS_TRIED = 20
MAX_REQUEST = 50_000_000  # bytes


class Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is in use

    def __init__(self, desk: Desk, marker: str, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.desk, self.marker, self.token = desk, marker, secrets.token_urlsafe(24)
        # Browsers hold idle connections open, hence threads. The desk serves one at a time.
        self.turn = threading.Lock()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/?token={self.token}"

    def answer(self, path: str, request: dict[str, Any]) -> object:
        desk = self.desk
        if "student" in request and request["student"] not in desk.people:
            raise CourseError(say("That student has no work to mark here."))
        match path:
            case "/question":
                return desk.sheet(request["question"], self.marker)
            case "/counts":
                return desk.counts()
            case "/work":
                student = request["student"]
                return desk.work(request["question"], student, desk.script(student))
            case "/notebook":
                return list(desk.script(request["student"]).whole())
            case "/sync":
                results = desk.take(desk.read(request["batch"]))
                since, on_show = int(request["since"]), request["on_show"]
                news = desk.sheet(request["question"], self.marker, since, on_show)
                return news | {"results": results}
        raise CourseError(say("There is nothing at {path}.", path=path))


def listen(desk: Desk, marker: str, port: int | None) -> Server:
    ports = range(USUAL_PORT, USUAL_PORT + PORTS_TRIED) if port is None else [port]
    for candidate in ports:
        with suppress(OSError):
            return Server(desk, marker, candidate)
    raise CourseError(f"Port {ports[0]} cannot be used. Choose another with --port.")


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        token = parse_qs(urlsplit(self.path).query).get("token", [""])[0]
        if self._admits(token):
            try:
                self._reply(HTTPStatus.OK, self.server.desk.page(self.server.marker), "text/html")
            except CourseError as error:
                self._reply(HTTPStatus.SERVICE_UNAVAILABLE, translated(error))

    def do_POST(self) -> None:
        try:
            length = int(self.headers.get("Content-Length", 0))
            if not 0 <= length <= MAX_REQUEST:
                raise ValueError(say("the limit is {size} bytes", size=MAX_REQUEST))
            content = self.rfile.read(length)
            if self._admits(self.headers.get("Authorization", "")):
                with self.server.turn:
                    answer = self.server.answer(self.path, json.loads(content))
                self._reply(HTTPStatus.OK, json.dumps(answer), "application/json")
        except (CourseError, OSError) as error:
            self._reply(HTTPStatus.SERVICE_UNAVAILABLE, translated(error))
        except (ValueError, KeyError, TypeError) as error:
            why = say("The request cannot be read: {cause}", cause=str(error)[:300])
            self._reply(HTTPStatus.BAD_REQUEST, why)

    def _admits(self, token: str) -> bool:
        if secrets.compare_digest(token.encode(), self.server.token.encode()):
            return True
        advice = say("Open the address that `course-svm mark` printed when it last started.")
        self._reply(HTTPStatus.FORBIDDEN, advice)
        return False

    def _reply(self, status: HTTPStatus, text: str, kind: str = "text/plain") -> None:
        content = text.encode(errors="replace")
        with suppress(ConnectionError):  # the tab was closed
            self.send_response(status)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Cache-Control", "no-store")
            self.send_header("X-Content-Type-Options", "nosniff")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        """Say nothing: each line would hold the token."""
