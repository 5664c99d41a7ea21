"""Who may write `runs/current/`. In a workspace it holds DVC's outs, which DVC also writes between its stages."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from opb.errors import OpbError
from opb.runs.contents import copy_grades, copy_run
from opb.runs.opening import CURRENT
from opb.runs.summary import UNIT_TESTS
from opb.util.files import link_or_copy, write_atomic

DVC_GRADES = (UNIT_TESTS,)  # any other graded folder would outlast a `dvc checkout`, so only the kept run has those


def is_workspace(folder: Path) -> bool:
    pipeline = folder / "dvc.yaml"
    return pipeline.is_file() and b"opb.predict" in pipeline.read_bytes()


def require_workspace() -> None:
    if not is_workspace(Path.cwd()):
        raise OpbError(f"{Path.cwd()} is no opb workspace: go to where its dvc.yaml is, or make one with `opb new DIR`")


def is_dvcs(folder: Path) -> bool:
    folder = folder.resolve()
    return folder.parts[-2:] == ("runs", CURRENT) and is_workspace(folder.parents[1])


@contextmanager
def working_on(folder: Path) -> Iterator[None]:
    """Hold a run folder, and make being terminated as gentle as Ctrl-C."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, signal.SIG_DFL if before is None else before)
        stack.enter_context(locked(folder))
        yield


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One process at a time writes a run folder, and none but DVC's stages while DVC has claimed it."""
    lock, told = _lock(folder), False
    while not _try_to_take(lock, folder, 1):
        if not told:
            print(f"opb: waiting for another run to finish with {folder}", file=sys.stderr)
        told = True
        time.sleep(0.2)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def claimed_by_dvc(folder: Path, *, last_stage: bool) -> Iterator[None]:
    """Keep others out from this stage until DVC's last one, or until DVC ends."""
    if launchers := dvc_launchers():
        write_atomic(_claim(folder), f"{launchers[-1].pid} {launchers[-1].create_time()}".encode())
    try:
        yield
    except BaseException:
        last_stage = True
        raise
    finally:
        if last_stage:
            _claim(folder).unlink(missing_ok=True)


def dvc_launchers() -> list[Any]:
    """The processes from this stage's parent up to the DVC that started it."""
    import psutil

    found = []
    with suppress(psutil.Error):
        process = psutil.Process().parent() if "DVC_STAGE" in os.environ else None
        while process:
            found.append(process)
            process = process.parent() if "-m opb." in " ".join(process.cmdline()) else None  # as DVC's shell has
    return found


def offer(run: Path, current: Path) -> None:
    """Make a run the current one, unless DVC or another run is at work there. Its own folder is about to go."""
    lock = _lock(current)
    if not (run / "settings.json").exists():
        return
    if not _try_to_take(lock, current, 0):
        print(f"opb: {current} is in use, and was left as it is", file=sys.stderr)
        return
    try:
        copy_run(run, current, link_or_copy)
        copy_grades(run, current, DVC_GRADES)
    finally:
        lock.release()


def is_free(folder: Path) -> bool:
    lock = _lock(folder)
    taken = _try_to_take(lock, folder, 0)
    lock.release()
    return taken


def is_claimed(folder: Path) -> bool:
    """By a DVC that is still running, and that did not start this process."""
    try:
        pid, started = _claim(folder).read_text().split()
    except FileNotFoundError:
        return False
    import psutil

    with suppress(psutil.Error):
        dvc = psutil.Process(int(pid))
        is_alive = abs(dvc.create_time() - float(started)) < 2 and dvc.status() != psutil.STATUS_ZOMBIE
        return is_alive and dvc not in psutil.Process().parents()
    return False


def _try_to_take(lock: Any, folder: Path, seconds: float) -> bool:
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        return False
    if claimed := is_claimed(folder):
        lock.release()
    return not claimed


def _lock(folder: Path) -> Any:
    return FileLock(_beside(folder, "lock"))


def _claim(folder: Path) -> Path:
    return _beside(folder, "claim")


def _beside(folder: Path, suffix: str) -> Path:
    return folder.resolve().with_name(f".{folder.resolve().name}.{suffix}")
