"""Each finished run is kept as `runs/<system>-<hash>/`, where the next run cannot overwrite it."""

import filecmp
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from opb.runs.folder import METRICS, PLOT, REPORT_STAMP, graded_folders
from opb.util.files import replacing_folder


def keep(run: Path, kept: Path) -> None:
    """Copy what differs. With the same answers, other scorers' folders in the kept run stay."""
    if kept.resolve() != run.resolve():
        with locked(kept):
            _copy(run, kept)


@contextmanager
def working_on(folder: Path) -> Iterator[None]:
    """Hold the run folder, and make being terminated as gentle as Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with locked(folder):
        yield


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One process at a time writes a run folder."""
    lock = FileLock(folder.resolve().with_name(f".{folder.resolve().name}.lock"))
    try:
        held = lock.acquire(timeout=1)
    except Timeout:
        print(f"opb: waiting for another run to finish with {folder}", file=sys.stderr)
        held = lock.acquire()
    with held:
        yield


def _copy(run: Path, kept: Path) -> None:
    if not _same(run, kept, "settings.json"):
        with replacing_folder(kept) as draft:
            shutil.copytree(run, draft, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        return
    for folder in graded_folders(run):
        if not any(_same(folder, kept / folder.name, name) for name in ("summary.json", REPORT_STAMP)):
            with replacing_folder(kept / folder.name) as draft:
                shutil.copytree(folder, draft, dirs_exist_ok=True)
    for name in (METRICS, PLOT):
        if (run / name).exists() and not _same(run, kept, name):
            shutil.copyfile(run / name, kept / name)


def _same(one: Path, other: Path, name: str) -> bool:
    return bool(filecmp.cmpfiles(one, other, [name], shallow=False)[0])
