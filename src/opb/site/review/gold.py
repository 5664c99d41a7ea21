"""Which dataset may be edited, and what an edit does to a gold file."""

import secrets
import shutil
from pathlib import Path
from typing import Literal

import msgspec

from opb.dataset import pins
from opb.dataset.dataset import Dataset
from opb.dataset.manifest import write_manifest
from opb.dataset.sources import SAMPLE, open_dataset
from opb.errors import OpbError
from opb.site.data import REVIEWED, Json
from opb.util import paths
from opb.util.files import replacing_folder


class Edit(msgspec.Struct, forbid_unknown_fields=True):
    action: Literal["correct", "drop", "confirm", "add"]
    page: str
    version: str  # the hash of the gold file that the reviewer saw
    id: str = ""  # of the test, unless it is added
    test: Json = {}  # its `test_type`, `args` and `settings`, if it is corrected or added


def edited(gold: Json, edit: Edit) -> tuple[Json, str]:
    """The gold after an edit, and the test's id. A marked test differs from any derived one, so a rebuild keeps it."""
    tests = list(gold["tests"])
    asked = {key: edit.test[key] for key in ("args", "settings") if key in edit.test}
    if edit.action == "add":
        test_id, kind = f"{edit.page}_r{secrets.token_hex(4)}", edit.test.get("test_type")
        about = {"id": test_id, "test_type": kind, "derivation": "authored", "tags": _tags(tests, edit.test)}
        return gold | {"tests": [*tests, about | asked | {REVIEWED: "added"}]}, test_id
    place = next((place for place, test in enumerate(tests) if str(test["id"]) == edit.id), None)
    if place is None:
        raise OpbError(f"the page {edit.page} has no test {edit.id}")
    if edit.action == "drop":
        del tests[place]
    elif edit.action == "confirm":
        tests[place] = tests[place] | {REVIEWED: tests[place].get(REVIEWED) or "confirmed"}
    else:
        tests[place] = tests[place] | asked | {REVIEWED: "corrected"}
    return gold | {"tests": tests}, edit.id


def _tags(tests: list[Json], added: Json) -> list[str]:
    """What all of the page's tests have, such as its language, holds for a new one too."""
    shared = set.intersection(*(set(test.get("tags") or ()) for test in tests)) if len(tests) > 1 else set()
    return sorted(shared - {"table"} | ({"table"} if added.get("test_type") == "table_cell" else set()))


def editable(dataset: Dataset, copy: Path | None) -> Dataset:
    """The dataset itself, or its copy in `copy`, which is made unless an earlier review has made it."""
    if type(dataset) is not Dataset:
        raise OpbError(f"{dataset.name} is a published benchmark in a format of its own, which opb does not edit")
    if copy and not any(copy.glob("*")):
        _copy(dataset, copy)
    target = open_dataset(str(copy.absolute())) if copy else dataset
    if reason := _why_read_only(target):
        raise OpbError(f"{target.name} {reason}, so it is not edited in place: add --copy DIR to edit a copy of it")
    if copy and (target.rows != dataset.rows or target.page_hashes(target.rows) != dataset.page_hashes(dataset.rows)):
        raise OpbError(f"{copy}: holds other pages than {dataset.name}; give --copy a new folder")
    return target


def _why_read_only(dataset: Dataset) -> str | None:
    root, shipped = dataset.files.root, paths.shipped().resolve()
    if dataset.revision or any(folder.name.startswith("datasets--") for folder in root.parents):
        return "was downloaded"
    if root == shipped / SAMPLE and paths.workspace().resolve() != shipped:
        return "is part of opb"
    return f"has its files pinned in {pins.FILE}" if pins.FILE in dataset.files.names_in() else None


def _copy(dataset: Dataset, target: Path) -> None:
    dataset.download(dataset.rows)
    names = {name for row in dataset.rows for name in (row.doc_path, row.gt_path)}
    transcripts = (name for name in dataset.files.names_in("transcripts") if dataset.files.path(name).exists())
    with replacing_folder(target) as folder:
        for name in names.union(transcripts):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(dataset.files.fetch(name), folder / name)
        write_manifest(dataset.rows, folder / "manifest.parquet")
