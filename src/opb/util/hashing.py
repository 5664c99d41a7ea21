"""SHA-256 of values and of files. A file is read again only when it may have changed."""

import hashlib
import json
import math
import os
import stat
import time
from collections import defaultdict
from collections.abc import Sequence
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


def digest(*values: object) -> str:
    """The hash of JSON-able values or bytes. The order of a mapping's keys does not matter."""
    total = hashlib.sha256()
    for value in values:
        if isinstance(value, bytes):
            total.update(b"bytes %d\n" % len(value) + value)
        else:
            total.update(json.dumps(value, sort_keys=True, default=msgspec.to_builtins).encode() + b"\n")
    return total.hexdigest()


def file_hashes(paths: Sequence[Path], max_bytes: float = math.inf) -> list[str]:
    """Each file's hash, as `sha256sum` gives it."""
    by_folder: defaultdict[str, dict[Path, str]] = defaultdict(dict)
    for path in paths:
        folder, name = os.path.split(path)
        by_folder[folder][path] = name
    hashes: dict[Path, str] = {}
    for folder, names in by_folder.items():
        cache = cache_dir() / "hashes" / digest(str(Path(folder).absolute()))
        known = _load(cache)
        before = known.copy()
        hashes |= {path: _file_hash(path, os.fsencode(name), known, max_bytes) for path, name in names.items()}
        if known != before:
            save_to_cache(cache, msgspec.msgpack.encode(known))
    return [hashes[path] for path in paths]


def file_status(path: Path, max_bytes: float) -> os.stat_result:
    """Refuse, unread, what is missing, too large or no plain file: reading a pipe would never end."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise OpbError(f"{path}: no such file") from None
    if not stat.S_ISREG(status.st_mode):
        raise OpbError(f"{path}: not a file")
    if status.st_size > max_bytes:
        raise OpbError(f"{path}: larger than the limit of {max_bytes:,} bytes")
    return status


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def save_to_cache(path: Path, content: bytes) -> None:
    """A full or read-only cache, or a lost race with another process, only costs time later."""
    with suppress(OSError):
        write_atomic(path, content)


def _load(cache: Path) -> Known:
    try:
        return msgspec.msgpack.decode(cache.read_bytes(), type=Known)
    except (OSError, ValueError):
        return {}


def _file_hash(path: Path, name: bytes, known: Known, max_bytes: float) -> str:
    try:
        now = time.time_ns()
        status = file_status(path, max_bytes)
        stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if name in known and known[name][0] == stamp:
            return known[name][1]
        sha256 = file_sha256(path)
    except OSError as error:
        raise OpbError(f"{path}: cannot be read: {error.strerror}") from error
    # A file this fresh could be written again without its stamp changing.
    if abs(now - status.st_mtime_ns) > CLOCK_GRAIN_NS:
        known[name] = (stamp, sha256)
    return sha256
