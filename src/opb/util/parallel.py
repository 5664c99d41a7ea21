"""Run work in other processes: this machine's cores, or a Dask cluster whose workers see the same files."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar

import msgspec

from opb.util.imports import needing_extra
from opb.util.progress import progress

T = TypeVar("T")
R = TypeVar("R")
Task = Callable[[Any], Any]
IDLE_SECONDS = 30  # after which a worker ends

_task: Task | None = None  # in a worker, which is sent it once: it may hold a whole dataset


class Workers(msgspec.Struct, frozen=True):
    count: int | None = None  # None: one for each core
    scheduler: str | None = None  # a Dask scheduler's address


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def process_pool(count: int, task: Task | None = None) -> Executor:
    """Fresh processes, which unlike multiprocessing's neither inherit threads nor run the user's script again."""
    import loky

    multiprocessing.current_process().daemon = False  # a Dask worker is a daemon, and those may not have children
    pool: Executor = loky.ProcessPoolExecutor(
        count,
        timeout=IDLE_SECONDS,
        initializer=_start_worker,
        initargs=(os.getpid(), task),
        env={"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"},  # or a loaded model passes for a leak, and is loaded again
    )
    return pool


def _quick_pool(count: int, task: Task) -> Executor:
    """Forks, which start at once with everything imported, where they are safe: no thread runs, and V8 never has."""
    if sys.platform != "linux" or threading.active_count() > 1 or "py_mini_racer" in sys.modules:
        return process_pool(count, task)
    return ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker, (os.getpid(), task))


def _start_worker(parent: int, task: Task | None) -> None:
    global _task
    _task = task
    gc.freeze()  # or a fork's collections would walk, and so copy, all of its parent's objects
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _run_task(chunk: Any) -> Any:
    assert _task is not None
    return _task(chunk)


def _end_with(parent: int) -> None:
    """A worker that hangs must not outlive a parent that was killed."""
    time.sleep(2)  # short work is done before the import
    import psutil

    with suppress(psutil.Error):
        watched = psutil.Process(parent)
        while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(1)


@contextmanager
def cluster(scheduler: str) -> Iterator[tuple[Executor, int]]:
    """An executor on a Dask cluster, and the number of tasks that it runs at once."""
    with needing_extra("dask"):
        from distributed import Client
    with Client(scheduler, set_as_default=False) as client:
        yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))


def map_chunks(
    function: Callable[[Sequence[T]], R],
    items: Sequence[T],
    workers: Workers | None = None,
    *,
    size: int = 25,
    worth_sharing: int = 100,
    doing: str | None = None,
    unit: str = "pages",
) -> Iterator[R]:
    """`function(chunk)` for chunks of `size` items, in order. Under `worth_sharing` items, no process is started.

    With `doing`, such as "grading", long work shows its progress.
    """
    workers = workers or Workers()
    if workers.scheduler:
        size = max(size, len(items) // 200)  # a cluster is sent `function` with every chunk
    chunks = [items[start : start + size] for start in range(0, len(items), size)]
    count = workers.count or (1 if len(items) < worth_sharing else cores())
    with progress(doing or "", len(items), unit) as so_far, closing(_map(function, chunks, workers, count)) as results:
        for result, chunk in zip(results, chunks, strict=True):
            if doing:
                so_far.advance(len(chunk))
            yield result


def _map(function: Callable[[T], R], chunks: Sequence[T], workers: Workers, count: int) -> Generator[R, None, None]:
    if workers.scheduler:
        with cluster(workers.scheduler) as (pool, count):
            yield from _in_order(pool, count, function, chunks)
    elif count == 1:
        yield from map(function, chunks)
    else:
        count = min(count, len(chunks) or 1, cores())
        pool = _quick_pool(count, function)
        try:
            yield from _in_order(pool, count, _run_task, chunks)
        except BaseException:
            pool.shutdown()  # the caller may be about to remove what the workers write to
            raise
        pool.shutdown(wait=False)


def _in_order(pool: Executor, count: int, function: Callable[[T], R], chunks: Sequence[T]) -> Iterator[R]:
    """Unlike `Executor.map`, this holds only a few results at a time."""
    running: deque[Future[R]] = deque()
    for chunk in chunks:
        running.append(pool.submit(function, chunk))
        if len(running) > 3 * count:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
