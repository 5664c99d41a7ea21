"""`<run>/report/`: the report of one run, written again only when what it shows has changed."""

from collections.abc import Mapping

from opb.dataset.dataset import Dataset
from opb.runs.folder import REPORT, REPORT_FILES, REPORT_STAMP, OutputFolder
from opb.runs.summary import Summary
from opb.util.code import PACKAGE
from opb.util.files import replacing_folder
from opb.util.hashing import digest, file_hashes


def ensure_report(run: OutputFolder, dataset: Dataset, summaries: Mapping[str, Summary]) -> None:
    code = file_hashes([*sorted(PACKAGE.glob("site/*.py")), *sorted(PACKAGE.glob("site/assets/*.*"))])
    inputs, stamp = digest(summaries, code), run.path / REPORT / REPORT_STAMP
    if stamp.exists() and stamp.read_text() == inputs:
        return
    from opb.analysis.field import Cohort  # these load numpy, which an unchanged run has no need of
    from opb.analysis.graded import GradedRun
    from opb.analysis.leaderboard import rank
    from opb.site.report import PICTURE_SECONDS, write_report

    cohort = Cohort([GradedRun(run, dataset, dict(summaries))])
    with replacing_folder(stamp.parent, REPORT_FILES.fullmatch if stamp.exists() else lambda name: False) as folder:
        write_report(cohort, rank(cohort), folder, PICTURE_SECONDS)
        (folder / stamp.name).write_text(inputs)
