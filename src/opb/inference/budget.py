"""The ceiling on what one invocation spends. A call starts only if its worst case still fits."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from opb.errors import OpbError
from opb.systems.contract import Cost

MARGIN = 1.5  # over the estimate, in a budget that opb suggests


class Budget:
    def __init__(self, ceiling: float) -> None:
        self.ceiling = ceiling
        self.spent = 0.0  # certain
        self.maybe_billed = 0.0  # on top of that, at the most
        self._dearest: float | None = None
        self._reserved: list[float] = []
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, estimate: float | None, worst_case: float | None) -> Iterator[None]:
        """Around a call. It waits for calls in flight to make room, and stops the run if there is none."""

        def needed() -> float:
            return max(worst_case or 0, estimate or 0, self._dearest or 0)  # a bill may show that the price is wrong

        def wanted() -> float:
            """More, while others are in flight: before the first bill the price may be far out, or unknown."""
            if self._dearest is not None:
                return max(needed(), 2 * max(estimate or 0, self._dearest))
            return math.inf if estimate is None else max(needed(), 20 * estimate)

        with self._changed:
            self._changed.wait_for(lambda: not self._reserved or self._fits(sum(self._reserved) + wanted()))
            if not self._fits(needed()):
                raise OpbError(
                    f"stopped at the ceiling of ${self.ceiling:.2f}, since the next call may cost ${needed():.2f}. "
                    "Every answer is kept: run again to go on, or raise budget_usd"
                )
            amount = wanted()
            self._reserved.append(amount)
        try:
            yield
        finally:
            with self._changed:
                self._reserved.remove(amount)
                self._changed.notify_all()

    def charge(self, cost: Cost | None) -> None:
        """Without a price, a call that states no cost may have cost as much as the dearest that did."""
        with self._changed:
            self.spent += cost.usd if cost else 0
            self.maybe_billed += cost.maybe_more if cost else self._dearest or 0
            if cost is None or cost.usd or not cost.maybe_more:
                self._dearest = max(self._dearest or 0, cost.usd if cost else 0)

    def describe(self) -> str:
        more = f", and up to ${self.maybe_billed:.2f} more may have been billed" if self.maybe_billed else ""
        return f"${self.spent:.2f} spent{more}"

    def _fits(self, amount: float) -> bool:
        return self.spent + self.maybe_billed + amount <= self.ceiling + 1e-9


def enough_for(estimate: float, worst_call: float) -> float:
    """A budget, in whole cents, that a run should finish under: even its last call needs room for its worst case."""
    return math.ceil(round(100 * (estimate * MARGIN + worst_call), 6)) / 100


def unknown_price(system: str) -> str:
    return f"the price of {system} is unknown, so only costs that it states count towards budget_usd"
