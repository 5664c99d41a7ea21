"""Stage 3: ask the system for the answers that the store lacks, and write runs/current from the store."""

from opb.pipeline import stage, steps
from opb.pipeline.fingerprints import check_fingerprints
from opb.pipeline.job import Job
from opb.pipeline.keeping import mark_adopted, settings_md5
from opb.pipeline.predictions import write_predictions


def predict(job: Job) -> None:
    check_fingerprints(job, "pages", "system")
    write_predictions(job, still_wanted=stage.watch_dvc())
    mark_adopted(settings_md5(job.folder))


def _standalone(job: Job) -> None:
    steps.fetch_plan_predict(job)
    print(f"The answers are in {job.folder}. To grade them: python -m opb.grade && python -m opb.report")


if __name__ == "__main__":
    stage.main(predict, standalone=_standalone)
