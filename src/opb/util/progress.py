"""A bar on a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(name: str, total: int) -> Iterator[Callable[[bool, float], None]]:
    """Yields a function to call for each finished page, with whether it failed and the dollars spent so far."""
    started = printed = time.monotonic()
    done = failures = 0
    bar = None
    if total and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        bar = Progress(BarColumn(24), TextColumn("{task.description}", markup=False), console=Console(stderr=True))
        task = bar.add_task(f"{name}: 0/{total} pages", total=total)
        bar.start()

    def advance(failed: bool, spent: float) -> None:
        nonlocal done, failures, printed
        done, failures, now = done + 1, failures + failed, time.monotonic()
        left = timedelta(seconds=round((now - started) / done * (total - done)))
        line = f"{name}: {done}/{total} pages, {failures} failed, ${spent:.2f} spent, {left} left"
        if bar:
            bar.update(task, completed=done, description=line)
        elif done == total or now - printed > SECONDS_BETWEEN_LINES:
            print(line, file=sys.stderr)
            printed = now

    try:
        yield advance
    finally:
        if bar:
            bar.stop()
