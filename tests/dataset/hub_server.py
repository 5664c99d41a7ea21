"""A loopback stand-in for the Hugging Face hub, which serves a folder as the dataset `team/pages`."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

COMMIT = "c0ffee" + "0" * 34
API, FILES = "/api/datasets/team/pages", f"/datasets/team/pages/resolve/{COMMIT}/"
LARGE_FILES = (".png", ".pdf", ".parquet")
ENTRIES_A_REPLY = 4


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        path = unquote(url.path)
        self.server.requests.append((self.command, path))
        if (self.command, self.path) not in self.server.failed and self.server.fails_once:
            self.server.failed.add((self.command, self.path))
            self.reply(502, b"Bad Gateway")
        elif path in (f"{API}/revision/main", f"{API}/revision/v1", API):
            self.reply(200, json.dumps({"id": "team/pages", "sha": COMMIT}).encode())
        elif path == f"{API}/tree/{COMMIT}":
            self.list_files(path, int(parse_qs(url.query).get("cursor", [0])[0]))
        elif path.startswith(FILES):
            self.send_file(path.removeprefix(FILES))
        else:
            code = "RevisionNotFound" if path.startswith(f"{API}/") else "RepoNotFound"
            self.reply(404, b"{}", {"X-Error-Code": code})

    do_HEAD = do_GET

    def entry(self, name):
        content = (self.server.folder / name).read_bytes()
        git_hash = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        entry = {"type": "file", "path": name, "size": len(content), "oid": git_hash}
        if name.endswith(LARGE_FILES):
            entry["lfs"] = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
        return entry

    def list_files(self, path, start):
        folder, end = self.server.folder, start + ENTRIES_A_REPLY
        names = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
        entries = [{"type": "directory", "path": "pages", "oid": "0" * 40}, *map(self.entry, names)]
        more = {"Link": f'<{self.server.url}{path}?cursor={end}>; rel="next"'} if end < len(entries) else {}
        self.reply(200, json.dumps(entries[start:end]).encode(), more)

    def send_file(self, name):
        entry, content = self.entry(name), (self.server.folder / name).read_bytes()
        if name in self.server.damaged:
            content = content[::-1]
        self.reply(200, content, {"X-Repo-Commit": COMMIT, "ETag": f'"{entry.get("lfs", entry)["oid"]}"'})

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *args):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.requests, self.damaged = folder, [], set()
        self.fails_once, self.failed = False, set()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def downloads(self):
        """The files fetched since the last call."""
        requests, self.requests = self.requests, []
        return sorted(path.removeprefix(FILES) for verb, path in requests if verb == "GET" and path.startswith(FILES))

    def stop(self):
        self.shutdown()
        self.server_close()


@contextmanager
def serve(folder):
    hub = Hub(folder)
    threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield hub
    finally:
        hub.stop()
