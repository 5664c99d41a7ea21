"""Stage 3: ask the system for the answers that the store lacks, and write runs/current from the store."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from opb.errors import OpbError
from opb.pipeline import stage
from opb.pipeline.job import Job
from opb.pipeline.predictions import answer
from opb.plan import plan


def predict(job: Job) -> None:
    answer(job, still_wanted=_watch_dvc())


def from_the_start(job: Job, *, yes: bool = False) -> None:
    """Fetch, plan and predict."""
    job.dataset.download(job.rows)
    plan(job)
    answer(job, yes=yes)


def _alone(job: Job) -> None:
    from_the_start(job)
    print(f"The answers are in {job.run.path}. To grade them: python -m opb.grade && python -m opb.report")


def _watch_dvc() -> Callable[[], None]:
    """A check that fails once DVC is gone. Killing DVC, or a queued experiment, leaves its stage running."""
    import psutil

    folder = Path.cwd()
    launchers = []
    with suppress(psutil.Error):
        parents = psutil.Process().parents()
        launchers = next((parents[: n + 1] for n, parent in enumerate(parents) if "dvc" in str(parent.cmdline())), [])

    def check() -> None:
        with suppress(psutil.NoSuchProcess):
            if folder.exists() and all(parent.status() != psutil.STATUS_ZOMBIE for parent in launchers):
                return
        raise OpbError("DVC was stopped, so nothing more is asked")

    return check


if __name__ == "__main__":
    stage.main(predict, alone=_alone)
