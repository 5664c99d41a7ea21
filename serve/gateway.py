"""The one door to every model: it states what is served, checks the key and the upload's size, and minds the engine.

    GET  /info                  the weights, their revision, the vendor's code and the vendor's prompt
    POST /v1/chat/completions   passed on to the engine
    POST /parse?option=value    a page file in, the vendor's pipeline's result out

A model's hook.py may define:

    prompt()                    the vendor's prompt
    blocks_prompt()             its prompt for the blocks, if those take a request of their own
    body()                      fields to set in every chat request
    load(), parse(page, **options), WORKERS
                                a pipeline. Each of WORKERS processes parses one page at a time, and returns
                                {"markdown", "blocks"} with "size", "turns" and "notes" where they apply.

Hooks find the engine at $OPB_ENGINE_URL. This file runs beside the vendor's code, without opb.
"""

import argparse
import hmac
import json
import multiprocessing
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from functools import cache
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

MAX_UPLOAD_BYTES = int(os.environ.get("OPB_MAX_UPLOAD_BYTES", 128_000_000))
PAGE_SECONDS = float(os.environ.get("OPB_PAGE_SECONDS", 900))
IDLE_SECONDS = 60  # for a client that stops sending


@cache
def load_hook(path: str) -> dict[str, Any]:
    return runpy.run_path(path) if Path(path).exists() else {}


def load_pipeline(hook: str) -> None:
    load_hook(hook)["load"]()


def parse_page(hook: str, content: bytes, options: dict[str, str]) -> tuple[int, Any]:
    """In a worker process. An error goes back as text, since a vendor's own may not survive pickling."""
    suffix = ".pdf" if b"%PDF-" in content[:1024] else ".jpg" if content.startswith(b"\xff\xd8") else ".png"
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page" + suffix)
        page.write_bytes(content)
        try:
            result = load_hook(hook)["parse"](page, **options)
            return 200, json.loads(json.dumps(result, default=lambda array: array.tolist()))
        except Exception as error:
            return 422, f"{type(error).__name__}: {error}"


