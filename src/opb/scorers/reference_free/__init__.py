"""An estimate of quality that needs only the page and the output. docs/reference-free.md defines its signals."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.runs.folder import OutputFolder
from opb.runs.summary import Summary
from opb.scorers.contract import Case, PageScore, Scorer
from opb.scorers.reference_free.peers import Peers, peers_of
from opb.util.imports import needing_extra
from opb.util.terminal import percent

if TYPE_CHECKING:
    from PIL import Image


class ReferenceFree(Scorer):
    name = "reference_free"
    code = ("document", "unit_tests", "ocr", "dataset/makers.py", "pages.py", "systems/local/tesseract.py")
    needs_page_files = True
    pages_at_once = 1
    _peers: Peers

    def reads(self, run: OutputFolder, dataset: Dataset, rows: Sequence[Row]) -> dict[str, str]:
        """The page, and other systems' outputs for it."""
        self._peers = peers_of(run, dataset, rows)
        return {
            page_id: " ".join([sha256, *(peer.content for peer in self._peers[page_id])])
            for page_id, sha256 in dataset.page_hashes(rows).items()
        }

    def score_pages(self, cases: Sequence[Case]) -> list[PageScore | None]:
        with needing_extra("reference-free"):
            from opb.scorers.reference_free.signals import score

        found = (score(case, self._peers[case.row.page_id]) for case in cases)
        return [None if parts is None else PageScore(parts, asked="the page") for parts in found]

    def describe(self, summary: Summary) -> list[tuple[str, str]]:
        return [(self.name, f"{percent(summary['score']):>5}  {summary['pages']} pages, an estimate")]


def pictures(page_file: Path, blocks: Any, html: str | None = None) -> "dict[str, Image.Image]":
    """The `original`, the `render` of the blocks and their `difference`. Tables take their grids from `html`."""
    with needing_extra("reference-free"):
        from opb.scorers.reference_free.output import Output
        from opb.scorers.reference_free.render import Comparison

    return Comparison(page_file, Output({"blocks": blocks, "html": html})).pictures()
