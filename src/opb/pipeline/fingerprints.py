"""The small files in data/index/ that tell DVC which stages must run."""

import inspect
from contextlib import suppress
from pathlib import Path

import msgspec

from opb.errors import OpbError
from opb.grading.version import rules_of
from opb.inference.store import Store
from opb.pipeline.job import Job
from opb.pipeline.unanswered import find_unanswered
from opb.scorers.catalog import default_scorers
from opb.util.code import code_digest, source_files
from opb.util.files import write_json
from opb.util.hashing import digest

INDEX = Path("data/index")
READING_CODE = ("systems", "document", "inference/replies.py")  # turns a stored reply into a prediction


def write_fingerprints(job: Job) -> None:
    """Code is fingerprinted as it was imported, since an experiment's copy of src/ is not the code that runs."""
    adapter = Path(inspect.getfile(type(job.system)))
    index = {
        "pages": {
            "dataset": job.origin,
            "pages": [[job.page_hashes[row.page_id], row.page_id, row.outputs] for row in job.rows],
        },
        "system": {"identities": job.identities, "code": code_digest(source_files([adapter, *READING_CODE]))},
        "retries": _retries(job),
        "gold": digest(msgspec.json.encode([job.rows, job.dataset.gold_hashes(job.rows)])),
        "scorer": {scorer.name: rules_of(scorer) for scorer in default_scorers(job.dataset)},
    }
    for name, value in index.items():
        write_json(INDEX / f"{name}.json", value)


def write_plan(job: Job) -> None:
    """It holds nothing of the store, so it is the same on every machine."""
    write_json(INDEX / "plan.json", {"run": job.name, "keys": job.keys})


def _retries(job: Job) -> dict[str, int]:
    """The failures that have been asked again, or are to be. Without this, DVC's run cache would bring them back."""
    with suppress(OpbError):  # a remote that fails matters only to a purchase, and predict stops before that
        find_unanswered(job)  # takes in the retries of kept and shared runs
    store = Store()
    failed = store.ever_failed() & {key for keys in job.keys.values() for key in keys.values()}
    entries = (store.get(key) for key in sorted(failed))
    return {entry.key: entry.retries for entry in entries if entry.retries or entry.needs_asking(job.retry_failed)}
