"""DVC, through its command line, its documented files and `dvc.api`."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from opb.errors import OpbError
from opb.util import paths


def dvc(*arguments: str) -> str:
    """Run a command of DVC's in the workspace, and return what it printed."""
    command = [sys.executable, "-m", "dvc", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"DVC_NO_ANALYTICS": "1"})
    if done.returncode:
        raise OpbError(f"`dvc {' '.join(arguments)}` failed: {done.stderr.strip()}")
    return done.stdout


def project_root() -> Path:
    root = paths.dvc_root(paths.live_workspace())
    if root is None:
        raise OpbError(f"{paths.workspace()} is no DVC workspace: go to one, or make one with `opb new DIR`")
    return root


def has_remote() -> bool:
    return bool(paths.dvc_settings(project_root())["core"].get("remote"))


def differ_from_disk(dvc_files: Iterable[Path | str]) -> bool:
    return dvc("status", "--json", *map(str, dvc_files)).strip() != "{}"


def copy_tracked(folder: Path, commit: str, target: Path) -> None:
    """Fill `target` with a folder of the workspace as a commit had it, whether git or DVC tracks its files."""
    from dvc.api import DVCFileSystem

    root = project_root()
    source = (paths.live_workspace() / folder).relative_to(root).as_posix()
    settings = paths.dvc_settings(root)
    config = {"cache": {"dir": str(paths.dvc_cache(root))}, "remote": settings["remote"]}
    try:
        target.rmdir()
        files = DVCFileSystem(str(root), rev=commit, remote=settings["core"].get("remote"), config=config)
        files.get(f"/{source}", str(target), recursive=True)
    except Exception as error:  # each kind of remote has its own
        raise OpbError(f"{folder} as of commit {commit[:7]} cannot be pulled: {error}") from error


class Objects:
    """Files and folders by DVC's hash of them, from its cache or else its remote."""

    def __init__(self, files: Any) -> None:
        self._files = files

    def names(self, md5: str) -> list[str]:
        """Of the files in a folder."""
        return [name.removeprefix(f"/{md5}/") for name in self._files.find(f"/{md5}")]

    def copy(self, md5: str, target: Path) -> bool:
        """False if neither has all of it. A remote that fails is an error."""
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            if md5.endswith(".dir"):
                self._files.ls(f"/{md5}")
            self._files.get(f"/{md5}", str(target), recursive=md5.endswith(".dir"))
        except Exception as error:  # each kind of remote has its own
            if _is_absence(error):
                return False
            raise OpbError(f"the DVC remote failed: {error}") from error
        return target.exists()


@contextmanager
def objects(hashes: Sequence[str], *, use_cache: bool = True) -> Iterator[Objects]:
    """A scratch project names each hash as an out, which works for the run cache too, and takes none of DVC's locks."""
    if not hashes:
        yield Objects(None)
        return
    from dvc.api import DVCFileSystem

    root = project_root()
    settings = paths.dvc_settings(root)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, ".dvc").mkdir()
        outs = [{"md5": md5, "hash": "md5", "path": md5} for md5 in dict.fromkeys(hashes)]
        Path(scratch, "wanted.dvc").write_text(yaml.dump({"outs": outs}, Dumper=yaml.CSafeDumper))
        config = {
            "core": {**settings["core"], "no_scm": True, "site_cache_dir": scratch},
            "cache": {"dir": str(paths.dvc_cache(root))} if use_cache else {},
            "remote": settings["remote"],
        }
        files = DVCFileSystem(scratch, config=config)
        try:
            yield Objects(files)
        finally:
            files.close()


def _is_absence(error: BaseException | None) -> bool:
    while error and error.__cause__ and not isinstance(error, FileNotFoundError):
        error = error.__cause__
    return isinstance(error, FileNotFoundError)
