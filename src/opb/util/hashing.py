"""SHA-256 of values and of files. A file is read again only when it may have changed."""

import hashlib
import json
import math
import os
import stat
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from opb.errors import OpbError
from opb.util.files import write_atomic
from opb.util.paths import cache_dir

CLOCK_GRAIN_NS = 2_000_000_000  # the coarsest that file systems have: FAT's

# Size, modified, changed. The last notices a replacement that kept the old file's size and time (`cp -p`).
Stamp = tuple[int, int, int]
Known = dict[bytes, tuple[Stamp, str]]
_to_json = json.JSONEncoder(sort_keys=True, default=msgspec.to_builtins).encode


def digest(*values: object) -> str:
    """The hash of JSON-able values or bytes. The order of a mapping's keys does not matter."""
    total = hashlib.sha256()
    for value in values:
        if isinstance(value, bytes):
            total.update(b"bytes %d\n" % len(value) + value)
        else:
            total.update(_to_json(value).encode() + b"\n")
    return total.hexdigest()


def file_hashes(paths: Sequence[Path], max_bytes: float = math.inf) -> list[str]:
    """Each file's hash, as `sha256sum` gives it."""
    places = [os.path.split(path) for path in paths]
    names: defaultdict[str, list[str]] = defaultdict(list)
    for folder, name in places:
        names[folder].append(name)
    hashes = {folder: hashes_in(Path(folder), names[folder], max_bytes) for folder in names}
    return [hashes[folder][name] for folder, name in places]


def hashes_in(folder: Path, names: Iterable[str], max_bytes: float = math.inf) -> dict[str, str]:
    """The hashes of files in one folder, by name. This runs for every file of every run, so it makes no `Path`."""
    prefix = f"{folder.absolute()}{os.sep}"
    cache = cache_dir() / "hashes" / digest(prefix)
    known = _load(cache)
    before, hashes = known.copy(), {}
    settled = time.time_ns() - CLOCK_GRAIN_NS  # a later file could be written again without its stamp changing
    for name in names:
        try:
            status = file_status(prefix + name, max_bytes)
            stamp, key = (status.st_size, status.st_mtime_ns, status.st_ctime_ns), name.encode(errors="surrogatepass")
            known_stamp, sha256 = known.get(key, (None, ""))
            hashes[name] = sha256 if known_stamp == stamp else file_sha256(prefix + name)
        except OSError as error:
            raise OpbError(f"{prefix}{name}: cannot be read: {error.strerror}") from error
        if known_stamp != stamp and max(stamp[1:]) < settled:
            known[key] = (stamp, hashes[name])
    if known != before:
        save_to_cache(cache, msgspec.msgpack.encode(known))
    return hashes


def names_in(folder: Path) -> list[str]:
    """The names of a folder's files, hidden ones aside; none if it does not exist."""
    entries = os.scandir(folder) if folder.is_dir() else ()
    return sorted(entry.name for entry in entries if entry.is_file() and not entry.name.startswith("."))


def file_status(path: Path | str, max_bytes: float) -> os.stat_result:
    """Refuse, unread, what is missing, too large or no plain file: reading a pipe would never end."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        raise OpbError(f"{path}: no such file") from None
    if not stat.S_ISREG(status.st_mode):
        raise OpbError(f"{path}: not a file")
    if status.st_size > max_bytes:
        raise OpbError(f"{path}: larger than the limit of {max_bytes:,} bytes")
    return status


def file_sha256(path: Path | str) -> str:
    total = hashlib.sha256()
    # Not `hashlib.file_digest`, which clears a large buffer for each small file.
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        while block := file.read(2**16):
            total.update(block)
    return total.hexdigest()


def save_to_cache(path: Path, content: bytes) -> None:
    """A full or read-only cache, or a lost race with another process, only costs time later."""
    with suppress(OSError):
        write_atomic(path, content)


def _load(cache: Path) -> Known:
    try:
        return msgspec.msgpack.decode(cache.read_bytes(), type=Known)
    except (OSError, ValueError):
        return {}
