"""What every served model shares: its options, its picture of a page, and replicas that are checked before each use."""

import math
import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar

import msgspec
from PIL import Image

from opb import pages
from opb.document.grammars import Grammar
from opb.document.loose_json import first_value
from opb.errors import OpbError
from opb.systems import http, secrets, upload
from opb.systems.api import Api
from opb.systems.contract import Reading, System
from opb.systems.failures import PageFailed, Transient, Unreachable

Positive = Annotated[int, msgspec.Meta(gt=0)]
REST_SECONDS = 30  # for which a replica that failed is the last choice
SNAPSHOT = re.compile(r"models--(.+?)--(.+)/snapshots/([0-9a-f]{40})/?$")  # a folder of Hugging Face's cache
HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
UNSTATED = "the server does not state its revision, so that is not verified"


class Picture(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The size at which a model sees a page."""

    dpi: Positive | None = None  # for PDFs; without it they fill `long_edge`
    long_edge: Positive = 10_000
    short_edge: Positive = 1  # a smaller image file is enlarged
    max_pixels: Annotated[int, msgspec.Meta(ge=10_000)] = 25_000_000
    grid: Annotated[int, msgspec.Meta(gt=0, le=100)] = 1

    def of(self, page: Path) -> Image.Image:
        if pages.is_pdf(page):
            with pages.open_pdf(page) as pdf:
                points = pdf.get_page_size(0)
            size = self.fit(points, self.dpi / pages.POINTS_PER_INCH if self.dpi else math.inf)
            picture = upload.render(page, long_edge=max(size))
        else:
            picture = upload.render(page)
            size = self.fit(picture.size, max(1, self.short_edge / min(picture.size)))
        return picture if self.grid == 1 and pages.is_pdf(page) else picture.resize(size, Image.Resampling.LANCZOS)

    def fit(self, size: tuple[float, float], scale: float) -> tuple[int, int]:
        scale = min(scale, self.long_edge / max(size))
        limits = upload.Limits(long_edge=self.long_edge, patches=self.max_pixels // self.grid**2, patch=self.grid)
        fitted = limits.fit((round(size[0] * scale) or 1, round(size[1] * scale) or 1))
        width, height = (max(1, round(side / self.grid)) * self.grid for side in fitted)
        return width, height


class Replicas:
    """Sends each page to the least busy replica, and on to the next if that one is lost."""

    def __init__(self, urls: list[str]) -> None:
        self._urls = urls
        self._busy: Counter[str] = Counter()
        self._resting_until = dict.fromkeys(urls, 0.0)
        self._lock = threading.Lock()

    def ask(self, send: Callable[[str], Any]) -> Any:
        untried = list(self._urls)
        failures: list[Transient] = []
        while untried:
            with self._lock:
                now = time.monotonic()
                url = min(untried, key=lambda url: (self._resting_until[url] > now, self._busy[url]))
                self._busy[url] += 1
            untried.remove(url)
            try:
                return send(url)
            except Transient as failure:
                self._resting_until[url] = time.monotonic() + REST_SECONDS
                failures.append(failure)
            finally:
                with self._lock:
                    self._busy[url] -= 1
        # Unreachable stops the run, which is wrong while any replica answers.
        raise min(failures, key=lambda failure: isinstance(failure, Unreachable))


class ServedModel(System, kw_only=True, frozen=True):
    weights: str
    revision: str
    grammar: Grammar
    code: str | None = None
    recipe: str | None = None
    base_url: str | Annotated[list[str], msgspec.Meta(min_length=1)] = "http://127.0.0.1:8001"
    key_env: str | None = None
    image: Picture = Picture()

    runs_on: ClassVar = "server"
    default_workers: ClassVar = 32
    incidental: ClassVar = frozenset({"base_url", "key_env", "recipe", "grammar"})

    def __post_init__(self) -> None:
        for url in self.urls:
            secrets.check_route(url, self.key_env)

    @property
    def urls(self) -> list[str]:
        urls = [self.base_url] if isinstance(self.base_url, str) else self.base_url
        return list(dict.fromkeys(url.rstrip("/").removesuffix("/v1") for url in urls))

    @cached_property
    def replicas(self) -> Replicas:
        return Replicas(self.urls)

    def gives(self) -> tuple[str, ...]:
        return ("html",) if self.grammar.reader == "markdown" else ("html", "blocks")

    def keys(self) -> list[str]:
        return [self.key_env] if self.key_env else []

    def is_own(self) -> bool:
        """A branch or a tag can be moved to other weights, and only a commit cannot."""
        return super().is_own() or not re.fullmatch("[0-9a-f]{40}", self.revision)

    def needs_gateway(self) -> bool:
        """Whether a plain OpenAI-compatible server will not do."""
        return True

    def prepare(self) -> dict[str, Any]:
        super().prepare()
        replicas: list[dict[str, Any]] = []
        for url in self.urls:
            try:
                replicas.append(self.verified(url))
            except Transient as failure:
                replicas.append({"down": str(failure)})
        live = [replica for replica in replicas if "down" not in replica]
        if not live:
            raise OpbError(replicas[0]["down"])
        revision = self.revision if all(replica["revision"] for replica in live) else None
        # A prompt is long, and this is kept with every answer.
        stated = [{key: value for key, value in replica.items() if "prompt" not in key} for replica in replicas]
        return {"weights": self.weights, "revision": revision, "notes": [UNSTATED] * (not revision), "replicas": stated}

    def verified(self, url: str) -> dict[str, Any]:
        """What a server says it serves, if that is this model. Asked for every page: a server can be restarted."""
        start = f"`opb serve {self.name}`"
        try:
            stated = _stated(Api(url, self.key_env, explain=explain_refusal), self.weights)
        except Transient as failure:
            raise Unreachable(f"{url} is not serving ({failure}); start it with {start} on a GPU host") from None
        except PageFailed as failure:
            raise OpbError(f"{url} does not say what it serves: {failure}") from None
        for key in ("weights", "revision", "code"):
            if stated.get(key) not in (None, getattr(self, key)) and getattr(self, key):
                theirs = secrets.safe_message(str(stated[key]))
                raise OpbError(f"{url} serves the {key} {theirs}, not {getattr(self, key)}: start {start} there")
        if self.needs_gateway() and not stated["gateway"]:
            raise OpbError(f"{url} is a bare engine, and {self.name} needs its vendor's code: start {start} there")
        return stated

    def ask_replicas(self, send: Callable[[str, dict[str, Any]], dict[str, Any]]) -> dict[str, Any]:
        """`send` is given a replica's address and what it states. The reply records the revision that answered."""

        def ask(url: str) -> dict[str, Any]:
            stated = self.verified(url)
            return send(url, stated) | {"revision": stated["revision"]}

        reply: dict[str, Any] = self.replicas.ask(ask)
        return reply

    def signed(self, reading: Reading, reply: dict[str, Any]) -> Reading:
        reading.model = f"{self.weights}@{reply['revision'] or 'unstated'}"
        reading.notes += [UNSTATED] * (not reply["revision"])
        return reading


class Briefly:
    """Stands in for a page's call, for questions that a live server answers at once."""

    def seconds_left(self) -> float:
        return http.CONNECT_SECONDS


def _stated(api: Api, weights: str) -> dict[str, Any]:
    briefly: Any = Briefly()
    response = api.send(briefly, "GET", "/info", "free")
    info = {} if response.status == 404 else first_value(api.checked(response, "free").text)
    if isinstance(info, dict) and info.get("weights"):
        return {"revision": None, **info, "model": info["weights"], "gateway": True}
    listed = api.request(briefly, "GET", "/v1/models", "free").get("data")
    models = [listed_model(model) for model in listed if isinstance(model, dict)] if isinstance(listed, list) else []
    if not models:
        raise PageFailed("it lists no model")
    return next((model for model in models if model["weights"] == weights), models[0])


def listed_model(model: dict[str, Any]) -> dict[str, Any]:
    """A bare engine's entry. Its `id` is any name that it was given, and vLLM's `root` is what it loaded."""
    name, root = str(model.get("id")), str(model.get("root"))
    snapshot = SNAPSHOT.search(root)
    weights = f"{snapshot[1]}/{snapshot[2]}" if snapshot else root if HUB_NAME.fullmatch(root) else name
    return {"weights": weights, "revision": snapshot and snapshot[3], "model": name, "gateway": False}


def explain_refusal(response: http.Response, billing: http.Billing) -> Exception | None:
    if response.status == 401:
        return OpbError("the server wants its key: put it in a variable, and give that one's name as system.key_env")
    return None
