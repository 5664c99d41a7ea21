"""How far long work has come, and the time left: a bar on a terminal, and plain lines elsewhere."""

import multiprocessing
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

SECONDS_BEFORE_A_BAR = 1
SECONDS_BETWEEN_LINES = 10


class Progress:
    def __init__(self, name: str, total: int, unit: str) -> None:
        self._name, self._total, self._unit = name, total, unit
        self._started = self._printed = time.monotonic()
        self._done = 0
        self._bar: Any = None
        self._on_terminal = sys.stderr.isatty()

    def advance(self, count: int = 1, news: str = "") -> None:
        """`news` stands between the count and the time left, as in "2 failed"."""
        self._done, now = self._done + count, time.monotonic()
        left = timedelta(seconds=round((now - self._started) / max(self._done, 1) * (self._total - self._done)))
        parts = (f"{self._name}: {self._done}/{self._total} {self._unit}", news, f"{left} left")
        line = ", ".join(filter(None, parts))
        if self._on_terminal and now - self._started > SECONDS_BEFORE_A_BAR:
            self.show(line)
        elif now - self._printed > SECONDS_BETWEEN_LINES and multiprocessing.parent_process() is None:
            print(line, file=sys.stderr)
            self._printed = now

    def show(self, line: str = "") -> None:
        """Start the bar, if there is a terminal for it. A worker process leaves that to its parent."""
        if not self._on_terminal or multiprocessing.parent_process():
            return
        if self._bar is None:
            from rich import console, progress

            columns = progress.BarColumn(24), progress.TextColumn("{task.description}", markup=False)
            self._bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
            self._bar.add_task(f"{self._name}: 0/{self._total} {self._unit}", total=self._total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=self._done, description=line or None)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()


@contextmanager
def progress(name: str, total: int, unit: str = "pages") -> Iterator[Progress]:
    """Short work shows nothing."""
    shown = Progress(name, total, unit)
    try:
        yield shown
    finally:
        shown.close()
