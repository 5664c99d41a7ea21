"""Local parsers run in worker processes, so that a crash or a hang costs one page."""

import os
import queue
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import msgspec

from opb.errors import OpbError
from opb.inference.call import Call, ask_here, timed_out
from opb.runs.records import Attempt, Entry
from opb.systems.contract import System
from opb.systems.failures import PageFailed
from opb.util.parallel import process_pool

_idle: "queue.SimpleQueue[Executor]" = queue.SimpleQueue()  # pools of one process each, which keep their models loaded
_busy: set[Any] = set()


def ask_in_worker(system: System, page: Path, request: str, entry: Entry, timeout: float) -> Attempt:
    try:
        worker: Any = _idle.get_nowait()
    except queue.Empty:
        worker = process_pool(1)
    _busy.add(worker)
    try:
        worker.submit(_wake, system).result()  # starting up is no part of the page's time
        result: Attempt | Exception = worker.submit(_ask, system, page, request, entry, timeout).result(timeout)
    except (TimeoutError, RuntimeError) as error:  # the second is a pool that broke or was shut down
        worker.shutdown(kill_workers=True)
        raise timed_out(timeout) if isinstance(error, TimeoutError) else PageFailed("the parser crashed") from None
    finally:
        _busy.discard(worker)
    _idle.put(worker)
    if isinstance(result, Exception):
        raise result
    return result


def end_workers() -> None:
    for worker in list(_busy):
        worker.shutdown(kill_workers=True)
    while not _idle.empty():
        _idle.get().shutdown()


def _wake(system: System) -> None:
    os.dup2(2, 1)  # what a parser prints must not mix with the JSON that opb prints


def _ask(system: System, page: Path, request: str, entry: Entry, timeout: float) -> Attempt | Exception:
    """Errors are returned, and as opb's own kinds: a parser's may not survive pickling, or pass for a timeout."""
    from opb.inference.meter import measured  # only a worker needs psutil

    try:
        with measured() as usage:
            attempt = ask_here(system, page, Call(request, entry, timeout))
        return msgspec.structs.replace(attempt, **msgspec.structs.asdict(usage))
    except (PageFailed, OpbError) as error:
        return error
    except (Exception, SystemExit) as error:
        return PageFailed(f"{type(error).__name__}: {error}")
