"""Local parsers run in worker processes, so that a crash or a hang costs one page."""

import os
import queue
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from opb.errors import OpbError
from opb.inference.call import Call, ask_here, timed_out
from opb.runs.records import Attempt, Entry
from opb.systems.contract import System
from opb.systems.failures import PageFailed, as_failure, own_traceback
from opb.util.parallel import process_pool

# Pools of one process each, which keep their models loaded, with the version of the user's parser that they have run.
_idle: "queue.SimpleQueue[tuple[Executor, str | None]]" = queue.SimpleQueue()
_busy: set[Any] = set()


def ask_locally(
    system: System, pages: Sequence[Path], request: str, entry: Entry, timeout: float, version: str | None
) -> list[Attempt]:
    """One attempt for each page."""
    work = (system, pages, request, entry, timeout)
    result = _ask(*work) if system.in_process else _ask_in_worker(work, version)
    if isinstance(result, Exception):
        raise result
    return result


def end_workers() -> None:
    for worker in list(_busy):
        worker.shutdown(kill_workers=True)
    while not _idle.empty():
        _idle.get()[0].shutdown()


def _ask_in_worker(work: tuple[System, Any, str, Entry, float], version: str | None) -> list[Attempt] | Exception:
    system, *_, timeout = work
    worker = _idle_worker(version)
    _busy.add(worker)
    try:
        result: list[Attempt] | Exception | None = worker.submit(_load, system).result()  # no part of the page's time
        result = result or worker.submit(_ask, *work).result(timeout)
    except (TimeoutError, RuntimeError) as error:  # the second is a pool that broke or was shut down
        worker.shutdown(kill_workers=True)
        return timed_out(timeout) if isinstance(error, TimeoutError) else PageFailed("the parser crashed")
    finally:
        _busy.discard(worker)
    if isinstance(result, Exception) and "CUDA" in str(result):  # such an error can spoil every later page
        worker.shutdown(kill_workers=True)
    else:
        _idle.put((worker, version))
    assert result is not None
    return result


def _idle_worker(version: str | None) -> Any:
    """One that has imported another version of the parser would go on running that."""
    while True:
        try:
            worker, has_run = _idle.get_nowait()
        except queue.Empty:
            return process_pool(1)
        if has_run == version:
            return worker
        worker.shutdown()


def _load(system: System) -> Exception | None:
    os.dup2(2, 1)  # what a parser prints must not mix with the JSON that opb prints
    try:
        system.load()
    except OpbError as error:
        return error
    except (Exception, SystemExit) as error:
        return OpbError(f"{system.name} could not be loaded:\n{own_traceback(error).rstrip()}")
    return None


def _ask(
    system: System, pages: Sequence[Path], request: str, entry: Entry, timeout: float
) -> list[Attempt] | Exception:
    """Errors are returned, and as opb's own kinds: a parser's may not survive pickling, or pass for a timeout."""
    from opb.inference.meter import measured  # only a worker needs psutil

    call = Call(request, entry, timeout)
    try:
        with measured() as usage:
            if len(pages) == 1:
                replies = [ask_here(system, pages[0], call).reply]
            else:
                call.start_clock()
                replies = system.ask_batch(pages, call)
                call.stop_clock()
    except (PageFailed, OpbError) as error:
        return error
    except (Exception, SystemExit) as error:
        return as_failure(error)
    cpu_seconds = round(usage.cpu_seconds / len(pages), 4)
    seconds = call.seconds and round(call.seconds / len(pages), 3)
    return [Attempt(reply, None, seconds, cpu_seconds, usage.peak_memory_mb) for reply in replies]
