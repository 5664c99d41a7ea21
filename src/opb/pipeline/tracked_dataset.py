"""Checks that a dataset which DVC tracks is the version that git will say it was."""

import os
import re
from pathlib import Path

from opb.config.dataset_dep import dataset_dep, dvc_files, revision_in
from opb.config.files import read_yaml
from opb.errors import OpbError
from opb.pipeline.dvc import differ_from_disk
from opb.pipeline.git import git, history
from opb.util.files import write_atomic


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
            _refuse_another_commits_version(file)


def _refuse_another_commits_version(file: Path) -> None:
    """After `git checkout` without `dvc checkout`, `dvc repro` takes the files left on disk for an edit."""
    on_disk, checked_out = revision_in(file.read_text("utf-8")), revision_in(git("show", f":./{file.as_posix()}"))
    if not on_disk or not checked_out or on_disk == checked_out:
        return
    for version in history(file.as_posix()):
        if revision_in(version.content.decode(errors="replace")) == on_disk:
            raise OpbError(
                f"{file.with_suffix('')} on disk is the version of commit {version.commit[:7]}, not the one checked "
                f"out. To get that one: git checkout {file} && dvc checkout {file}. To keep this one: git add {file}"
            )
