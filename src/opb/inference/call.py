"""One request as an adapter sees it: its clock, its job and its earlier replies."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from opb.errors import OpbError
from opb.runs.records import Attempt, Entry
from opb.systems.contract import System
from opb.systems.failures import LOST, PageFailed


class Stopped(OpbError):
    """The run is ending, for a reason that another thread reports."""


class Call:
    """Meets `opb.systems.contract.Call`."""

    def __init__(
        self,
        request: str,
        entry: Entry,
        timeout: float,
        save: Callable[..., None] = lambda entry, durable=True: None,
        stopping: threading.Event | None = None,
    ) -> None:
        self.request = request
        self.entry = entry
        self.timeout = timeout
        self.deadline = time.monotonic() + timeout
        self.sent_at: float | None = None  # stays unknown for a job that an earlier run submitted
        self.seconds: float | None = None
        self.save = save
        self._stopping = stopping or threading.Event()

    @property
    def job(self) -> Any:
        return self.entry.job

    @property
    def earlier(self) -> list[Any]:
        unusable = (past for past in self.entry.attempts if past.failure and past.failure.cause == "unusable")
        return [past.reply for past in unusable if past.reply not in (None, LOST)]

    def remember(self, job: Any) -> None:
        self.entry.job = job
        self.save(self.entry)

    def start_clock(self) -> None:
        if self.job is None:
            self.sent_at, self.seconds = time.monotonic(), None

    def stop_clock(self) -> None:
        if self.seconds is None and self.sent_at is not None:
            self.seconds = round(time.monotonic() - self.sent_at, 3)

    def seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise timed_out(self.timeout)
        return left

    def sleep(self, seconds: float) -> None:
        if self._stopping.wait(min(seconds, self.seconds_left())):
            raise Stopped
        self.seconds_left()


def timed_out(timeout: float) -> PageFailed:
    return PageFailed(f"no answer within {timeout:g} s", "timeout")


def ask_here(system: System, page: Path, call: Call) -> Attempt:
    """One timed try, in this process."""
    call.start_clock()
    reply = system.ask(page, call)
    call.stop_clock()
    return Attempt(reply, seconds=call.seconds)
