"""`dataset_dep` in params.yaml: what dvc.yaml names as the first stage's dependency.

A dataset that DVC tracks must be one, so that `dvc repro` pulls it and records an edit to it. Any other must not: a
hub's address is no path, and an experiment would add an untracked folder's documents to git.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from opb.config.files import read_yaml
from opb.errors import OpbError
from opb.util import paths

NONE = "params.yaml"  # DVC has no way to leave a dependency out, so it gets a file that is always there


def dataset_dep(path: object) -> str:
    folder = _in_workspace(path)
    return folder.as_posix() if folder and (dvc_files(path) or _is_built(folder)) else NONE


def dvc_files(path: object) -> list[Path]:
    """The .dvc files that track a dataset: that of its folder or of one above, or else those of its parts."""
    if not (folder := _in_workspace(path)):
        return []
    above = [file for each in (folder, *folder.parents[:-1]) if (file := Path(f"{each}.dvc")).is_file()]
    return above or sorted(file for file in folder.glob("*.dvc") if file.is_file())


def dataset_revision(path: object) -> str | None:
    """The hash that DVC knows the dataset by."""
    return revision_in("".join(file.read_text("utf-8") for file in dvc_files(path)))


def revision_in(dvc_file: str) -> str | None:
    return " ".join(re.findall(r"^(?:- |  )md5: *(\S+)", dvc_file, re.MULTILINE)) or None


def _in_workspace(path: object) -> Path | None:
    if path is None or "://" in str(path):
        return None
    here, folder = paths.workspace(), Path(os.path.normpath(paths.resolve(str(path))))
    return folder.relative_to(here) if here in folder.parents else None


def _is_built(folder: Path) -> bool:
    """Whether a stage of the user's own writes it."""
    with suppress(OSError, OpbError):
        for stage in read_yaml(Path("dvc.yaml")).get("stages", {}).values():
            names = (out if isinstance(out, str) else next(iter(out)) for out in stage.get("outs", []))
            if any(folder.is_relative_to(name) for name in names):
                return True
    return False
