"""Ask a system for one page's answer, and store every step: at most one purchase, whatever interrupts it."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import tenacity
from filelock import Timeout

from opb.config.schema import Retry
from opb.errors import OpbError
from opb.inference.budget import Budget
from opb.inference.call import Call, Stopped, ask_here
from opb.inference.doubts import Doubt
from opb.inference.keys import PageToAsk
from opb.inference.replies import failure_of, has_failed
from opb.inference.store import Store
from opb.inference.throttle import Throttle, out_of_quota
from opb.inference.watch import Watch, unchanged
from opb.inference.workers import ask_locally
from opb.runs.records import Attempt, Entry, Failure
from opb.systems import catalog
from opb.systems.contract import MAX_REPLY_BYTES, System
from opb.systems.failures import LOST, AskAgain, PageFailed, Throttled, Transient, Unavailable, Unreachable, as_failure
from opb.systems.secrets import clean_message, clean_reply

TRIES = 5  # for errors that may pass
BILLED_TRIES = 2  # for those that may have been billed, such as a dropped connection
MOST_REPLIES = 10  # that an adapter may ask again after
KILLED = Attempt(LOST, Failure("outage", "opb was killed while this call was under way"))
backoff = tenacity.wait_exponential(0.25, max=10) + tenacity.wait_random(0, 0.25)


@dataclass
class Asked:
    """How asking for a page went."""

    page: PageToAsk
    success_sent_at: float | None = None  # when its last request that got an answer was sent
    doubt: Doubt | None = None


@dataclass
class Asker:
    """Shared by the threads of one run."""

    system: System
    store: Store
    budget: Budget
    timeout: float  # for a page
    retry_failed: Retry = False
    workers: int = 1
    watch: Watch | None = None  # of a user's own parser
    cluster: Executor | None = None
    still_wanted: Callable[[], None] = lambda: None
    has_answered: bool = False
    last_failure: Failure | None = None  # of the latest try
    stopping: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self._throttle = Throttle(self.workers)
        self._paid = self.system.runs_on == "vendor"
        catalog.require_secrets(self.system)
        self._server = self.system.prepare()

    def ask(self, pages: Sequence[PageToAsk]) -> list[Asked]:
        """One page, or a batch. An error that stops the run stops every thread."""
        try:
            batch = self._ask_together(pages) if len(pages) > 1 else [None]
            return [self._ask_page(page, attempt) for page, attempt in zip(pages, batch, strict=True)]
        except Stopped:
            return []
        except BaseException:
            self.stopping.set()
            raise

    def trial(self, file: Path, request: str) -> Attempt | None:
        """Ask only to see whether the system works. Nothing is stored, and None means that it failed."""
        call = Call(request, Entry("0" * 64), self.timeout, stopping=self.stopping)
        with suppress(PageFailed):
            self._ask_with_retries(call, lambda: self._send([file], call)[0])
        return None if failure_of(self.system, request, call.entry) else call.entry.attempts[-1]

    def _ask_together(self, pages: Sequence[PageToAsk]) -> Sequence[Attempt | None]:
        """A batch that fails is asked page by page, so that one bad page fails alone."""
        self._check_wanted()
        request, key = next(iter(pages[0].keys.items()))
        with suppress(PageFailed):
            return self._send_unchanged(pages, Call(request, Entry(key), self.timeout * len(pages)))
        return [None] * len(pages)

    def _ask_page(self, page: PageToAsk, from_batch: Attempt | None) -> Asked:
        """A page's requests in turn, within one time limit. After one that fails, the rest are not worth buying."""
        asked, seconds_left = Asked(page), self.timeout
        for request, key in page.keys.items():
            with self._locked(key):
                entry = self.store.get(key)  # another run may have bought it meanwhile
                if entry.needs_asking(self.retry_failed):
                    call = Call(request, entry, seconds_left, self._save, self.stopping)
                    self._ask_request(asked, call, from_batch)
                    seconds_left = call.deadline - time.monotonic()
            if asked.doubt or (len(page.keys) > 1 and has_failed(self.system, request, entry)):
                break
        return asked

    def _ask_request(self, asked: Asked, call: Call, from_batch: Attempt | None) -> None:
        entry, traceback, was_down = call.entry, "", False
        if entry.job is not None and entry.failure and entry.failure.cause == "timeout":
            entry.attempts.pop()  # the same job goes on, and is billed once
        earlier = len(entry.attempts)
        entry.retries += entry.settled
        entry.settled, entry.server, entry.code = False, self._server, self.watch.code if self.watch else None
        entry.drawn_whole = True
        if call.timeout <= 0:
            entry.attempts.append(Attempt(failure=Failure("outage", "the page's time ran out before this request")))
            entry.settled = True
            return self._save(entry)
        try:
            sent_at = self._ask_with_retries(call, lambda: from_batch or self._send_unchanged([asked.page], call)[0])
        except PageFailed as error:
            traceback, was_down = self._without_keys(error.traceback), isinstance(error, Unavailable)
        if (failure := failure_of(self.system, call.request, entry)) is None:
            entry.settled = self.has_answered = True
            asked.success_sent_at = sent_at
        else:
            billed = self._paid and not was_down and any(each.may_be_billed for each in entry.attempts[earlier:])
            # What was paid for stands until the system turns out to be at fault, unless it may well be no reply of its.
            may_be_foreign = failure.cause == "error" or (failure.cause == "unusable" and not self.has_answered)
            entry.settled = billed and not may_be_foreign
            asked.doubt = Doubt(asked.page, entry, failure, time.monotonic(), billed, earlier > 0, traceback)
        self._save(entry)

    def _ask_with_retries(self, call: Call, send: Callable[[], Attempt]) -> float:
        """Returns when the try that got a reply was sent."""
        failures: list[PageFailed] = []

        def pause(state: tenacity.RetryCallState) -> float:
            asked_for = min(getattr(failures[-1], "retry_after", None) or 0, 120)
            return 0 if isinstance(failures[-1], AskAgain) else max(asked_for, backoff(state))

        def give_up(state: tenacity.RetryCallState) -> bool:
            errors = sum(not isinstance(failure, Throttled | AskAgain) for failure in failures)
            billed = sum(type(failure) is Transient and failure.reply is not None for failure in failures)
            out_of_tries = (errors >= TRIES or billed >= BILLED_TRIES) and call.job is None  # polling is free
            out_of_time = time.monotonic() + state.upcoming_sleep >= call.deadline
            return out_of_tries or out_of_time or len(call.earlier) >= MOST_REPLIES

        retry = tenacity.retry_if_exception_type((Transient, AskAgain))
        with ExitStack() as reservation:
            try:
                for attempt in tenacity.Retrying(self._pause, give_up, pause, retry, reraise=True):
                    with attempt:
                        try:
                            sent_at = self._try_once(call, send, reservation)
                        except PageFailed as failure:
                            failures.append(failure)
                            raise
            except Throttled as refusal:
                raise out_of_quota(refusal) from None
            except Unreachable as failure:
                raise OpbError(f"the service seems to be down, so no page is recorded as failed: {failure}") from None
            finally:
                if call.job is not None and not (failures and failures[-1].cause == "timeout"):
                    self.budget.charge(Attempt(LOST).cost(self.system, call.request))  # it runs on, uncollected
        return sent_at

    def _try_once(self, call: Call, send: Callable[[], Attempt], reservation: ExitStack) -> float:
        queued_at, entry = time.monotonic(), call.entry
        buys = self._paid and call.job is None
        if buys:  # each try may be billed, and a job's reservation lasts over the tries that poll it
            reservation.close()
            self._check_wanted()
            prices = self.system.estimate(call.request), self.system.worst_case(call.request)
            reservation.enter_context(self.budget.reserve(*prices))
        with self._throttle:
            sent_at = time.monotonic()
            call.deadline += sent_at - queued_at
            self._check_wanted()
            if buys:
                self.store.check_room()
                call.save(msgspec.structs.replace(entry, attempts=[*entry.attempts, KILLED]), durable=False)
            try:
                attempt = send()
            except BaseException as error:
                if isinstance(error, PageFailed):
                    message = self._without_keys(str(error))
                    message = message if len(message) < 500 else f"{message[:60]} … {message[-420:]}"
                    self._note(call, Attempt(error.reply, Failure(error.cause, message)))
                if self._paid or getattr(error, "reply", None) is not None:
                    call.save(entry)
                if isinstance(error, Throttled):
                    self._throttle.back_off(error, sent_at)
                raise
        entry.job = None
        self._note(call, attempt)
        self._throttle.recover()
        return sent_at

    def _send_unchanged(self, pages: Sequence[PageToAsk], call: Call) -> list[Attempt]:
        """An answer is stored under the page and the parser as they were at the start, so both must still be so."""
        with unchanged(pages, self.watch, lambda: self._discard(call)):
            return self._send([page.file for page in pages], call)

    def _discard(self, call: Call) -> None:
        if call.job is not None or call.sent_at is not None:
            call.entry.job = None
            self.budget.charge(Attempt(LOST).cost(self.system, call.request))

    def _send(self, files: Sequence[Path], call: Call) -> list[Attempt]:
        try:
            if self.system.runs_on != "local":
                attempts = [ask_here(self.system, files[0], call)]
            else:
                version = self.watch.version if self.watch else None
                work = (self.system, files, call.request, call.entry, call.timeout, version)
                attempts = self.cluster.submit(ask_locally, *work).result() if self.cluster else ask_locally(*work)
            if any(len(msgspec.json.encode(attempt.reply)) > MAX_REPLY_BYTES for attempt in attempts):
                raise PageFailed(f"the reply is larger than the limit of {MAX_REPLY_BYTES:,} bytes", reply=LOST)
            return attempts
        except PageFailed:
            if self.system.runs_on == "local" and self.stopping.wait(0.05):
                raise Stopped from None  # Ctrl-C, not the page, may have ended the parser
            raise
        except OpbError as error:
            error.args = (self._without_keys(str(error)),)
            raise
        except Exception as error:
            if self.cluster:
                raise OpbError(f"the Dask cluster failed: {type(error).__name__}: {error}") from error
            raise as_failure(error, LOST if self._paid else None) from error

    def _note(self, call: Call, attempt: Attempt) -> None:
        attempt.reply = clean_reply(attempt.reply)
        call.entry.attempts.append(attempt)
        self.last_failure = attempt.failure
        if self._paid and attempt.may_be_billed:
            self.budget.charge(attempt.cost(self.system, call.request))

    def _without_keys(self, text: str) -> str:
        return clean_message(text, filter(None, map(os.environ.get, self.system.keys())))

    @contextmanager
    def _locked(self, key: str) -> Iterator[None]:
        lock = self.store.lock(key)
        while not lock.is_locked:
            self._check_wanted()
            with suppress(Timeout):
                lock.acquire(timeout=0.5)
        try:
            yield
        finally:
            lock.release()

    def _save(self, entry: Entry, durable: bool = True) -> None:
        self.store.put(entry, durable=durable and self._paid)

    def _pause(self, seconds: float) -> None:
        self.stopping.wait(seconds)

    def _check_wanted(self) -> None:
        if self.stopping.is_set():
            raise Stopped
        self.still_wanted()
