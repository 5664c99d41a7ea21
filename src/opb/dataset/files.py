"""A dataset's files in a folder. Every read goes through here, so that none leaves the folder."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from opb.errors import OpbError
from opb.util import paths
from opb.util.files import composed, read_file
from opb.util.hashing import file_hashes, file_status

MAX_FILE_BYTES = 200_000_000  # that of a page, the largest kind
_DVC_OBJECT = re.compile(r"(.*?)(?:[/\\]files[/\\]md5)?[/\\][0-9a-f]{2}[/\\][0-9a-f]{30}")


class Folder:
    """Files by name: a path from the root, with forward slashes and no `..`."""

    revision: str | None = None

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.source = str(self.root)
        self.name = self.root.name
        self._safe_folders = {""}
        self._spellings: dict[str, dict[str, str]] = {}  # by folder, each name on disk by its composed form

    def path(self, name: str) -> Path:
        name = self._as_spelt_on_disk(name)
        path = self.root / name
        folder = name.rpartition("/")[0]
        if folder not in self._safe_folders:
            self._check_link(path.parent, path)
            self._safe_folders.add(folder)
        if path.is_symlink():
            self._check_link(path, path)
        return path

    def names_in(self, folder: str = "") -> list[str]:
        """The names of the files directly in a folder, if it exists."""
        path = self.root / self._as_spelt_on_disk(folder)
        found = [entry.name for entry in os.scandir(path) if not entry.is_dir()] if path.is_dir() else []
        return sorted(f"{folder}/{name}" if folder else name for name in found)

    def names_under(self, folder: str) -> list[str]:
        """The names of the files in a folder and in all below it."""
        walk = os.walk(self.root / self._as_spelt_on_disk(folder))
        found = (Path(place, name) for place, _, names in walk for name in names)
        return sorted(file.relative_to(self.root).as_posix() for file in found)

    def has_file(self, name: str) -> bool:
        return (self.root / self._as_spelt_on_disk(name)).is_file()

    def has_folder(self, name: str) -> bool:
        return (self.root / self._as_spelt_on_disk(name)).is_dir()

    def download(self, names: Iterable[str]) -> None:
        """A folder's files are all here already."""

    def fetch(self, name: str) -> Path:
        self.download([name])
        return self.path(name)

    def hashes(self, names: Sequence[str]) -> list[str]:
        return file_hashes([self.path(name) for name in names], MAX_FILE_BYTES)

    def _as_spelt_on_disk(self, name: str) -> str:
        """macOS saves ü as two characters, where a manifest has one, or the other way round."""
        if name.isascii() or os.path.lexists(self.root / name):
            return name
        folder, slash, last = name.rpartition("/")
        folder = self._as_spelt_on_disk(folder)
        if folder not in self._spellings:
            names = os.listdir(self.root / folder) if (self.root / folder).is_dir() else []  # noqa: PTH208
            self._spellings[folder] = {composed(each): each for each in sorted(names)}
        return folder + slash + self._spellings[folder].get(composed(last), last)

    def _check_link(self, link: Path, wanted: Path) -> None:
        real = os.path.realpath(link)
        if (found := _DVC_OBJECT.fullmatch(real)) and found[1] == self._dvc_cache:
            return
        if not any(Path(real).is_relative_to(place) for place in self._places):
            raise OpbError(f"{wanted}: a link that leaves the dataset; copy the file in instead")

    @cached_property
    def _dvc_cache(self) -> str | None:
        """With `cache.type symlink`, every file is a link into it. A dataset's own .dvc folder has no say in that."""
        project = paths.dvc_root(self.root.parent) or paths.dvc_root(paths.workspace())
        return str(paths.dvc_cache(project)) if project else None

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
        return read_file(path)
    except OSError as error:
        raise OpbError(f"{path}: cannot be read: {error.strerror}") from error


def read_text(path: Path, limit: int) -> str:
    """UTF-8 with or without a byte order mark, and with any line ends."""
    try:
        text = read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise OpbError(f"{path}: not UTF-8 (at byte {error.start}); save it as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")
