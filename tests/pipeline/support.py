"""A tiny dataset, a chat server that counts its calls, and a way to type commands in a workspace."""

import hashlib
import json
import os
import subprocess
import sys
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from PIL import Image

KEY = "dummy-key-0123456789"
TEXT = "harbour dues paid"


def make_dataset(folder, pages=6):
    for name in ("pages", "gold"):
        (folder / name).mkdir(parents=True)
    for number in range(pages):
        add_page(folder, number)
    return folder


def add_page(folder, number):
    page_id = f"p{number}"
    draw_page(folder / f"pages/{page_id}.png", number)
    write_gold(folder, page_id, TEXT if number % 2 == 0 else "anchorage closed")
    paths = {"doc_path": f"pages/{page_id}.png", "gt_path": f"gold/{page_id}.json"}
    row = {"page_id": page_id, "document": page_id, "suite": "ab"[number % 2], "outputs": ["html"], **paths}
    with (folder / "manifest.jsonl").open("a") as manifest:
        manifest.write(json.dumps(row) + "\n")


def draw_page(path, number):
    Image.new("RGB", (32, 32), (number % 256, number // 256, 200)).save(path)


def write_gold(dataset, page_id, text, **formatting):
    test = {"id": f"{page_id}-0", "test_type": "present", "output_type": "html", "derivation": "authored", "tags": []}
    test |= {"args": {"content": {"text": text, "max_diffs": 0}}, "settings": {}}
    (dataset / f"gold/{page_id}.json").write_text(json.dumps({"tests": [test]}, **formatting))


def completion(content=f"<p>{TEXT}</p>", finish="stop", cost=0.01):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110, "cost": cost}
    return 200, {
        "id": "c",
        "object": "chat.completion",
        "created": 0,
        "model": "m-1",
        "choices": [choice],
        "usage": usage,
    }


class ChatServer(ThreadingHTTPServer):
    """`script(n)` gives the nth call's status and body, and may block. `bought` counts the 200s by request."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda n: completion()
        self.calls = 0
        self.bought = Counter()
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def hold_after(self, count):
        """Answer so many calls, then hold the rest until the returned event is set."""
        release = threading.Event()
        self.script = lambda n: (n <= count or release.wait(60)) and completion()
        return release

    def handle_error(self, request, client_address):
        """A client that was killed hangs up."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        with self.server.lock:
            self.server.calls += 1
            number = self.server.calls
            self.server.last = self.headers, json.loads(request)
        status, body = self.server.script(number)
        if status == 200:
            with self.server.lock:
                self.server.bought[hashlib.sha256(request).hexdigest()] += 1
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Shell:
    """Commands in one folder, with this environment's programs on PATH."""

    def __init__(self, folder, programs=None, **environment):
        self.programs = programs or Path(sys.executable).parent
        self.folder = Path(folder)
        self.environment = environment

    def start(self, *command):
        author = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        path = os.pathsep.join([str(self.programs), os.environ["PATH"]])
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env=os.environ | author | {"PATH": path, "COLUMNS": "200"} | self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def __call__(self, *command, fails=False):
        process = self.start(*command)
        output, _ = process.communicate(timeout=240)
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def summary(self, run="current"):
        return json.loads((self.folder / "runs" / run / "unit_tests/summary.json").read_text())


def stages_run(output):
    return [line.split("'")[1] for line in output.splitlines() if line.startswith("Running stage")]


def as_set(overrides):
    return [word for override in overrides for word in ("-S", override)]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
