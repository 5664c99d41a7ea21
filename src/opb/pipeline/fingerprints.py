"""The small files in data/index/ that tell DVC which stages must run."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.grading.version import rules_of
from opb.inference.watch import Watch
from opb.pipeline.job import Job
from opb.pipeline.unanswered import answers_stamp
from opb.runs.run import Run
from opb.scorers.catalog import default_scorers
from opb.util.code import code_digest, source_files
from opb.util.files import json_bytes, write_json
from opb.util.hashing import digest

INDEX = Path("data/index")
READING_CODE = ("systems", "document", "inference/replies.py")  # turns a stored reply into a prediction


def write_fingerprints(job: Job) -> None:
    for name, fingerprint in FINGERPRINTS.items():
        write_json(INDEX / f"{name}.json", fingerprint(job))


def check_fingerprints(job: Job, *names: str) -> None:
    """DVC files a stage's results under what fetch saw, so a stage must see the same."""
    for name in names:
        file = INDEX / f"{name}.json"
        if file.exists() and file.read_bytes() != json_bytes(FINGERPRINTS[name](job)):
            raise OpbError(f"the {name} changed after the fetch stage: run `dvc repro` again")


def check_run(job: Job, run: Run) -> None:
    if (run.settings.identities, run.settings.pages) != (job.identities, job.page_hashes):
        raise OpbError(f"{run.path} is not of the system and pages that params.yaml now has: run `dvc repro` again")


def questions(dataset: Dataset, rows: Sequence[Row]) -> str:
    """The hash of some pages and their gold, which it does not parse."""
    return digest(msgspec.json.encode([rows, dataset.version_hashes(rows), dataset.gold_hashes(rows)]))[:16]


def write_plan(job: Job) -> None:
    """It holds nothing of the store, so it is the same on every machine."""
    write_json(INDEX / "plan.json", {"run": job.name, "keys": job.keys})


def _pages(job: Job) -> object:
    return {"dataset": job.origin, "pages": [[job.page_hashes[r.page_id], r.page_id, r.outputs] for r in job.rows]}


def _system(job: Job) -> object:
    """Code is fingerprinted as it was imported, since an experiment's copy of src/ is not the code that runs."""
    adapter = Path(inspect.getfile(type(job.system)))
    own_code = {"own_code": Watch(job.system, [job.kept_in, job.folder.parent]).code} if job.system.is_own() else {}
    return {"identities": job.identities, "code": code_digest(source_files([adapter, *READING_CODE])), **own_code}


def _gold(job: Job) -> object:
    return digest(msgspec.json.encode([job.rows, job.dataset.gold_hashes(job.rows)]))


def _scorer(job: Job) -> object:
    return {scorer.name: rules_of(scorer) for scorer in default_scorers(job.dataset)}


FINGERPRINTS: dict[str, Callable[[Job], object]] = {
    "pages": _pages,
    "system": _system,
    "retries": answers_stamp,
    "gold": _gold,
    "scorer": _scorer,
}
