"""Whose fault is a failure? It counts against the page only once the system has shown that it works.

A spending cap, a proxy, a full disk and a missing model all look like a page that fails. What tells them from a real
failure, whatever their words, is that they would fail any other page too.
"""

import re
from dataclasses import dataclass

from opb.errors import OpbError
from opb.inference.keys import PageToAsk
from opb.inference.store import Store
from opb.runs.records import Entry, Failure

FEW = 2  # failures that may be chance
MOST_IN_A_ROW = 6


@dataclass
class Doubt:
    """A failure that may not be the page's. Its entry is settled already if asking again would pay twice."""

    page: PageToAsk
    entry: Entry
    failure: Failure
    failed_at: float
    billed: bool
    failed_before: bool
    traceback: str = ""

    @property
    def is_a_reply(self) -> bool:
        """Whether the model itself answered, if to no use."""
        return self.entry.failure is None and self.failure.cause in ("refusal", "cut")


class Doubts:
    def __init__(self, store: Store, known_good: PageToAsk | None) -> None:
        self.open: list[Doubt] = []
        self.known_good = known_good  # a page that the system has answered
        self.in_a_row = 0
        self._store = store
        self._last_success_sent = 0.0
        self._asked_twice: dict[str, str] = {}  # by key, what went wrong the first time

    def add(self, doubt: Doubt) -> bool:
        """Returns whether the failure counts now, having come again after the system answered another page."""
        if self._asked_twice.get(doubt.entry.key) == _gist(doubt.failure):
            self._mark(doubt, settled=True)
            return True
        self.open.append(doubt)
        self.in_a_row += 1
        return False

    def succeeded(self, sent_at: float) -> None:
        self._last_success_sent = max(self._last_success_sent, sent_at)
        self.in_a_row = 0

    def resolve(self) -> tuple[list[Doubt], list[PageToAsk]]:
        """Of the failures that a success has followed: those that count, and the pages to ask once more, for free."""
        counted, again = [], []
        for doubt in self.open:
            if doubt.failed_at > self._last_success_sent:
                continue
            may_have_passed = doubt.failure.cause in ("error", "outage") and not doubt.billed
            if may_have_passed and doubt.entry.key not in self._asked_twice:
                self._asked_twice[doubt.entry.key] = _gist(doubt.failure)
                again.append(doubt.page)
            else:
                self._mark(doubt, settled=True)
                counted.append(doubt)
        self.open = [doubt for doubt in self.open if doubt.failed_at > self._last_success_sent]
        return counted, again

    def are_plainly_the_pages(self) -> bool:
        """Whether the last failures can count without a check, which would cost money."""
        plain = (doubt.is_a_reply or (doubt.entry.settled and self.known_good) for doubt in self.open)
        return len(self.open) <= FEW and all(plain)

    def blame(self, system: str) -> OpbError:
        """Take every open failure back, since the system fails whatever it is given."""
        last = self.open[-1]
        for doubt in self.open:
            self._mark(doubt, settled=False)
        self.open = []
        what = "has stopped working" if self.known_good else "failed on every page that it was given"
        return OpbError(
            f"{system} {what}: {last.failure.message}\n{last.traceback}"
            "No failure was recorded for that. Once the cause is gone, run again to go on"
        )

    def leave_open(self) -> None:
        """When the run stops early. A lost call is made again by the next run, but not by one run after another."""
        for doubt in self.open:
            if doubt.failure.may_pass and not (self.known_good and doubt.failed_before):
                self._mark(doubt, settled=False)

    def _mark(self, doubt: Doubt, *, settled: bool) -> None:
        entry = doubt.entry
        with self._store.lock(entry.key):  # it was let go, so another run may have added to the entry
            if entry.settled != settled and len(self._store.get(entry.key).attempts) == len(entry.attempts):
                entry.settled = settled
                self._store.put(entry)


def _gist(failure: Failure) -> str:
    """A message without what differs from call to call, such as a request's id or a temporary file's name."""
    return re.sub(r"\S*[\d/\\]\S*", "", failure.message)
