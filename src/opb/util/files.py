"""Files and folders that are never seen half written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec


def write_atomic(path: Path, content: bytes, *, durable: bool = False) -> None:
    """Replace a file in one step. `durable` waits for the disk, so that the content outlives a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(path)
    try:
        with draft.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error


def write_json(path: Path, value: Any) -> None:
    write_atomic(path, msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n")


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """An empty folder to fill. It takes the place of `path` if all goes well, and is removed if not."""
    draft, old = _draft_of(path.absolute()), _draft_of(path)
    draft.mkdir(parents=True)
    try:
        yield draft
        if path.exists():
            path.rename(old)
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)


def link_or_copy(source: Path, target: Path) -> None:
    """For a file that is never written in place."""
    try:
        target.hardlink_to(source)
    except FileExistsError:
        pass
    except OSError:  # another disk
        shutil.copyfile(source, target)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{os.urandom(8).hex()}.tmp")
