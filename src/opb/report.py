"""Stage 5: run the extra scorers, write the HTML report, keep the run and print its result.

DVC always runs this stage, since one restored from the run cache prints nothing. It is quick when nothing changed.
"""

from opb.pipeline import stage, steps
from opb.pipeline.job import Job


def report(job: Job) -> None:
    steps.report(job)


if __name__ == "__main__":
    stage.main(report, continues_run=True)
