"""How many calls are in flight: halved by a 429, and won back by one for each round of successes."""

import threading
import time

from opb.errors import OpbError
from opb.systems.failures import Throttled

# Seconds of nothing but 429, after which it is a quota and no rate. Most rates are counted by the minute.
PATIENCE_AT_FIRST = 15
PATIENCE = 62
LONGEST_PAUSE = 120


class Throttle:
    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._in_flight = 0
        self._halved_at = 0.0
        self._refused_since: float | None = None
        self._patience = PATIENCE_AT_FIRST
        self._changed = threading.Condition()

    def __enter__(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._in_flight < int(self._limit))
            self._in_flight += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._in_flight -= 1
            self._changed.notify_all()

    def back_off(self, refusal: Throttled, sent_at: float) -> None:
        """Raises once waiting is of no use."""
        with self._changed:
            if sent_at >= self._halved_at:  # a burst of 429s is one signal
                self._limit = max(1.0, self._limit / 2)
                self._halved_at = time.monotonic()
            self._refused_since = self._refused_since or time.monotonic()
            lasts = self._in_flight == 1 and sent_at - self._refused_since > self._patience
        if lasts or (refusal.retry_after or 0) > LONGEST_PAUSE:
            raise out_of_quota(refusal)

    def recover(self) -> None:
        with self._changed:
            self._limit = min(self._most, self._limit + 1 / self._limit)
            self._refused_since, self._patience = None, PATIENCE


def out_of_quota(refusal: Throttled) -> OpbError:
    return OpbError(f"the service takes no calls for now: {refusal}\nEvery answer is kept: run again to go on")
