"""Stage 1: get the chosen pages and their gold, and write the fingerprints that tell DVC which stages must run."""

from opb.pipeline import stage
from opb.pipeline.fingerprints import write_fingerprints
from opb.pipeline.job import Job
from opb.pipeline.tracked_dataset import check_tracked_dataset


def fetch(job: Job) -> None:
    job.dataset.download(job.rows)
    write_fingerprints(job)


if __name__ == "__main__":
    stage.main(fetch, prepare=check_tracked_dataset)
