"""Stage 5: keep the run, run the extra scorers on it, write its HTML report and print its result.

DVC always runs this stage, since one restored from the run cache prints nothing. It is quick when nothing changed.
"""

from opb.pipeline import stage, steps
from opb.pipeline.current import DVC_GRADES
from opb.pipeline.fingerprints import check_run
from opb.pipeline.job import Job
from opb.runs.folder import remove_grades


def report(job: Job) -> None:
    check_run(job, steps.finished_run(job.folder))
    steps.report(job, copy_back=False)
    remove_grades(job.folder, but=DVC_GRADES)


def _standalone(job: Job) -> None:
    steps.report(job)


if __name__ == "__main__":
    stage.main(report, standalone=_standalone, continues_run=True)
