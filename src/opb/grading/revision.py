"""After a few pages have changed: the new verdicts and totals from the old ones, without reading every page's lines."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from opb.dataset.manifest import Row
from opb.grading import grades
from opb.grading.grades import GradedPage, Inputs
from opb.grading.parquet import Writer, as_table
from opb.scorers.lines import Line, revised

MOST_CHANGED = 0.2  # of the pages. Past that, adding all up again is as quick


def revise(
    folder: Path,
    known: Inputs,
    rows: Sequence[Row],
    pages: Mapping[str, GradedPage],
    draft: Path,
    ranked: Collection[str],
) -> dict[str, Any] | None:
    """Write the verdicts to `draft` and return the totals, unless `folder` cannot save any work."""
    changed = [row for row in rows if known.pages.get(row.page_id) != pages[row.page_id]]
    if known.totals is None or len(changed) > MOST_CHANGED * len(rows) or (old := _verdicts(folder, known)) is None:
        return None
    starts = dict(
        zip(known.pages, accumulate((page.lines or 0 for page in known.pages.values()), initial=0), strict=False)
    )

    def old_lines(page_ids: Collection[str]) -> list[Line]:
        return [line for each in page_ids for line in old.slice(starts[each], known.pages[each].lines or 0).to_pylist()]

    # Totals count documents, so a document's lines are taken out and put in as a whole.
    gone = old_lines([page_id for page_id, page in known.pages.items() if pages.get(page_id) != page])
    documents = {line["document"] for line in gone} | {row.document for row in changed}
    new = {row.page_id for row in changed}
    siblings = [row.page_id for row in rows if row.document in documents and row.page_id not in new]
    if len(siblings) > MOST_CHANGED * len(rows):
        return None
    kept, come = old_lines(siblings), []
    with Writer(draft / grades.VERDICTS) as writer:
        start = stop = 0  # of the old lines that are next to be written
        for page_id, page in pages.items():
            if not page.lines:
                continue
            if page_id not in new and starts[page_id] == stop:
                stop += page.lines
                continue
            writer.add(old[start:stop])
            if page_id in new:
                writer.add(table := as_table(grades.read_details(draft, page_id)))
                come += table.to_pylist()
                start = stop
            else:
                start, stop = starts[page_id], starts[page_id] + page.lines
        writer.add(old[start:stop])
    return revised(known.totals, gone + kept, come + kept, ranked)


def _verdicts(folder: Path, known: Inputs) -> pyarrow.Table | None:
    """Only the very file that the totals were made from: another process may have graded since."""
    with suppress(OSError):
        content = (folder / grades.VERDICTS).read_bytes()
        if hashlib.sha256(content).hexdigest() == known.verdicts:
            return pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content)).read(use_threads=False)
    return None
