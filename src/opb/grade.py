"""Stage 4: grade runs/current."""

from opb.grading.ensure import grade as grade_run
from opb.grading.result import describe
from opb.pipeline import stage
from opb.pipeline.job import Job
from opb.report import grade_others


def grade(job: Job) -> None:
    grade_run(job.run, job.dataset, executor=job.config.processes)


def _alone(job: Job) -> None:
    grade(job)
    grade_others(job)
    print(describe(job.run))


if __name__ == "__main__":
    stage.main(grade, alone=_alone, of_run=True)
