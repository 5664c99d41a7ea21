"""What is kept of asking a system: an `Entry` for each request, and an `Answer` for each page."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from opb.config.schema import Retry
from opb.errors import OpbError
from opb.systems.contract import Cost, System
from opb.systems.failures import LOST, Cause
from opb.util.files import read_file

STORE_FORMAT = 1
T = TypeVar("T")


class Failure(msgspec.Struct, frozen=True):
    cause: Cause
    message: str

    @property
    def may_pass(self) -> bool:
        """Whether asking again could go better."""
        return self.cause in ("timeout", "outage")


class Attempt(msgspec.Struct, omit_defaults=True):
    """One try. Without a `failure`, its reply is the answer."""

    reply: Any = None
    failure: Failure | None = None
    seconds: float | None = None
    cpu_seconds: float | None = None  # of a local parser and the programs that it starts
    peak_memory_mb: int | None = None

    @property
    def may_be_billed(self) -> bool:
        """A vendor may finish, and bill, a call that we stopped waiting for."""
        return self.reply is not None or self.failure is None or self.failure.cause == "timeout"

    def cost(self, system: System, request: str) -> Cost | None:
        if self.reply in (None, LOST) and system.runs_on == "vendor":
            most = system.worst_case(request) or system.estimate(request)
            return None if most is None else Cost(0, estimated=True, maybe_more=most)
        try:
            return system.cost(self.reply)
        except Exception:  # a malformed reply fails its page when it is read; here it only leaves the cost unknown
            return None


class Entry(msgspec.Struct):
    """Every try at one request for one page. It is `settled` once it has an answer, or a failure that stands."""

    key: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\Z")]  # it names a file, and may come from a shared run
    attempts: list[Attempt] = []
    job: Any = None  # accepted by the vendor, and not yet collected
    settled: bool = False
    retries: int = 0  # times that it was asked again after a failure stood
    server: dict[str, Any] | None = None  # what a served model's server said that it serves
    format: int = STORE_FORMAT
    code: str | None = None  # the hash of the source of a user's own parser
    replaced: bool = False  # an earlier answer differed, and gave way to this one
    drawn_whole: bool = False  # its page is known to have been drawn with all its fonts

    @property
    def failure(self) -> Failure | None:
        return self.attempts[-1].failure if self.attempts else None

    @property
    def answered(self) -> bool:
        return self.settled and self.failure is None

    @property
    def may_lack_fonts(self) -> bool:
        return self.settled and not self.drawn_whole

    def needs_asking(self, retry_failed: Retry) -> bool:
        if self.settled and self.failure:
            return retry_failed == "all" or (bool(retry_failed) and self.failure.may_pass)
        return not self.settled


class Outcome(msgspec.Struct, kw_only=True):
    """How a page went. Reading only this much of a record skips its raw replies."""

    page_id: str
    error: Failure | None = None
    cost_usd: float | None = None  # of every attempt; None is unknown
    cost_estimated: bool = False
    maybe_billed_usd: float = 0  # the most that may have been billed on top, as for a call whose reply was lost
    seconds: float | None = None  # from sending to the reply, summed over the page's requests, retries left out
    cpu_seconds: float | None = None  # of a local parser and the programs that it starts
    peak_memory_mb: int | None = None
    attempts: int = 0
    model: str | None = None
    notes: list[str] = []


class Record(Outcome, kw_only=True):
    """`records/<page_id>.json`. Its entries carry their keys, so a shared run can refill an empty store."""

    requests: dict[str, Entry]


class Answer(Record, kw_only=True):
    """A record with the outputs read from it."""

    outputs: dict[str, Any]


def read_json(file: Path | str, kind: type[T]) -> T | None:
    """One of a run's own files, or None if it is not there."""
    try:
        return msgspec.json.decode(read_file(file), type=kind)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise OpbError(f"{file}: damaged: {error}") from None
