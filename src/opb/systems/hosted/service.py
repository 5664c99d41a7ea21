"""What parsing services share: an address, a key and a price, and for most a job to submit and poll."""

import time
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote
from weakref import WeakKeyDictionary

import msgspec

from opb.config import files as conf_files
from opb.errors import OpbError
from opb.systems import http, secrets, upload
from opb.systems.api import Api, connect
from opb.systems.contract import Call, Cost, Reading, System
from opb.systems.failures import PageFailed, Transient
from opb.systems.price import Price, price_of

# Vendors' words for a job that has ended. Any other means that it goes on.
SUCCEEDED = ("complete", "completed", "processed", "succeeded")
FAILED = ("failed", "error", "canceled", "cancelled", "skipped")
SHORTEST_PAUSE = 0.5
LONGEST_PAUSE = 3
TIMES_MISSING = 3  # a new job may take a moment to show

_uploaded: WeakKeyDictionary[Call, str] = WeakKeyDictionary()  # so that a throttled submit does not upload again


class Service(System, kw_only=True, frozen=True):
    base_url: str | None = None
    key_env: str | None = None
    price: Price | None = None
    extra: dict[str, Any] | None = None  # laid over `settings`

    runs_on: ClassVar = "vendor"
    default_workers: ClassVar = 8
    is_sent_the_pdf: ClassVar = True
    incidental: ClassVar = frozenset({"key_env", "price", "extra"})
    key_header: ClassVar[str] = "Authorization"
    limits: ClassVar[upload.Limits] = upload.Limits(50_000_000)

    def settings(self) -> dict[str, Any]:
        """The vendor's own options, as opb sets them."""
        return {}

    def priced_model(self) -> str | None:
        """What `price.model` must be for the price of a page to count."""
        return None

    def credits(self, reply: Any) -> float | None:
        return None

    def explain(self, response: http.Response, billing: http.Billing) -> Exception | None:
        """What to raise for an error reply whose status alone would mislead."""
        return None

    def headers(self) -> dict[str, str]:
        return {}

    def address(self) -> str:
        if not self.base_url:
            raise OpbError(f"{self.name} needs system.base_url")
        return self.base_url

    def __post_init__(self) -> None:
        if self.base_url:
            secrets.check_route(self.base_url, self.key_env)
            msgspec.structs.force_setattr(self, "base_url", self.base_url.rstrip("/"))

    @cached_property
    def api(self) -> Api:
        return Api(self.address(), self.key_env, self.key_header, self.headers(), self.explain)

    def all_settings(self) -> dict[str, Any]:
        return conf_files.merge(self.settings(), self.extra or {})

    def identity(self, request: str) -> dict[str, Any]:
        return super().identity(request) | {"settings": self.all_settings(), "limits": asdict(self.limits)}

    def keys(self) -> list[str]:
        return [self.key_env] if self.key_env else []

    def prepare(self) -> None:
        super().prepare()
        connect()  # so that starting the client is no part of the first page's latency

    def estimate(self, request: str) -> float | None:
        return price_of(self.priced_model(), self.price).page

    def cost(self, reply: Any) -> Cost | None:
        credits = self.credits(reply)
        if credits is not None and self.price and self.price.credit is not None:
            return Cost(credits * self.price.credit, estimated=True)
        usd = self.estimate("page")
        return None if usd is None else Cost(usd, True, maybe_more=(self.worst_case("page") or usd) - usd)

    def worst_case(self, request: str) -> float | None:
        price = price_of(self.priced_model(), self.price)
        return None if price.page is None else max(price.page, price.most or 0)


