"""Stage 2: check the pages and their gold, and say how many are answered and what the rest would cost."""

from opb.dataset.check import problems
from opb.errors import OpbError
from opb.fetch import INDEX
from opb.grading.beside import load_scorer
from opb.pipeline import stage
from opb.pipeline.job import Job
from opb.pipeline.unanswered import outstanding
from opb.runs.folder import UNIT_TESTS
from opb.util.files import write_json

MOST_PROBLEMS = 10


def plan(job: Job) -> None:
    for scorer in set(job.config.scorers) - {UNIT_TESTS}:
        load_scorer(scorer)
    missing = outstanding(job)
    found = problems(job.dataset, job.rows, missing.pages)
    if len(found) > MOST_PROBLEMS:
        found[MOST_PROBLEMS:] = [f"and {len(found) - MOST_PROBLEMS} more, which `opb check` lists"]
    if found:
        raise OpbError("\n".join(found))
    print(missing.describe(job), flush=True)


def write_plan(job: Job) -> None:
    """The plan holds nothing of the store, so it is the same on every machine."""
    plan(job)
    write_json(INDEX / "plan.json", {"run": job.name, "keys": job.keys})


if __name__ == "__main__":
    stage.main(write_plan)
