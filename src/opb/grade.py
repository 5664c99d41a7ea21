"""Stage 4: grade runs/current."""

from opb.grading.result import print_result
from opb.pipeline import stage, steps
from opb.pipeline.fingerprints import check_fingerprints, check_run
from opb.pipeline.job import Job


def grade(job: Job) -> None:
    check_fingerprints(job, "gold")
    check_run(job, steps.finished_run(job.folder))
    steps.grade(job, every_scorer=False)


def _standalone(job: Job) -> None:
    print_result(job.folder, steps.grade(job))


if __name__ == "__main__":
    stage.main(grade, standalone=_standalone, continues_run=True)
