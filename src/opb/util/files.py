"""Files and folders that are never seen half written."""

import errno
import filecmp
import os
import shutil
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import filterfalse
from pathlib import Path
from typing import Any

import msgspec


def read_file(path: Path | str) -> bytes:
    """For small files by the thousand, where a `Path` and a buffer cost more than the reading."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.readall()


def write_file(path: Path | str, content: bytes, *, durable: bool = False) -> None:
    """`durable` waits for the disk, so that the content outlives a power cut."""
    with open(path, "wb", buffering=0) as file:  # noqa: PTH123
        rest = memoryview(content)
        while rest:
            rest = rest[file.write(rest) :]
        if durable:
            os.fsync(file.fileno())


def write_atomic(path: Path | str, content: bytes, *, durable: bool = False) -> None:
    """Replace a file in one step, and make its folder if need be."""
    draft = _draft_of(path)
    try:
        try:
            write_file(draft, content, durable=durable)
        except FileNotFoundError:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            write_file(draft, content, durable=durable)
        os.replace(draft, path)  # noqa: PTH105
    except OSError as error:
        with suppress(OSError):
            Path(draft).unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_json(path: Path, value: Any) -> None:
    write_atomic(path, json_bytes(value))


def json_bytes(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


@contextmanager
def replacing_folder(path: Path, is_ours: Callable[[str], object] = lambda name: True) -> Iterator[Path]:
    """An empty folder to fill. It takes the place of `path` if all goes well, and is removed if not.

    The files under `path` whose names fail `is_ours` stay where they are.
    """
    path = path.resolve()
    draft, old = Path(_draft_of(path)), Path(_draft_of(path))
    draft.mkdir(parents=True)
    try:
        yield draft
        if path.is_file():
            raise OSError(errno.ENOTDIR, "a file stands where a folder must go; move it", str(path))
        for name in filterfalse(is_ours, files_under(path)):
            _carry_over(path / name, draft / name)
        if path.exists():
            path.rename(old)
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)


def files_under(folder: Path | str, prefix: str = "") -> list[str]:
    """The names of all files below a folder, with forward slashes. A link counts as a file, and is not followed."""
    names = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for entry in os.scandir(folder):
            is_folder = entry.is_dir(follow_symlinks=False)
            names += files_under(entry.path, f"{prefix}{entry.name}/") if is_folder else [prefix + entry.name]
    return names


def remove_files(folder: Path, is_ours: Callable[[str], object]) -> None:
    """Remove the files whose names pass `is_ours`, and the folders that this leaves empty."""
    names = list(filter(is_ours, files_under(folder)))
    for name in names:
        (folder / name).unlink(missing_ok=True)
    places = map(Path, {name.rpartition("/")[0] for name in names})
    for inner in sorted({each for place in places for each in (place, *place.parents)}, reverse=True):
        with suppress(OSError):
            (folder / inner).rmdir()


def _carry_over(file: Path, target: Path) -> None:
    if os.path.lexists(target):
        if target.is_file() and file.is_file() and filecmp.cmp(file, target, shallow=False):
            return
        raise OSError(errno.EEXIST, "not opb's, and would be overwritten; move it", str(file))
    target.parent.mkdir(parents=True, exist_ok=True)
    if file.is_symlink():
        target.symlink_to(file.readlink())
    else:
        link_or_copy(file, target)


def composed(name: str) -> str:
    """One spelling for a name whose accents may be characters of their own, as macOS saves them."""
    return unicodedata.normalize("NFC", name)


def link_or_copy(source: Path | str, target: Path | str) -> None:
    """For a file that is never written in place."""
    try:
        os.link(source, target)
    except FileExistsError:
        pass
    except OSError:  # another disk
        shutil.copyfile(source, target)


def _draft_of(path: Path | str) -> str:
    return os.path.join(os.path.split(path)[0], f".{os.urandom(8).hex()}.tmp")  # noqa: PTH118
