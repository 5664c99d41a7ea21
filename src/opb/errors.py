"""The error that users see, and how a command ends on it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class OpbError(Exception):
    """Something that the user can mend. Commands print its message, without a traceback, and exit non-zero."""


class FileError(OpbError):
    """A file that cannot be used. The cause is kept apart, for a caller who knows the file by another name."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


@contextmanager
def exit_on_error() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has had enough, as in `opb tests | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OpbError as error:
        sys.exit(f"opb: {error}")
    except OSError as error:
        sys.exit(f"opb: {error.filename}: {error.strerror}" if error.filename else f"opb: {error}")
    except KeyboardInterrupt:
        print("opb: interrupted", file=sys.stderr)
        sys.exit(130)
