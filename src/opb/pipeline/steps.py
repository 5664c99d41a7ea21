"""The steps of a run. Each DVC stage takes one, and `opb run` takes them all."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from opb.dataset.check import problems
from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.grading.result import print_result
from opb.pipeline.job import Job
from opb.pipeline.keeping import keep, working_on
from opb.pipeline.predictions import write_predictions
from opb.pipeline.unanswered import find_unanswered
from opb.runs.folder import read_summaries
from opb.runs.run import Run, load_run
from opb.runs.summary import Summary
from opb.scorers.catalog import default_scorers
from opb.scorers.contract import Scorer
from opb.site.run_report import ensure_report

MOST_PROBLEMS = 10


def run_all(job: Job, *, yes: bool = False) -> None:
    with working_on(job.folder):
        fetch_plan_predict(job, yes=yes)
        report(job)


def fetch_plan_predict(job: Job, *, yes: bool = False) -> None:
    job.dataset.download(job.rows)
    plan(job)
    write_predictions(job, yes=yes)


def plan(job: Job) -> None:
    """Refuse whatever would fail later, before anything is bought."""
    job.scorers()
    missing = find_unanswered(job)
    found = problems(job.dataset, job.rows, missing.pages)
    if len(found) > MOST_PROBLEMS:
        found[MOST_PROBLEMS:] = [f"and {len(found) - MOST_PROBLEMS} more, which `opb check` lists"]
    if found:
        raise OpbError("\n".join(found))
    print(missing.describe(job), flush=True)


def grade(job: Job, *, every_scorer: bool = True) -> dict[str, Summary]:
    """Without `every_scorer`, only those whose results DVC tracks."""
    tracked = {scorer.name for scorer in default_scorers(job.dataset)}
    return _grade(job, finished_run(job.folder), [s for s in job.scorers() if every_scorer or s.name in tracked])


def report(job: Job) -> None:
    run = finished_run(job.folder)
    summaries = _grade(job, run, job.scorers())
    ensure_report(run, job.dataset, summaries)
    kept = job.kept_as or job.kept_in / run.name
    keep(run.path, kept)
    print_result(kept.relative_to(Path.cwd()) if kept.is_relative_to(Path.cwd()) else kept, summaries)


def finished_run(folder: Path) -> Run:
    if (run := load_run(folder)) is None:
        raise OpbError(f"{folder} has no answers yet: run `python -m opb.predict` first")
    return run


def _grade(job: Job, run: Run, scorers: Sequence[Scorer]) -> dict[str, Summary]:
    for name in read_summaries(run.path).keys() - {scorer.name for scorer in job.scorers()}:
        shutil.rmtree(run.path / name)  # an earlier run's
    # DVC deletes the grades before its stage runs, but the kept run still has those of the unchanged pages.
    return ensure_graded(run, job.dataset, scorers, partial=False, workers=job.workers, copy=job.kept_in / run.name)
