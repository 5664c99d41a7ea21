"""A finished run whose dataset has since gained or replaced pages."""

from pathlib import Path

import msgspec

from opb.config.files import read_yaml
from opb.config.schema import Rows
from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.runs.rows import choose
from opb.runs.run import Run
from opb.util import validate
from opb.util.hashing import digest


class Change(msgspec.Struct):
    """Counts of pages."""

    new: int
    replaced: int

    def __str__(self) -> str:
        counts = msgspec.structs.asdict(self).items()
        return ", ".join(f"{count:,} {kind} page{'s' * (count > 1)}" for kind, count in counts if count)


def rows_setting(run: Run) -> Rows:
    file = run.path / "config.yaml"
    stored = (read_yaml(file).get("rows") if file.exists() else None) or {}
    return validate.convert({"only": None, "sample": None, "limit": None} | stored, Rows, f"{file}: rows.")


def rows_today(run: Run, dataset: Dataset) -> list[Row]:
    """Those that the run would take if it were made now."""
    try:
        return choose(dataset.rows, rows_setting(run))
    except OpbError:  # a page that it named has gone
        return run.rows(dataset)


def what_changed(run: Run, dataset: Dataset) -> Change | None:
    """None if it answers today's pages, or was never finished."""
    if run.settings.answers is None:
        return None
    had, today = run.settings.pages, dataset.page_hashes(rows_today(run, dataset))
    replaced = sum(had.get(page_id, page_hash) != page_hash for page_id, page_hash in today.items())
    new = len(today.keys() - had.keys())
    return Change(new, replaced) if new or replaced else None


def lineage(run: Run) -> str:
    """The same for one system's runs on every version of one dataset."""
    settings, origin = run.settings, run.settings.dataset
    source = origin.source.partition("@")[0] if origin.revision else Path(origin.source).as_posix()
    return digest(settings.system, settings.identities, source, origin.manifest, rows_setting(run))[:12]
