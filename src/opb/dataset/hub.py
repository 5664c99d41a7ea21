"""A dataset's files on the Hugging Face hub, at one commit. Each is downloaded when needed, into the hub's cache."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import httpx2
import msgspec
import tenacity
from huggingface_hub import RepoFile, constants, hf_hub_download, list_repo_tree, resolve_revision
from huggingface_hub.errors import HfHubHTTPError

from opb.dataset.files import Folder
from opb.errors import OpbError
from opb.util.hashing import digest, file_sha256, save_to_cache
from opb.util.paths import cache_dir
from opb.util.progress import progress

DOWNLOADS_AT_ONCE = 8
TRIES = 7
T = TypeVar("T")

_URL = re.compile(r"hf://datasets/(?P<repo>\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(?P<revision>\w[\w./-]*?))?/?")
_COMMIT = re.compile(r"[0-9a-f]{40}")

Listing = dict[str, str | None]  # each file's SHA-256, which the hub knows only for those in its large-file storage


class Hub(Folder):
    def __init__(self, url: str) -> None:
        match = _URL.fullmatch(url)
        if not match or ".." in url:
            raise OpbError(f"{url}: not of the form hf://datasets/<owner>/<name>[@revision]")
        self.repo = match["repo"]
        self.revision = commit = self._commit(url, match["revision"] or "main")
        self.source = f"hf://datasets/{self.repo}@{commit}"
        self.name = self.repo.rpartition("/")[2]
        self.cache = Path(constants.HF_HUB_CACHE).expanduser().resolve()
        self.root = self.cache / f"datasets--{self.repo.replace('/', '--')}" / "snapshots" / commit

    def path(self, name: str) -> Path:
        if name not in self._listing:
            raise OpbError(f"{self.source}/{name}: no such file")
        return self.root / name

    def names_in(self, folder: str = "") -> list[str]:
        return sorted(name for name in self._listing if name.rpartition("/")[0] == folder)

    def names_under(self, folder: str) -> list[str]:
        return sorted(name for name in self._listing if name.startswith(folder + "/"))

    def has_folder(self, name: str) -> bool:
        return any(listed.startswith(name + "/") for listed in self._listing)

    def download(self, names: Iterable[str]) -> None:
        missing = [name for name in dict.fromkeys(names) if name in self._listing and not self.path(name).exists()]
        if not missing:
            return
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
        if len(missing) > 1:
            print(f"Downloading {len(missing):,} files of {self.repo}", file=sys.stderr)
        with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool, progress("downloading", len(missing), "files") as so_far:
            try:
                for _ in pool.map(self._download_file, missing):
                    so_far.advance()
            finally:
                pool.shutdown(cancel_futures=True)

    def hashes(self, names: Sequence[str]) -> list[str]:
        """From the hub's listing. For a file kept in git it has only git's own hash, so that file is read."""
        unlisted = [name for name in names if not self._listing.get(name)]
        self.download(unlisted)
        computed = dict(zip(unlisted, super().hashes(unlisted), strict=True))
        return [self._listing[name] or computed[name] for name in names]

    def _commit(self, url: str, revision: str) -> str:
        if _COMMIT.fullmatch(revision):
            return revision
        return _ask_hub(url, lambda: resolve_revision(self.repo, repo_type="dataset", revision=revision)).resolved

    @cached_property
    def _listing(self) -> Listing:
        saved = cache_dir() / "hub" / digest(self.source)
        with suppress(OSError, ValueError):
            return msgspec.json.decode(saved.read_bytes(), type=Listing)
        tree = _ask_hub(
            self.source,
            lambda: list(list_repo_tree(self.repo, repo_type="dataset", revision=self.revision, recursive=True)),
        )
        files = (entry for entry in tree if isinstance(entry, RepoFile))
        listing = {file.path: file.lfs.sha256 if file.lfs else None for file in files}
        save_to_cache(saved, msgspec.json.encode(listing))
        return listing

    def _download_file(self, name: str) -> None:
        _ask_hub(
            f"{self.source}/{name}",
            lambda: hf_hub_download(self.repo, name, repo_type="dataset", revision=self.revision, cache_dir=self.cache),
        )
        # Answers are filed under the listed hash, so the bytes must be the listed ones. The client checks only size.
        path = self.path(name)
        if self._listing[name] and self._listing[name] != file_sha256(path):
            path.resolve().unlink()
            raise OpbError(f"{self.source}/{name}: was damaged in the download; try again")


def _ask_hub(subject: str, request: Callable[[], T]) -> T:
    retrying = tenacity.Retrying(
        stop=tenacity.stop_after_attempt(TRIES),
        wait=tenacity.wait_random_exponential(0.5),
        retry=tenacity.retry_if_exception(_may_pass),
        reraise=True,
    )
    try:
        return retrying(request)
    except Exception as error:  # the client lets those of its HTTP library, the disk and its own storage through
        cause = " ".join(str(error).split())
        raise OpbError(f"{subject}: cannot be fetched from the hub: {cause:.400}") from error


def _may_pass(error: BaseException | None) -> bool:
    """A fault of the hub's, or a connection that broke. Having no connection at all is not worth a wait."""
    if isinstance(error, HfHubHTTPError) and error.response.status_code in (408, 429, *range(500, 600)):
        return True
    broke = httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError | httpx2.ReadTimeout
    return error is not None and (isinstance(error, broke) or _may_pass(error.__cause__))
