"""A dataset's files in a folder. Every read goes through here, so that none leaves the folder."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from opb.errors import OpbError
from opb.util.hashing import file_hashes, file_status

MAX_FILE_BYTES = 200_000_000  # that of a page, the largest kind


class Folder:
    """Files by name: a path from the root, with forward slashes and no `..`."""

    revision: str | None = None

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.source = str(self.root)
        self.name = self.root.name
        self._safe_folders = {""}

    def path(self, name: str) -> Path:
        path = self.root / name
        folder = name.rpartition("/")[0]
        if folder not in self._safe_folders or path.is_symlink():
            if not self._holds(path) or not self._holds(path.parent):
                raise OpbError(f"{path}: a link that leaves the dataset; copy the file in instead")
            self._safe_folders.add(folder)
        return path

    def names_in(self, folder: str = "") -> list[str]:
        """The names of the files directly in a folder, if it exists."""
        path = self.root / folder
        found = [entry.name for entry in os.scandir(path) if not entry.is_dir()] if path.is_dir() else []
        return sorted(f"{folder}/{name}" if folder else name for name in found)

    def names_under(self, folder: str) -> list[str]:
        """The names of the files in a folder and in all below it."""
        found = (Path(place, name) for place, _, names in os.walk(self.root / folder) for name in names)
        return sorted(file.relative_to(self.root).as_posix() for file in found)

    def has_folder(self, name: str) -> bool:
        return (self.root / name).is_dir()

    def download(self, names: Iterable[str]) -> None:
        """A folder's files are all here already."""

    def fetch(self, name: str) -> Path:
        self.download([name])
        return self.path(name)

    def hashes(self, names: Sequence[str]) -> list[str]:
        return file_hashes([self.path(name) for name in names], MAX_FILE_BYTES)

    def _holds(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(place) for place in self._places)

    @cached_property
    def _places(self) -> list[Path]:
        """Where links may lead. A snapshot in Hugging Face's cache is all links to that cache's blobs."""
        for repo in self.root.parents:
            if repo.name.startswith("datasets--") and self.root.is_relative_to(repo / "snapshots"):
                return [self.root, repo / "blobs", repo.parent / "blobs"]
        return [self.root]


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        file_status(path, limit)
        return path.read_bytes()
    except OSError as error:
        raise OpbError(f"{path}: cannot be read: {error.strerror}") from error


def read_text(path: Path, limit: int) -> str:
    """UTF-8 with or without a byte order mark, and with any line ends."""
    try:
        text = read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise OpbError(f"{path}: not UTF-8 (at byte {error.start}); save it as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")
