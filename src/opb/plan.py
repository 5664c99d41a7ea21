"""Stage 2: check the pages and their gold, and say how many are answered and what the rest would cost."""

from opb.pipeline import stage, steps
from opb.pipeline.fingerprints import write_plan
from opb.pipeline.job import Job


def plan(job: Job) -> None:
    steps.plan(job)
    write_plan(job)


if __name__ == "__main__":
    stage.main(plan)
