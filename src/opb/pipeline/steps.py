"""The steps of a run. Each DVC stage takes one, and `opb run` takes them all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opb.dataset.check import problems
from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.grading.result import print_result
from opb.pipeline import current
from opb.pipeline.job import Job
from opb.pipeline.keeping import keep
from opb.pipeline.predictions import write_predictions
from opb.pipeline.unanswered import find_unanswered
from opb.runs.contents import check_free, copy_grades
from opb.runs.opening import CURRENT
from opb.runs.run import Run, load_run
from opb.runs.summary import Summary
from opb.scorers.catalog import default_scorers
from opb.site.run_report import ensure_report

MOST_PROBLEMS = 10


def run_all(job: Job, *, yes: bool = False, quiet: bool = False, as_current: bool = True) -> Path:
    """Returns the kept run. `quiet` leaves out the printed plan and result, and the HTML report."""
    with making(job, as_current=as_current):
        fetch_plan_predict(job, yes=yes, quiet=quiet)
        return report(job, quiet=quiet)


@contextmanager
def making(job: Job, *, as_current: bool = True) -> Iterator[None]:
    """Hold the job's folder. Where DVC may write that at any time, work in another and hand the result over."""
    usual = job.folder
    if as_current:
        check_free(usual, {row.page_id for row in job.rows})
    if as_current and not current.is_dvcs(usual):
        with current.working_on(usual):
            yield
        return
    job.folder = usual.with_name(f".{job.name}.making")
    with current.working_on(job.folder):
        shutil.rmtree(job.folder, ignore_errors=True)  # what a killed run left
        try:
            yield
        finally:
            if as_current:
                current.offer(job.folder, usual)
            shutil.rmtree(job.folder, ignore_errors=True)
            job.folder = usual


def fetch_plan_predict(job: Job, *, yes: bool = False, quiet: bool = False) -> None:
    job.dataset.download(job.rows)
    plan(job, quiet=quiet)
    write_predictions(job, yes=yes)


def plan(job: Job, *, quiet: bool = False) -> None:
    """Refuse whatever would fail later, before anything is bought."""
    job.scorers()
    missing = find_unanswered(job)
    found = problems(job.dataset, job.rows, missing.pages)
    if len(found) > MOST_PROBLEMS:
        found[MOST_PROBLEMS:] = [f"and {len(found) - MOST_PROBLEMS} more, which `opb check` lists"]
    if found:
        raise OpbError("\n".join(found))
    if not quiet:
        print(missing.describe(job), flush=True)


def grade(job: Job, *, every_scorer: bool = True) -> dict[str, Summary]:
    """Grade the job's folder: by the config's scorers, or else only by those that DVC's metrics come from."""
    run = finished_run(job.folder)
    tracked = {scorer.name for scorer in default_scorers(job.dataset)}
    scorers = [scorer for scorer in job.scorers() if every_scorer or scorer.name in tracked]
    # DVC deletes the grades before its stage runs, but the kept run still has those of the unchanged pages.
    return ensure_graded(run, job.dataset, scorers, partial=False, workers=job.workers, copy=job.kept_in / run.name)


def report(job: Job, *, quiet: bool = False, copy_back: bool = True) -> Path:
    """Keep the run, bring its grades and its report up to date, and print its result. Returns the kept run."""
    made = finished_run(job.folder)
    kept = job.kept_as or job.kept_in / made.name
    with current.locked(kept):
        keep(made, kept)
        run = finished_run(kept)
        summaries = ensure_graded(run, job.dataset, job.scorers(), partial=False, workers=job.workers, copy=made.path)
        if not quiet:
            ensure_report(run, job.dataset, summaries)
        if copy_back:
            in_view = made.path.name == CURRENT and not current.is_dvcs(made.path)
            copy_grades(kept, made.path, None if in_view else current.DVC_GRADES)
    if not quiet:
        print_result(kept.relative_to(Path.cwd()) if kept.is_relative_to(Path.cwd()) else kept, summaries)
    return kept


def finished_run(folder: Path) -> Run:
    if (run := load_run(folder)) is None:
        raise OpbError(f"{folder} has no answers yet: run `python -m opb.predict` first")
    if run.settings.answers is None:
        raise OpbError(f"{folder} is unfinished: {run.how_to_finish}")
    return run
