"""Stage 4: grade runs/current."""

from opb.grading.result import print_result
from opb.pipeline import stage, steps
from opb.pipeline.job import Job


def grade(job: Job) -> None:
    steps.grade(job, every_scorer=False)


def _standalone(job: Job) -> None:
    print_result(job.folder, steps.grade(job))


if __name__ == "__main__":
    stage.main(grade, standalone=_standalone, continues_run=True)