class Gateway(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, host: str, port: int, hook: str, engine_port: int, command: list[str]) -> None:
        super().__init__((host, port), Handler)
        self.hook, self.engine_port, self.command = hook, engine_port, command
        self.key = os.environ.get("OPB_SERVER_KEY", "").strip()
        self.info: dict[str, Any] | None = None  # until the model is ready
        self.engine: subprocess.Popen[bytes] | None = None
        self.pool: Any = None
        self.body: dict[str, Any] = {}

    def run(self) -> None:
        """Start the engine and the hook, and serve until the engine ends."""
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        hook = load_hook(self.hook)
        prompts = {name: hook[name]() if name in hook else None for name in ("prompt", "blocks_prompt")}
        self.body = hook["body"]() if "body" in hook else {}
        if self.command:
            self.start_engine()
        if "parse" in hook:
            import pebble

            workers = int(os.environ.get("OPB_WORKERS", hook["WORKERS"]))
            self.pool = pebble.ProcessPool(workers, context=multiprocessing.get_context("spawn"))
            self.pool.schedule(load_pipeline, [self.hook]).result()  # download once, and fail now if at all
        stated = {name: os.environ.get(f"OPB_{name.upper()}") or None for name in ("weights", "revision", "code")}
        self.info = stated | prompts | {"engine": self.command}
        print(f"serving {stated['weights']} on port {self.server_port}", flush=True)
        if self.engine:
            sys.exit(f"the engine ended with status {self.engine.wait()}")
        threading.Event().wait()

    def start_engine(self) -> None:
        with socket.socket() as probe:  # another model's engine must not pass for this one
            if probe.connect_ex(("127.0.0.1", self.engine_port)) == 0:
                sys.exit(f"port {self.engine_port} is taken: set OPB_ENGINE_PORT to a free one")
        self.engine = subprocess.Popen(self.command)
        while not self.engine_is_up():
            if self.engine.poll() is not None:
                sys.exit(f"the engine ended with status {self.engine.returncode} while starting")
            time.sleep(0.1)

    def stop(self) -> None:
        if self.pool:
            self.pool.stop()
            self.pool.join()
        if self.engine:
            self.engine.terminate()
            self.engine.wait()

    def engine_is_up(self) -> bool:
        return not self.command or self.ask_engine("GET", "/health", None, 30)[0] < 500

    def ask_engine(self, method: str, path: str, body: bytes | None, seconds: float) -> tuple[int, Any]:
        connection = HTTPConnection("127.0.0.1", self.engine_port, timeout=seconds)
        try:
            connection.request(method, path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, response.read()
        except (OSError, HTTPException) as error:
            return 503, f"the engine does not answer: {error}"
        finally:
            connection.close()

    def chat(self, content: bytes) -> tuple[int, Any]:
        if self.body:
            try:
                content = json.dumps(json.loads(content) | self.body).encode()
            except (ValueError, TypeError):
                return 400, "the request is no JSON object"
        return self.ask_engine("POST", "/v1/chat/completions", content, PAGE_SECONDS)

    def parse(self, content: bytes, options: dict[str, str]) -> tuple[int, Any]:
        try:
            answer: tuple[int, Any] = self.pool.schedule(
                parse_page, [self.hook, content, options], timeout=PAGE_SECONDS
            ).result()
        except Exception as error:
            answer = 422, f"the pipeline crashed or hung: {error!r}"
        # Without their engine, pipelines return an empty or partial page as if all were well.
        return answer if self.engine_is_up() else (503, "the engine is down")


class Handler(BaseHTTPRequestHandler):
    server: Gateway
    timeout = IDLE_SECONDS

    def do_GET(self) -> None:
        status, body = self.answer()
        self.reply(status, body)
        if status == 413:  # a client reads the refusal only once it has sent everything
            deadline = time.monotonic() + IDLE_SECONDS
            while self.connection.recv(1 << 20) and time.monotonic() < deadline:
                pass

    do_POST = do_GET

    def answer(self) -> tuple[int, Any]:
        gateway, url = self.server, urlsplit(self.path)
        sent_key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if gateway.key and not hmac.compare_digest(sent_key.encode(), gateway.key.encode()):
            return 401, "this server wants its bearer key"
        length = self.headers.get("Content-Length", "0" if self.command == "GET" else "")
        if not length.isdecimal():
            return 411, "the request needs a Content-Length"
        if int(length) > MAX_UPLOAD_BYTES:
            return 413, f"the upload is past the limit of {MAX_UPLOAD_BYTES:,} bytes"
        content = self.rfile.read(int(length))
        if gateway.info is None:
            return 503, "the model is still starting"
        match self.command, url.path:
            case "GET", "/info":
                return 200, gateway.info
            case "POST", "/parse" if gateway.pool:
                return gateway.parse(content, dict(parse_qsl(url.query)))
            case "POST", "/v1/chat/completions" if not gateway.pool:
                return gateway.chat(content)
        return 404, "no such path"

    def reply(self, status: int, body: Any) -> None:
        if not isinstance(body, bytes):
            body = json.dumps(body if status == 200 else {"error": body}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--hook", required=True)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8001)
    parser.add_argument("--engine-port", type=int, required=True)
    parser.add_argument("command", nargs="*", help="what starts the engine")
    args = parser.parse_args()
    os.environ["OPB_ENGINE_URL"] = f"http://127.0.0.1:{args.engine_port}"
    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, lambda *_: sys.exit())
    try:
        gateway = Gateway(args.host, args.port, args.hook, args.engine_port, args.command)
    except OSError as error:
        sys.exit(f"cannot listen on {args.host}:{args.port}: {error.strerror}")
    try:
        gateway.run()
    finally:
        gateway.stop()


if __name__ == "__main__":
    main()
