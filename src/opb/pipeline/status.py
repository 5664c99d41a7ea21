"""Whether the committed results are those of the committed inputs. Nothing is asked, graded or pulled."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from opb.config import loader as config
from opb.config.dataset_dep import dataset_revision, dvc_files
from opb.config.files import read_yaml
from opb.dataset.dataset import Dataset
from opb.dataset.sources import open_dataset
from opb.errors import OpbError
from opb.pipeline.fingerprints import FINGERPRINTS, INDEX, questions
from opb.pipeline.git import git
from opb.pipeline.job import Job
from opb.pipeline.known_runs import RESULTS, Card, in_results
from opb.runs.rows import choose
from opb.scorers.catalog import ranking_scorer
from opb.util.files import json_bytes

LOCK, PARAMS = Path("dvc.lock"), Path("params.yaml")
CHANGES = {"pages": "the pages have", "gold": "the gold has", "system": "the system has", "scorer": "the scorer has"}


def problems() -> Iterator[str]:
    """One line for each thing that is out of date, with the command that mends it."""
    shared = in_results()
    has_lock = bool(git("ls-files", str(LOCK)))
    if not has_lock and not shared:
        yield "no results are committed: commit dvc.lock after `dvc repro`, or results/ after `opb share`"
    sources = [run.card.dataset.source for run in shared if run.card]
    if has_lock:
        sources.append(read_yaml(PARAMS).get("dataset", {}).get("path"))
        yield from (f"{LOCK}: {problem}" for problem in _lock_problems())
    datasets: dict[tuple[str, str | None], Dataset] = {}
    for run in shared:
        if run.card and (problem := _card_problem(run.card, datasets)):
            yield f"{run.where}: {problem}: run `opb update && opb share --refresh`"
    inputs = [str(file) for source in sources for file in dvc_files(source) or _local(source)]
    tracked = [RESULTS, *inputs, *([str(LOCK), str(PARAMS)] if has_lock else [])]
    for line in git("status", "--porcelain", "--", *tracked).splitlines():
        yield f"{line[3:]} is not committed"


def _lock_problems() -> Iterator[str]:
    stages = read_yaml(LOCK).get("stages", {})
    hashes = {out["path"]: out.get("md5") for stage in stages.values() for out in stage.get("outs", [])}
    params = read_yaml(PARAMS)
    for name in ("plan", "predict", "grade", "report"):
        deps = stages.get(name, {}).get("deps", [])
        if not deps or any(hashes.get(dep["path"], dep.get("md5")) != dep.get("md5") for dep in deps):
            yield f"the {name} stage did not run after the one before it: run `dvc repro`"
            return
    for key, value in stages["predict"].get("params", {}).get(str(PARAMS), {}).items():
        if params.get(key) != value:
            yield f"`{key}` in {PARAMS} has changed: run `dvc repro`"
    try:
        settings = config.from_params(PARAMS)
        path = settings.dataset.path
        recorded = _revision_in_lock(stages.get("fetch", {}), path)
        if recorded and recorded != dataset_revision(path):
            yield f"it is of another version of {path}: run `dvc repro --pull`"
        elif dvc_files(path) and not Path(str(path)).exists():
            yield from [] if recorded else [f"it has no hash of {path} to go by: run `dvc repro --pull`"]
        else:
            job = Job(settings)
            for name, subject in CHANGES.items():
                md5 = hashlib.md5(json_bytes(FINGERPRINTS[name](job)), usedforsecurity=False).hexdigest()
                if md5 != hashes.get(f"{INDEX.as_posix()}/{name}.json"):
                    yield f"{subject} changed: run `dvc repro`"
    except OpbError as error:
        yield str(error)


def _revision_in_lock(fetch: dict[str, Any], path: object) -> str | None:
    """Only where one .dvc file tracks just this folder is the dependency's hash that file's."""
    is_own = dvc_files(path) == [Path(f"{Path(str(path))}.dvc")]
    hashes = {Path(dep["path"]): dep.get("md5") for dep in fetch.get("deps", [])}
    return hashes.get(Path(str(path))) if is_own else None


def _card_problem(card: Card, datasets: dict[tuple[str, str | None], Dataset]) -> str | None:
    origin = card.dataset
    if dvc_files(origin.source) and not Path(origin.source).exists():  # not pulled
        return None if dataset_revision(origin.source) == card.dataset_revision else f"{origin.source} has changed"
    try:
        key = origin.source, origin.manifest
        dataset = datasets[key] = datasets.get(key) or open_dataset(*key)
        if questions(dataset, choose(dataset.rows, card.rows)) != card.questions:
            return f"the pages or the gold of {origin.source} have changed"
    except OpbError as error:
        return str(error)
    return None if ranking_scorer(dataset).version == card.scorer else "the scorer has changed"


def _local(source: object) -> list[Path]:
    """A dataset that git may track."""
    with suppress(OSError):
        if source and git("ls-files", "--", str(source)):
            return [Path(str(source))]
    return []
