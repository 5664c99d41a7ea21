"""Other systems' outputs for the same pages: those of the folders next to the one that is judged."""

from collections.abc import Sequence
from contextlib import suppress

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.runs.folder import OutputFolder
from opb.runs.opening import folders_in, open_folder
from opb.runs.outputs import Source

Peers = dict[str, list[Source]]  # by page id


def peers_of(run: OutputFolder, dataset: Dataset, rows: Sequence[Row]) -> Peers:
    """One output of each other system. A folder that cannot be read is passed over."""
    found: dict[str, dict[str, Source]] = {row.page_id: {} for row in rows}
    for path in folders_in(run.path.absolute().parent):
        with suppress(OpbError, OSError):
            other = open_folder(path)
            if other.system != run.system and not path.samefile(run.path):
                for source in other.sources(dataset, [row for row in other.rows(dataset) if row.page_id in found]):
                    if source.files:
                        found[source.row.page_id].setdefault(other.system, source)
    return {page_id: list(sources.values()) for page_id, sources in found.items()}