class JobService(Service, kw_only=True, frozen=True):
    """A service that takes a page as a job. The job is stored before it is polled, and never submitted twice."""

    def submit(self, file: upload.Upload, call: Call) -> str:
        """Start the job, and return the path at which it is polled."""
        raise NotImplementedError

    def status(self, reply: dict[str, Any]) -> str:
        return str(reply.get("status"))

    def failure(self, reply: dict[str, Any]) -> Exception:
        """Why a job failed: `Transient` to submit it anew, OpbError to stop the run, else `PageFailed`."""
        raise NotImplementedError

    def failed_poll(self, response: http.Response) -> dict[str, Any] | None:
        """A failed job's reply, where an error status on a poll means that."""
        return None

    def collect(self, reply: dict[str, Any], call: Call) -> dict[str, Any]:
        """A successful job's whole reply, where its last poll holds only part."""
        return reply

    def translate(self, reply: dict[str, Any]) -> Reading:
        """Read a successful job."""
        raise NotImplementedError

    def ask(self, page: Path, call: Call) -> Any:
        if call.job is None:
            file = upload.document(page, self.limits)
            call.start_clock()
            call.remember(self.submit(file, call))
        reply = self._wait(call)
        if self.status(reply).lower() in SUCCEEDED:
            return secrets.without_signatures(self.collect(reply, call))
        reply = secrets.without_signatures(reply)
        failure = self.failure(reply)
        if isinstance(failure, Transient):
            failure.reply = reply
        elif isinstance(failure, PageFailed):
            return reply  # `read` reports it
        call.remember(None)
        raise failure

    def read(self, reply: Any, request: str) -> Reading:
        if self.status(reply).lower() not in SUCCEEDED:
            raise self.failure(reply)
        return self.translate(reply)

    def send_file(self, file: upload.Upload, call: Call, path: str, id_field: str) -> str:
        """Send a file ahead of its job, and return its id."""
        if call not in _uploaded:
            reply = self.api.request(call, "POST", path, "free", files=multipart(file))
            if not reply.get(id_field):
                raise Transient(f"the upload got no id: {reason(reply)}")
            _uploaded[call] = reply[id_field]
        return _uploaded[call]

    def _wait(self, call: Call) -> dict[str, Any]:
        started, missing = time.monotonic(), 0
        while missing < TIMES_MISSING:
            reply = self._poll(call)
            status = self.status(reply).lower() if reply is not None else "expired"
            if reply and status in SUCCEEDED + FAILED:
                return reply
            missing += status == "expired"
            # A tenth of the time so far, so that polling adds as little to every service's latency.
            call.sleep(min(max((time.monotonic() - started) / 10, SHORTEST_PAUSE), LONGEST_PAUSE))
        call.remember(None)
        raise PageFailed("the vendor no longer has the job, and it was not submitted again", "outage", http.LOST)

    def _poll(self, call: Call) -> dict[str, Any] | None:
        response = self.api.send(call, "GET", call.job, "free")
        if response.status in (404, 410):
            return None
        if failed := self.failed_poll(response):
            return failed
        try:
            return self.api.checked(response, "free").json("free")
        except PageFailed as failure:
            failure.cause = "outage"  # the job is paid for, and a later poll may still collect it
            raise


def multipart(file: upload.Upload) -> dict[str, Any]:
    return {"file": (file.name, file.content, file.media_type)}


def job_path(prefix: str, job_id: Any) -> str:
    if not job_id or not isinstance(job_id, str):
        raise http.maybe_accepted("the reply to the submit names no job")
    return prefix + quote(job_id, safe="")


def reason(*parts: Any) -> str:
    return secrets.safe_message(http.words(list(parts))) or "no reason was given"


def dig(reply: Any, *path: str | int) -> Any:
    """A field that may be missing at any depth."""
    with suppress(LookupError, TypeError):
        for step in path:
            reply = reply[step]
        return reply
    return None


def need(reply: Any, *path: str | int) -> Any:
    """A field without which the reply is no answer. An empty one is a blank page; a missing one is not."""
    value = dig(reply, *path)
    if value is None:
        raise PageFailed(f"the reply lacks {'.'.join(map(str, path))}", "unusable")
    return value
