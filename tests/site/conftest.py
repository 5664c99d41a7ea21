"""Real browsers, which reach nothing but this machine, and a small dataset with every kind of failure."""

import json
import os
import shutil
import socket
import subprocess
import time

import pytest
from builder import pdfs

from opb.dataset.manifest import Row, write_manifest

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
]

ARABIC = "تصل السفينة عند الفجر"
FARES = [["Port", "Adult", "Child"], ["Oban", "2,500", "500"], ["Wick", "500", "250"]]
TESTS = {
    "ferry": ("present", {"content": {"text": "left the inner harbour"}}),
    "fare": ("table_cell", {"cell": {"text": "500"}, "top_heading": {"text": "Adult"}, "left": {"text": "Wick"}}),
    "speed": ("present", {"content": {"latex": r"v = \frac{d}{t^2}"}}),
    "dawn": ("present", {"content": {"text": ARABIC}}),
    "typo": ("present", {"content": {"text": "the old signal towel"}}),
}
UNTRUSTED = """</script><script>window.ran = 1</script><img src="never.png" onerror="window.ran = 1" alt="a seal">
<img srcset="never.png"><svg onload="window.ran = 1"></svg><iframe srcdoc="<script>parent.ran = 1</script>"></iframe>
<a href="javascript:window.ran = 1" id="next">link</a><link rel="stylesheet" href="never.css"><mark>own</mark>
<style>body { display: none }</style><meta http-equiv="refresh" content="0; url=never.html">
<table background="never.png"><tr><td colspan="2" onclick="window.ran = 1">500</td></tr></table>
<p>$\\frac{a}{b}$ and $\\href{javascript:x}{y}$ cost $40 to $55, left the &lt;img src=x onerror=ran=1&gt; harbour</p>"""


def markdown(fares, equation, arabic):
    rows = ["|".join(["", *row, ""]) for row in [fares[0], ["-"] * 3, *fares[1:]]]
    filler = [f"Child {number} of the 😀 parish." for number in range(60)]
    return "\n\n".join(
        ["![](https://files.example/a.png)", " ".join(pdfs.PROSE), *filler, "\n".join(rows), equation, arabic]
    )


@pytest.fixture(scope="session")
def make_ferry():
    """Makes the outputs of three systems, and their dataset: one PDF, whose test `typo` is wrong."""

    def make(folder):
        cells = [
            pdfs.text([cell], x=50 + 120 * x, y=150 - 20 * y)
            for y, row in enumerate(FARES)
            for x, cell in enumerate(row)
        ]
        tests = [{"id": name, "test_type": kind, "args": args, "tags": ["eng"]} for name, (kind, args) in TESTS.items()]
        outputs = {
            "careful/ferry.md": markdown(FARES, r"$$v = \frac{d}{t^2}$$", ARABIC),
            "hasty/ferry.md": markdown(
                [["Port", "Child", "Adult"], FARES[2]], r"$$v = \frac{d}{t^3}$$", ARABIC.replace("عند", "قبل")
            ),
            "hostile/ferry.html": UNTRUSTED,
            "dataset/gold/ferry.json": json.dumps({"tests": tests}),
        }
        for name, text in outputs.items():
            (folder / name).parent.mkdir(parents=True)
            (folder / name).write_text(text, encoding="utf-8")
        (folder / "dataset/ferry.pdf").write_bytes(pdfs.pdf(pdfs.text(pdfs.PROSE) + "".join(cells)))
        row = Row("ferry", "ferry", "other", "ferry.pdf", "gold/ferry.json", ("html", "blocks"))
        write_manifest([row], folder / "dataset/manifest.jsonl")
        return [folder / name for name in ("careful", "hasty", "hostile")], folder / "dataset"

    return make


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on PATH")


@pytest.fixture(scope="module")  # no wider, since other tests cannot start an event loop while Playwright's runs
def chromium():
    path = program("chromium", "google-chrome")
    sync_api = pytest.importorskip("playwright.sync_api")
    sync_api.expect.set_options(timeout=30_000)  # for a busy machine
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


class Firefox:
    """Driven by its own protocol, Marionette, since Playwright needs a patched Firefox."""

    def __init__(self, port):
        self.stream = socket.create_connection(("127.0.0.1", port), timeout=60).makefile("rwb")
        self._receive()
        self.send("WebDriver:NewSession", timeouts={"implicit": 20_000})

    def send(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def open(self, url):
        self.send("WebDriver:Navigate", url=url)

    def find(self, selector):
        """Waits for it."""
        [element] = self.send("WebDriver:FindElement", using="css selector", value=selector).values()
        return element

    def text(self, selector):
        return self.send("WebDriver:GetElementProperty", id=self.find(selector), name="textContent")

    def click(self, selector):
        self.send("WebDriver:ElementClick", id=self.find(selector))

    def type(self, selector, text):
        self.send("WebDriver:ElementSendKeys", id=self.find(selector), text=text)

    def evaluate(self, expression):
        return self.send("WebDriver:ExecuteScript", script=f"return {expression}", args=[])

    def _receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))


@pytest.fixture
def firefox(tmp_path_factory):
    """Whatever it would ask of the internet goes to a port that refuses it."""
    path, profile = program("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = {"type": 1, "failover_direct": False, "allow_bypass": False}
        for scheme in ("http", "ssl"):
            proxy |= {scheme: "127.0.0.1", f"{scheme}_port": closed.getsockname()[1]}
        settings = {f"network.proxy.{name}": value for name, value in proxy.items()}
        settings |= {"marionette.port": 0, "network.dns.disabled": True, "dom.ipc.processPrelaunch.enabled": False}
        settings |= {"network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False}
        (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in settings.items()))
        command = [path, "--headless", "--marionette", "--no-remote", "--profile", profile]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, **quiet) as process:
            try:
                port, deadline = profile / "MarionetteActivePort", time.time() + 90
                while not (port.exists() and port.read_text()):
                    assert process.poll() is None and time.time() < deadline, "Firefox did not start"
                    time.sleep(0.05)
                yield Firefox(int(port.read_text()))
            finally:
                process.terminate()
