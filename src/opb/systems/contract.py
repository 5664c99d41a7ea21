"""What a system is. An adapter subclasses `System`; its fields are its options, which a config file fills in.

An adapter has two halves. `ask` sends a page and returns the raw reply: it may cost money, and its result is stored.
`read` and `cost` are pure functions of that reply, so a fix to them is applied to stored replies for nothing.
"""

import inspect
import os
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

import msgspec

from opb.document.labels import Block as Block
from opb.errors import OpbError

MAX_REPLY_BYTES = 50_000_000


class Reading(msgspec.Struct):
    """What a reply says. Markdown is converted when there is no HTML."""

    html: str | None = None
    markdown: str | None = None
    blocks: list[Block] | None = None
    model: str | None = None  # the version that answered
    notes: list[str] = []  # what the user should hear of, such as an unknown block type


class Cost(msgspec.Struct, frozen=True):
    usd: float
    estimated: bool = False  # from the config's price, where the vendor stated none
    maybe_more: float = 0  # the most that may have been billed on top, where a reply does not tell


class About(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Facts for `opb systems` and the leaderboard."""

    title: str = ""
    weights: Literal["open", "closed"] | None = None
    parameters: str | None = None  # such as "4B"
    made_tests: bool = False  # it helped to make the published dataset's tests
    run_for_real: bool = False  # this config has met the parser itself, and not only a stand-in
    note: str = ""


class Call(Protocol):
    """One request for one page, as `ask` sees it. It lasts over retries, and its job over restarts."""

    request: str  # one of `System.requests`

    @property
    def job(self) -> Any:
        """What `remember` was last given. If there is a job, poll it: submitting again pays twice."""

    @property
    def earlier(self) -> list[Any]:
        """The replies for which `ask` raised `AskAgain`."""

    def remember(self, job: Any) -> None:
        """Store a job's id as soon as the vendor accepts it, or None before raising to have it submitted anew."""

    def start_clock(self) -> None:
        """Say that the page is rendered and about to be sent. Latency runs from here until `ask` returns."""

    def stop_clock(self) -> None:
        """Say that the answer is in, when `ask` still has more to do, such as waiting for the bill."""

    def seconds_left(self) -> float:
        """What remains of the page's time, for a request's timeout. Fails the page when nothing does."""

    def sleep(self, seconds: float) -> None:
        """Wait between polls. Raises when the page's time ends or the run stops."""


class System(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True, dict=True):
    """A parser with its options. `dict=True` lets adapters keep a client in a `functools.cached_property`."""

    name: str
    about: About = About()

    # A `vendor` is paid. A `server` is the user's own. Both are asked from threads, and `local` from processes.
    runs_on: ClassVar[Literal["vendor", "server", "local"]] = "local"
    # Pages in flight, unless the config's `workers` says. None means one for each core.
    default_workers: ClassVar[int | None] = None
    # Options that cannot change a reply: a price, a key's variable, what only `read` uses.
    incidental: ClassVar[frozenset[str]] = frozenset()
    # Whether only its answers show which of the outputs in `gives` it really gives.
    outputs_vary: ClassVar[bool] = False
    # Whether it gets a PDF as it is, and not a picture that opb has drawn.
    is_sent_the_pdf: ClassVar[bool] = False
    # Whether a local parser is called in this process, rather than in a worker.
    in_process: ClassVar[bool] = False

    def gives(self) -> tuple[str, ...]:
        """The outputs that it can give."""
        return ("html", "blocks")

    def requests(self, outputs: Collection[str]) -> list[str]:
        """The requests that these outputs (all among `gives`) take. Each is asked and stored on its own."""
        return ["page"]

    def identity(self, request: str) -> dict[str, Any]:
        """All that can change the reply to a request, the page aside: with the page's hash, the answer's key.

        Extend it with what is no option (a prompt, a package's version). Unset options are left out, so a new option
        that defaults to None keeps the answers bought without it. It must need no key and no network.
        """
        kind = type(self)
        adapter = [kind.__name__] if kind.__module__.startswith("opb.") else [kind.__module__, kind.__name__]
        if self.runs_on == "local" and not kind.ask.__module__.startswith("opb."):
            with suppress(OSError):  # a user's parser changes with its `ask`, unless that was typed at a prompt
                adapter.append(inspect.getsource(kind.ask))
        skipped = self.incidental | {"name", "about"}
        options = {key: value for key, value in self.options().items() if key not in skipped and value is not None}
        return {"adapter": " ".join(adapter), "request": request, **options}

    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = msgspec.to_builtins(self)
        return options

    def keys(self) -> list[str]:
        """The environment variables that `ask` needs."""
        return []

    def prepare(self) -> dict[str, Any] | None:
        """Check, before the first call, that `ask` can work. A served model returns what its server says it serves."""
        for variable in self.keys():
            if not os.environ.get(variable):
                raise OpbError(f"{self.name} needs the environment variable {variable}")
        return None

    def is_own(self) -> bool:
        """Whether it is the user's own, so that its answers can change while its options stay the same."""
        return not type(self).__module__.startswith("opb.")

    def named_files(self) -> list[str]:
        """The files and folders of a user's own parser. opb follows their imports, and the paths that they name."""
        modules = (sys.modules.get(kind.__module__) for kind in type(self).__mro__ if kind.__module__[:4] != "opb.")
        files = [file for module in modules if (file := getattr(module, "__file__", None))]
        return files and files + [value for value in self.options().values() if isinstance(value, str)]

    def is_free(self) -> bool:
        return self.runs_on != "vendor" or all(self.worst_case(each) == 0 for each in self.requests(self.gives()))

    def load(self) -> None:
        """Called in a local parser's worker before each page, outside the page's time: keep what it loads."""

    def pages_at_once(self) -> int:
        """Above 1, a local parser's pages go to `ask_batch`."""
        return 1

    def ask_batch(self, pages: Sequence[Path], call: Call) -> list[Any]:
        """A reply for each page. If this fails, each page goes to `ask`."""
        raise NotImplementedError

    def ask(self, page: Path, call: Call) -> Any:
        """The raw reply, as JSON-able data, with all that `read` needs to know of the request. See `failures`."""
        raise NotImplementedError

    def read(self, reply: Any, request: str) -> Reading:
        """Raise `PageFailed` for a reply that is a refusal or of no use."""
        raise NotImplementedError

    def cost(self, reply: Any) -> Cost | None:
        """What a stored reply cost, failed ones included. None is unknown, as is the cost of the user's GPU."""
        return Cost(0.0) if self.runs_on == "local" else None

    def estimate(self, request: str) -> float | None:
        """Dollars that one request is expected to be billed. None is unknown."""
        return None if self.runs_on == "vendor" else 0.0

    def price_advice(self) -> str:
        """What to tell the user to do when the price is unknown."""
        return "set system.price (for a chat model, with its `model`)"

    def worst_case(self, request: str) -> float | None:
        """The most that one request can be billed. A call starts only if this still fits the budget."""
        return self.estimate(request)
