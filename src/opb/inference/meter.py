"""The CPU time and memory that a local parser takes, with the programs that it starts."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import msgspec
import psutil

SECONDS_BETWEEN_SAMPLES = 0.2


class Usage(msgspec.Struct):
    cpu_seconds: float = 0
    peak_memory_mb: int = 0


@contextmanager
def measured() -> Iterator[Usage]:
    """Yields what this process and its children use meanwhile. It is filled in at the end."""
    meter, usage = _meter(os.getpid()), Usage()
    cpu_before, marks_before = meter.cpu_seconds(), _high_water_marks()
    meter.start()
    try:
        yield usage
    finally:
        sampled = meter.stop()
        # Samples can miss a brief peak. The system's own marks cannot, but they never fall again.
        new_marks = (mark for mark, before in zip(_high_water_marks(), marks_before, strict=True) if mark > before)
        usage.cpu_seconds = round(max(meter.cpu_seconds() - cpu_before, 0), 4)
        usage.peak_memory_mb = round(max([sampled, *new_marks]) / 1e6)


class _Meter:
    """Listing children is slow, so a thread does it now and then, and its own time is left out."""

    def __init__(self) -> None:
        self._process = psutil.Process()
        self._children: list[psutil.Process] = []
        self._peak = 0
        self._sampling_seconds = 0.0
        self._measuring = threading.Event()
        threading.Thread(target=self._sample, daemon=True).start()

    def start(self) -> None:
        self._peak = 0
        self._measuring.set()

    def stop(self) -> int:
        self._measuring.clear()
        return max(self._peak, self._memory())

    def cpu_seconds(self) -> float:
        times = os.times()
        total = time.process_time() - self._sampling_seconds + times.children_user + times.children_system
        for child in self._children:  # those that still run, such as a server
            with suppress(psutil.Error):
                total += sum(child.cpu_times()[:4])
        return total

    def _memory(self) -> int:
        total = 0
        for process in [self._process, *self._children]:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def _sample(self) -> None:
        while self._measuring.wait():
            time.sleep(SECONDS_BETWEEN_SAMPLES)
            self._children = self._process.children(recursive=True)
            self._peak = max(self._peak, self._memory())
            self._sampling_seconds = time.thread_time()


@cache
def _meter(pid: int) -> _Meter:
    return _Meter()


def _high_water_marks() -> list[int]:
    """In bytes: of this process, and of its largest child that has ended."""
    if sys.platform == "win32":
        return []
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return [resource.getrusage(who).ru_maxrss * unit for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
