"""The transcript scorer: how near each page's text is to the whole of its answer key."""

from collections.abc import Sequence

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.runs.folder import OutputFolder
from opb.scorers.contract import Case, PageScore, Scorer


class Transcript(Scorer):
    name = "transcript"
    code = ("document",)

    def reads(self, run: OutputFolder, dataset: Dataset, rows: Sequence[Row]) -> dict[str, str]:
        return dataset.transcript_hashes(rows)

    def score_pages(self, cases: Sequence[Case]) -> list[PageScore | None]:
        from opb.scorers.transcript.compare import score_page

        return [None if fields is None else PageScore(fields) for fields in map(score_page, cases)]
