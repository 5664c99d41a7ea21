"""Checks that a dataset which DVC tracks is the version that git will say it was."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from opb.config.dataset_dep import dataset_dep, dvc_files, revision_in
from opb.config.files import read_yaml
from opb.errors import OpbError
from opb.pipeline.current import dvc_launchers
from opb.pipeline.dvc import differ_from_disk, objects
from opb.pipeline.git import history, read_files
from opb.util.files import replacing_folder, write_atomic


def check_tracked_dataset(params: Path) -> None:
    settings = read_yaml(params)
    path = settings["dataset"].get("path") if isinstance(settings.get("dataset"), dict) else None
    files, needed = dvc_files(path), dataset_dep(path)
    has_dep = b"dataset_dep" in Path("dvc.yaml").read_bytes() if Path("dvc.yaml").exists() else False
    if has_dep and settings.get("dataset_dep") != needed:  # as after `dvc add`, or an edit to dataset.path
        line = f"dataset_dep: {needed!r}".encode()
        write_atomic(params, re.sub(rb"(?m)^dataset_dep:[^\r\n]*", lambda _: line, params.read_bytes()))
    if files and not (has_dep and settings.get("dataset_dep") == needed) and differ_from_disk(files):
        if has_dep:
            raise OpbError(f"{path} was no dependency of the pipeline. It is now: run the same command again")
        raise OpbError(
            f"{path} is not as {files[0]} says, and this dvc.yaml neither pulls nor records it: run `opb migrate` once"
        )
    if "DVC_EXP_NAME" not in os.environ:  # an experiment's commit holds whatever version it ran on
        for file in files:
            _undo_stale_version(file)


def _undo_stale_version(file: Path) -> None:
    """After `git checkout` without `dvc checkout`, `dvc repro` takes the files left on disk for an edit."""
    (checked_out,) = read_files([f":./{file.as_posix()}"])
    on_disk, wanted = (revision_in(text.decode(errors="replace")) for text in (file.read_bytes(), checked_out or b""))
    if not (checked_out and on_disk and wanted) or on_disk == wanted:
        return
    commit = next((each.commit for each in history(file.as_posix()) if on_disk.encode() in each.content), None)
    if not commit:
        return
    folder = file.with_suffix("")
    problem = f"{folder} on disk is the version of commit {commit[:7]}, not the one checked out"
    # It may also be an edit that was undone by hand. `--pull` says that the checked-out data is wanted.
    if not (any("--pull" in each.cmdline() for each in dvc_launchers()) and _replace(folder, on_disk, wanted)):
        raise OpbError(
            f"{problem}. To get that one: git checkout {file} && dvc checkout {file}. To keep this one: git add {file}"
        )
    write_atomic(file, checked_out)
    print(f"opb: {problem}, which has now been pulled", file=sys.stderr)


def _replace(folder: Path, old: str, new: str) -> bool:
    """`dvc checkout` cannot run during a stage. Nothing is lost, since DVC has just cached the old version."""
    if not all(re.fullmatch(r"\w+\.dir", md5) for md5 in (old, new)):
        return False
    with objects([old, new]) as store, suppress(FileNotFoundError):
        with replacing_folder(folder, set(store.names(old)).__contains__) as draft:
            draft.rmdir()
            if not store.copy(new, draft):
                raise FileNotFoundError
        return True
    return False
