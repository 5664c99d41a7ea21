"""The ways in which asking a system goes wrong. An adapter raises one, and the run decides what follows.

Raising OpbError itself (a refused key, no credit, a missing package) stops the run and records no failed page.
Any other exception from `ask` or `read` fails that page alone, if the system can still answer other pages.
"""

import errno
import tempfile
import traceback
from pathlib import Path
from typing import Any, Literal

from opb.errors import OpbError

Cause = Literal["refusal", "error", "cut", "unusable", "timeout", "outage"]

LOST = {"lost": True}  # stands for a reply that never came, and may have been billed
OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE)


class PageFailed(Exception):
    """This page gets no answer. `reply` is what the system sent, if that may have been billed or is worth keeping.

    A `timeout` or an `outage` may not recur, so `retry_failed` asks again for those alone.
    """

    traceback = ""  # of the user's own code, to print

    def __init__(self, message: str, cause: Cause = "error", reply: Any = None) -> None:
        super().__init__(message)
        self.cause = cause
        self.reply = reply

    def __reduce__(self) -> tuple[Any, ...]:
        """Cross from a worker process whole, whatever a subclass's constructor takes."""
        return Exception.__new__, (type(self), *self.args), self.__dict__


class Transient(PageFailed):
    """Worth another try after a pause: a 5xx, a dropped connection, a job lost on the vendor's side."""

    def __init__(self, message: str, retry_after: float | None = None, reply: Any = None) -> None:
        super().__init__(message, "outage", reply)
        self.retry_after = retry_after


class Throttled(Transient):
    """A 429: tried again for as long as the page's time lasts, with fewer pages in flight."""


class Unavailable(Transient):
    """A gateway's error or a 503, which may mean that the whole service is down."""


class Unreachable(Unavailable):
    """No connection could be made. If that lasts, the run stops with this message."""


class AskAgain(PageFailed):
    """A reply came, and the system's own recipe is to ask once more (an empty reply, a loop).

    The reply is stored and billed, and `ask` is called again at once, with it among `call.earlier`.
    """

    def __init__(self, message: str, reply: Any) -> None:
        super().__init__(message, "unusable", reply)


def as_failure(error: BaseException, reply: Any = None) -> PageFailed | OpbError:
    """What an unforeseen exception means: a failed page, unless this machine is at fault."""
    if isinstance(error, OSError) and error.errno in OUT_OF_ROOM:
        return out_of_room(error.filename or tempfile.gettempdir(), str(error.strerror))
    failure = PageFailed(f"{type(error).__name__}: {error}", reply=reply)
    failure.traceback = own_traceback(error)
    return failure


def own_traceback(error: BaseException) -> str:
    """Without opb's frames, and those of Python's importing."""
    told = traceback.TracebackException.from_exception(error)
    not_theirs = (str(Path(__file__).parents[1]), "<frozen", str(Path(traceback.__file__).parent / "importlib"))
    told.stack[:] = [f for f in told.stack if not f.filename.startswith(not_theirs) and f.name != "resolve_name"]
    return "".join(told.format())


def out_of_room(where: str, problem: str) -> OpbError:
    return OpbError(f"{where}: {problem}. No failure was recorded for that: make room, and run again to go on")
