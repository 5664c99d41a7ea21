"""Stage 1: get the chosen pages and their gold, and write the fingerprints that tell DVC which stages must run."""

import inspect
from contextlib import suppress
from pathlib import Path

from opb.errors import OpbError
from opb.grading import version
from opb.inference.store import Store
from opb.pipeline import stage
from opb.pipeline.job import Job
from opb.pipeline.unanswered import outstanding
from opb.util.files import write_json
from opb.util.hashing import digest

INDEX = Path("data/index")


def fetch(job: Job) -> None:
    """Code is fingerprinted as it was imported, since an experiment's copy of src/ is not the code that runs."""
    job.dataset.download(job.rows)
    adapter = Path(inspect.getfile(type(job.system)))
    readers = [version.PACKAGE / name for name in ("systems", "document", "inference/replies.py")]
    index = {
        "pages": {
            "dataset": job.origin,
            "pages": [[job.page_hashes[row.page_id], row.page_id, row.outputs] for row in job.rows],
        },
        "system": {"identities": job.identities, "code": version.source_digest([adapter, *readers])},
        "retries": _retries(job),
        "gold": digest(job.dataset.gold_digest(job.rows), [(row.suite, row.document, row.group) for row in job.rows]),
        "scorer": [version.scorer_version(), version.source_digest([version.PACKAGE / "runs"])],
    }
    for name, value in index.items():
        write_json(INDEX / f"{name}.json", value)


def _retries(job: Job) -> dict[str, int]:
    """The failures that have been asked again, or are to be. Without this, DVC's run cache would bring them back."""
    with suppress(OpbError):  # a remote that fails matters only to a purchase, and predict stops before that
        outstanding(job)  # takes in the retries of kept and shared runs
    store = Store()
    failed = store.ever_failed() & {key for keys in job.keys.values() for key in keys.values()}
    entries = (store.get(key) for key in sorted(failed))
    return {entry.key: entry.retries for entry in entries if entry.retries or entry.needs_asking(job.retry_failed)}


if __name__ == "__main__":
    stage.main(fetch)
