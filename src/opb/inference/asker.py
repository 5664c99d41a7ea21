"""Ask a system for one request's answer, and store every step: at most one purchase, whatever interrupts it."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import nullcontext
from pathlib import Path

import msgspec
import tenacity
from filelock import Timeout

from opb.config.schema import Retry
from opb.errors import OpbError
from opb.inference.call import Call, Stopped, ask_here
from opb.inference.limits import Budget, Outage, Throttle
from opb.inference.replies import has_failed
from opb.inference.store import Store
from opb.inference.workers import ask_in_worker
from opb.runs.records import Attempt, Entry, Failure
from opb.systems.contract import MAX_REPLY_BYTES, System
from opb.systems.failures import AskAgain, PageFailed, Throttled, Transient
from opb.systems.secrets import without_keys

TRIES = 5  # for errors that may pass; a 429 is tried until the page's time ends
BILLED_TRIES = 2  # for those that may have been billed, such as a dropped connection
MOST_REPLIES = 10  # that an adapter may ask again after
LONGEST_PAUSE = 120
backoff = tenacity.wait_exponential(0.25, max=30) + tenacity.wait_random(0, 0.25)


class Asker:
    """Shared by the threads of one run."""

    def __init__(
        self,
        system: System,
        workers: int,
        budget_usd: float,
        retry_failed: Retry,
        cluster: Executor | None = None,
        still_wanted: Callable[[], None] = lambda: None,
    ) -> None:
        self.system = system
        self.workers = workers
        self.store = Store()
        self.budget = Budget(budget_usd)
        self.outage = Outage()
        self.stopping = threading.Event()
        self._throttle = Throttle(workers)
        self._retry_failed = retry_failed
        self._cluster = cluster
        self._still_wanted = still_wanted
        self._paid = system.runs_on == "vendor"
        self._server = system.prepare()

    def ask_page(self, page: Path, keys: dict[str, str], timeout: float) -> None:
        """Ask a page's requests in turn, within one time budget. An error that stops the run stops every thread."""
        try:
            for number, (request, key) in enumerate(keys.items(), 1):
                entry, timeout = self._ask(page, request, key, timeout)
                if number < len(keys) and (not entry.settled or has_failed(self.system, request, entry)):
                    break
        except Stopped:
            pass
        except BaseException:
            self.stopping.set()
            raise

    def _ask(self, page: Path, request: str, key: str, timeout: float) -> tuple[Entry, float]:
        """Bring the request's entry up to date. Returns it, and what is left of the page's time."""
        self._check_wanted()
        lock = self.store.lock(key)
        while True:
            try:
                lock.acquire(timeout=0.5)
                break
            except Timeout:
                self._check_wanted()
        try:
            entry = self.store.get(key)  # another run may have bought it meanwhile
            if not entry.needs_asking(self._retry_failed):
                return entry, timeout
            if entry.job is not None and entry.failure and entry.failure.cause == "timeout":
                entry.attempts.pop()  # the same job goes on, and is billed once
            entry.retries += entry.settled
            entry.settled, entry.server = False, self._server
            if timeout <= 0:
                entry.attempts.append(Attempt(failure=Failure("outage", "the page's time ran out before this request")))
                self._settle(entry)
                return entry, timeout
            hold = self.budget.hold(self.system.estimate(request), self.system.worst_case(request))
            with hold if self._paid and entry.job is None else nullcontext():
                call = Call(request, entry, timeout, self._save, self.stopping)
                self._ask_until_settled(page, call)
            return entry, call.deadline - time.monotonic()
        finally:
            lock.release()

    def _ask_until_settled(self, page: Path, call: Call) -> None:
        failures: list[tuple[float, PageFailed]] = []

        def pause(state: tenacity.RetryCallState) -> float:
            failure = failures[-1][1]
            asked_for = min(getattr(failure, "retry_after", None) or 0, LONGEST_PAUSE)
            return 0 if isinstance(failure, AskAgain) else max(asked_for, backoff(state))

        def give_up(state: tenacity.RetryCallState) -> bool:
            errors = sum(not isinstance(failure, Throttled | AskAgain) for _, failure in failures)
            billed = sum(type(failure) is Transient and failure.reply is not None for _, failure in failures)
            out_of_tries = (errors >= TRIES or billed >= BILLED_TRIES) and call.job is None  # polling is free
            out_of_time = time.monotonic() + state.upcoming_sleep >= call.deadline
            return out_of_tries or out_of_time or len(call.earlier) >= MOST_REPLIES

        retry = tenacity.retry_if_exception_type((Transient, AskAgain))
        try:
            for attempt in tenacity.Retrying(self._pause, give_up, pause, retry, reraise=True):
                with attempt:
                    try:
                        self._try_once(page, call)
                    except PageFailed as failure:
                        failures.append((time.monotonic(), failure))
                        raise
        except PageFailed as failure:
            if failure.cause != "outage":
                return self._settle(call.entry)
            self._save(call.entry)
            self.outage.suspect(failure, failures[0][0], lambda: self._settle_later(call.entry))

    def _try_once(self, page: Path, call: Call) -> None:
        queued_at = time.monotonic()
        with self._throttle:
            sent_at = time.monotonic()
            call.deadline += sent_at - queued_at
            self._check_wanted()
            if self._paid and call.job is None:
                self.budget.check(self.system.estimate(call.request))
                self.store.check_room()
            try:
                attempt = self._send(page, call)
            except PageFailed as failure:
                if isinstance(failure, Throttled):
                    self._throttle.back_off(sent_at)
                keys = filter(None, map(os.environ.get, self.system.keys()))
                message = without_keys(str(failure), keys)[:2000]
                self._note(call, Attempt(failure.reply, Failure(failure.cause, message)))
                if failure.reply is not None:
                    self._save(call.entry)
                raise
        self._note(call, attempt)
        call.entry.job = None
        self._settle(call.entry)
        self._throttle.recover()
        self.outage.succeeded(sent_at)

    def _send(self, page: Path, call: Call) -> Attempt:
        try:
            if self.system.runs_on != "local":
                attempt = ask_here(self.system, page, call)
            else:
                work = (self.system, page, call.request, call.entry, call.timeout)
                attempt = self._cluster.submit(ask_in_worker, *work).result() if self._cluster else ask_in_worker(*work)
            if len(msgspec.json.encode(attempt.reply)) > MAX_REPLY_BYTES:
                raise PageFailed(f"the reply is larger than the limit of {MAX_REPLY_BYTES:,} bytes")
            return attempt
        except PageFailed:
            if self.system.runs_on == "local" and self.stopping.wait(0.05):
                raise Stopped from None  # Ctrl-C, not the page, may have ended the parser
            raise
        except OpbError:
            raise
        except Exception as error:
            if self._cluster:
                raise OpbError(f"the Dask cluster failed: {type(error).__name__}: {error}") from error
            raise PageFailed(f"{type(error).__name__}: {error}") from error

    def _note(self, call: Call, attempt: Attempt) -> None:
        call.entry.attempts.append(attempt)
        if self._paid and attempt.may_be_billed:
            cost = attempt.cost(self.system, call.request)
            self.budget.spend(cost.usd if cost else self.system.estimate(call.request) or 0)

    def _settle(self, entry: Entry) -> None:
        entry.settled = True
        self._save(entry)

    def _settle_later(self, entry: Entry) -> None:
        """The entry's lock may have been let go by now, so leave it alone if another run has added to it."""
        if len(self.store.get(entry.key).attempts) == len(entry.attempts):
            self._settle(entry)

    def _save(self, entry: Entry) -> None:
        self.store.put(entry, durable=self._paid)

    def _pause(self, seconds: float) -> None:
        self.stopping.wait(seconds)

    def _check_wanted(self) -> None:
        if self.stopping.is_set():
            raise Stopped
        self._still_wanted()
