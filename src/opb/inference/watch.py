"""Notice that a page, or a user's own parser, is no longer what it was when the run began."""

import hashlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

import msgspec

from opb.errors import OpbError
from opb.inference.keys import PageToAsk
from opb.systems.contract import System
from opb.systems.own_files import WEIGHTS, own_files
from opb.util import paths
from opb.util.files import write_atomic
from opb.util.hashing import digest, file_sha256

TAIL_BYTES = 4096
SHARE_OF_TIME = 0.05  # for looking at the files in folders, which may be thousands

# The first two are never the parser's own output, and the last often is.
Kind = Literal["code", "weights", "named", "in_folder"]


class Seen(msgspec.Struct, array_like=True):
    """A file as it was."""

    size: int
    times: tuple[int, int]  # modified, changed
    sha256: str  # of all of a source file, and of the end of any other
    kind: Kind

    @property
    def is_input(self) -> bool:
        return self.kind in ("code", "weights")


class Snapshot(msgspec.Struct):
    files: dict[str, Seen]
    setting: str  # the hash of what else may decide the answers, such as environment variables


class Watch:
    """The files of a user's own parser. Those that the parser writes itself, such as a log, are no part of it."""

    def __init__(self, system: System, ignored: Sequence[Path] = ()) -> None:
        self.own = own_files(system.named_files(), ignored)
        self.code = self.own.code_digest(without_reading=not type(system).__module__.startswith("opb."))
        watched = [paths.resolve(name) for name in getattr(system, "watch", None) or [] if isinstance(name, str)]
        kinds: dict[Path, Kind] = dict.fromkeys(self.own.in_folders, "in_folder")
        kinds |= dict.fromkeys(self.own.data, "named")
        kinds |= {file: "weights" for file in kinds if file.suffix in WEIGHTS or any(map(file.is_relative_to, watched))}
        kinds |= dict.fromkeys(self.own.code, "code")
        files = {_name(file): seen for file, kind in kinds.items() if (seen := _see(str(file), kind))}
        self.snapshot = Snapshot(files, digest({name: os.environ[name] for name in self.own.variables}))
        self.version = digest(self.snapshot, str(Path.cwd()))
        self._saved_as: Path | None = None
        self._has_run = False
        self._able_to_stop_a_run = {name for name, seen in files.items() if seen.kind != "in_folder"}
        self._next_look_at_all = 0.0
        self._lock = threading.Lock()

    def add_setting(self, value: object) -> None:
        self.snapshot.setting = digest(self.snapshot.setting, value)

    def matches(self, file: Path) -> bool:
        """Whether the parser is as it was when `save` wrote this file."""
        try:
            before = msgspec.json.decode(file.read_bytes(), type=Snapshot)
        except (OSError, msgspec.DecodeError):
            return False
        added = self.snapshot.files.keys() - before.files.keys()
        if before.setting != self.snapshot.setting or any(self.snapshot.files[name].is_input for name in added):
            return False
        return not any(_has_changed(name, seen) for name, seen in before.files.items())

    def save(self, file: Path) -> None:
        self._saved_as = file
        write_atomic(file, msgspec.json.encode(self.snapshot))

    def changed_file(self) -> str | None:
        """Call it after each page. Other files than code and weights may turn out to be the parser's own output:
        those in a folder whenever they change, and any that change while the first page is parsed."""
        with self._lock:
            files, started = self.snapshot.files, time.monotonic()
            looks_at_all = started >= self._next_look_at_all
            names = files if looks_at_all else files.keys() & self._able_to_stop_a_run
            touched = {name: files[name] for name in names if _times(name) != files[name].times}
            if looks_at_all:
                self._next_look_at_all = started + (time.monotonic() - started) / SHARE_OF_TIME
            outputs = ("in_folder",) if self._has_run else ("in_folder", "named")
            written = [name for name, seen in touched.items() if seen.kind in outputs]
            for name in written:
                del files[name]
            if written and self._saved_as:
                self.save(self._saved_as)
            self._has_run = True
            return next((name for name, seen in touched.items() if name in files and _has_changed(name, seen)), None)


@contextmanager
def unchanged(pages: Sequence[PageToAsk], watch: Watch | None, discard: Callable[[], None]) -> Iterator[None]:
    """Around a call. If an input changed, whatever the call gave is dropped and the run stops."""
    times = [_times(page.file) for page in pages]
    for page, before in zip(pages, times, strict=True):
        if before is None or _hash_as_of(page.file, before) != page.sha256:
            raise _changed(page.file)
    try:
        yield
    finally:
        edited = (page.file for page, before in zip(pages, times, strict=True) if _was_edited(page, before))
        if file := next(edited, None) or (watch and watch.changed_file()):
            discard()
            raise _changed(file)


def _name(file: Path) -> str:
    """The same in each experiment's copy of the workspace."""
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def _changed(file: Path | str) -> OpbError:
    return OpbError(f"{file} changed during the run, which stops so as not to mix old answers with new. Run it again")


@lru_cache(256)
def _hash_as_of(file: Path, times: tuple[int, int]) -> str:
    """Once for all of a page's requests."""
    return file_sha256(file)


def _was_edited(page: PageToAsk, before: tuple[int, int] | None) -> bool:
    """A new link or new permissions change only the second time."""
    now = _times(page.file)
    return now != before and (not now or not before or now[0] != before[0] or file_sha256(page.file) != page.sha256)


def _times(file: Path | str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(file)  # noqa: PTH116 (this runs for every file after every page)
        return status.st_mtime_ns, status.st_ctime_ns
    return None


def _see(name: str, kind: Kind) -> Seen | None:
    with suppress(OSError):
        times, size = _times(name), Path(name).stat().st_size
        return times and Seen(size, times, file_sha256(name) if kind == "code" else _tail(name, size), kind)
    return None


def _has_changed(name: str, before: Seen) -> bool:
    if _times(name) == before.times:
        return False
    now = _see(name, before.kind)
    if now is None:
        return before.is_input
    if now.size > before.size and not before.is_input:  # a log grows at its end
        return _tail(name, before.size) != before.sha256
    is_known_whole = before.kind == "code" or before.size <= TAIL_BYTES
    return now.sha256 != before.sha256 or not (is_known_whole or now.times[0] == before.times[0])


def _tail(name: str, size: int) -> str:
    """The hash of the last bytes before `size`."""
    with Path(name).open("rb") as file:
        file.seek(max(size - TAIL_BYTES, 0))
        return hashlib.sha256(file.read(min(size, TAIL_BYTES))).hexdigest()
