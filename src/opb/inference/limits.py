"""What holds a run's calls back: its spending ceiling, its rate, and a service that has gone down."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from opb.errors import OpbError
from opb.systems.failures import PageFailed, Unavailable, Unreachable


class Budget:
    """Each call in flight holds back the most that it might cost, so that together they stay under the ceiling."""

    def __init__(self, ceiling: float) -> None:
        self.ceiling = ceiling
        self.spent = 0.0
        self._dearest: float | None = None
        self._held: list[float] = []
        self._changed = threading.Condition()

    @contextmanager
    def hold(self, estimate: float | None, worst_case: float | None) -> Iterator[None]:
        def caution() -> float:
            return max(self._caution(estimate), worst_case or 0)

        with self._changed:
            self._changed.wait_for(lambda: not self._held or self._fits(sum(self._held) + caution()))
            self.check(estimate)
            amount = caution()
            self._held.append(amount)
        try:
            yield
        finally:
            with self._changed:
                self._held.remove(amount)
                self._changed.notify_all()

    def check(self, estimate: float | None) -> None:
        """Stop the run unless one more call can be paid for."""
        if not self._fits(max(estimate or 0, self._dearest or 0)):
            raise OpbError(
                f"stopped at the ceiling, with ${self.spent:.2f} of ${self.ceiling:.2f} spent. "
                "Every answer is kept: run again to go on, or raise budget_usd"
            )

    def spend(self, usd: float) -> None:
        with self._changed:
            self.spent += usd
            self._dearest = max(self._dearest or 0, usd)

    def _fits(self, amount: float) -> bool:
        return self.spent + amount <= self.ceiling + 1e-9

    def _caution(self, estimate: float | None) -> float:
        """Until a bill has come, the estimate may be far out; without either, the first call goes alone."""
        if self._dearest is not None:
            return 2 * max(estimate or 0, self._dearest)
        return math.inf if estimate is None else 20 * estimate


class Throttle:
    """The calls in flight: halved by a 429, and won back by one for each round of successes."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._in_flight = 0
        self._halved_at = 0.0
        self._changed = threading.Condition()

    def __enter__(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._in_flight < int(self._limit))
            self._in_flight += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._in_flight -= 1
            self._changed.notify_all()

    def back_off(self, sent_at: float) -> None:
        with self._changed:
            if sent_at >= self._halved_at:  # a burst of 429s is one signal
                self._limit = max(1.0, self._limit / 2)
                self._halved_at = time.monotonic()

    def recover(self) -> None:
        with self._changed:
            self._limit = min(self._most, self._limit + 1 / self._limit)


class Outage:
    """Tells a page that the service cannot take from a service that is down, which must fail no page.

    A request that used up its retries is a suspect. It is recorded as failed once the service has answered another;
    after a 502 or 503, another that was sent later.
    """

    SUSPECTS_THAT_STOP = 3

    def __init__(self) -> None:
        self._last_success_sent = -math.inf
        self._suspects: list[tuple[float, PageFailed, Callable[[], None]]] = []
        self._lock = threading.Lock()

    def succeeded(self, sent_at: float) -> None:
        with self._lock:
            self._last_success_sent = max(self._last_success_sent, sent_at)
        self._clear_up()

    def suspect(self, failure: PageFailed, first_failed_at: float, record: Callable[[], None]) -> None:
        with self._lock:
            self._suspects.append((first_failed_at if isinstance(failure, Unavailable) else 0, failure, record))
        self._clear_up()
        if isinstance(failure, Unreachable) or len(self._suspects) >= self.SUSPECTS_THAT_STOP:
            self._stop_for_suspects()

    def finish(self) -> None:
        """The last one or two suspects are failed pages, unless all that the service ever said was `unavailable`."""
        if self._last_success_sent < 0 and any(isinstance(failure, Unavailable) for _, failure, _ in self._suspects):
            self._stop_for_suspects()
        self.succeeded(math.inf)

    def _clear_up(self) -> None:
        with self._lock:
            cleared = [record for since, _, record in self._suspects if since <= self._last_success_sent]
            self._suspects = [suspect for suspect in self._suspects if suspect[0] > self._last_success_sent]
        for record in cleared:
            record()

    def _stop_for_suspects(self) -> None:
        for _, failure, _ in self._suspects[-1:]:
            billed = "" if failure.reply is None else ". It may have billed the last calls, which a rerun sends again"
            raise OpbError(f"the service seems to be down, so no page is recorded as failed: {failure}{billed}")
