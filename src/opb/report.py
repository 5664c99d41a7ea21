"""Stage 5: run the scorers that stand beside the ranking, write the HTML report, keep the run and print its result.

DVC always runs this stage, since one restored from the run cache prints nothing. It is quick when nothing changed.
"""

import shutil
from pathlib import Path

from opb.errors import OpbError
from opb.grading import beside, version
from opb.grading.result import describe
from opb.pipeline import stage
from opb.pipeline.job import Job
from opb.pipeline.keeping import keep
from opb.runs.folder import REPORT_STAMP, UNIT_TESTS, Run
from opb.scorers import folder_name
from opb.util.files import replacing_folder
from opb.util.hashing import digest


def report(job: Job) -> None:
    settings = job.run.settings()
    if settings is None or job.run.summary() is None:
        raise OpbError(f"{job.run.path} is not graded yet: run `python -m opb.grade` first")
    grade_others(job)
    write_report(job.run)
    kept = job.kept_as or job.kept_in / settings.name
    keep(job.run, kept)
    print(describe(Run(kept.relative_to(Path.cwd()) if kept.is_relative_to(Path.cwd()) else kept)))


def grade_others(job: Job) -> None:
    """Bring the config's other scorers up to date. DVC cannot track their folders, whose names it does not know."""
    scorers = {folder_name(scorer): scorer for scorer in job.config.scorers if scorer != UNIT_TESTS}
    for folder in job.run.grades():
        if folder.name not in (*scorers, UNIT_TESTS, "report"):
            shutil.rmtree(folder)  # an earlier run's
    for name, scorer in scorers.items():
        options = job.config.scorer_options.get(name, {})
        if (job.run.summary(name) or {}).get("inputs") != beside.inputs_digest(job.run, job.dataset, scorer, options):
            beside.grade_beside(job.run, job.dataset, scorer, options, executor=job.config.processes)


def write_report(run: Run) -> None:
    inputs = digest(run.settings(), run.summaries(), version.source_digest([version.PACKAGE / "site"]))
    stamp = run.path / "report" / REPORT_STAMP
    if not stamp.exists() or stamp.read_text() != inputs:
        from opb.site import write_site

        with replacing_folder(stamp.parent) as folder:
            write_site([run], folder)
            (folder / stamp.name).write_text(inputs)


def _alone(job: Job) -> None:
    """Without DVC, nothing else sees to it that the grades are today's."""
    summary = job.run.summary()
    if summary and summary["benchmark_version"] != version.benchmark_version(job.dataset, job.rows):
        raise OpbError(
            f"the tests or the scorer have changed since {job.run.path} was graded: run `python -m opb.grade`"
        )
    report(job)


if __name__ == "__main__":
    stage.main(report, alone=_alone, of_run=True)
