"""What the two kinds of folder share: one system's outputs on some pages, and a folder of grades for each scorer."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.dataset.sources import Location, locate
from opb.errors import OpbError
from opb.runs.outputs import Source
from opb.runs.summary import UNIT_TESTS, Summary, upgraded
from opb.util.files import remove_files

RUN_FORMAT = 1
METRICS, PLOT = "metrics.json", "families.json"  # for `dvc exp show` and `dvc plots`
REPORT = "report"
REPORT_STAMP = "inputs.txt"  # in report/: the hash of what it shows
# The names of the files that opb writes in a scorer's folder, and in a report's.
GRADE_FILES = re.compile(r"summary\.json|scores\.jsonl|verdicts\.parquet|inputs\.json|details/[^/]+\.jsonl")
REPORT_ASSETS = re.compile(r".*\.(js|css|webp|woff2)|.*LICENSE\.txt")
REPORT_FILES = re.compile(rf"index\.html|inputs\.txt|leaderboard\.(json|md|csv)|opb-report/({REPORT_ASSETS.pattern})")


class Origin(msgspec.Struct):
    """A dataset, as `open_dataset` opens it again. A relative `source` starts at the workspace."""

    name: str
    source: str
    manifest: str | None
    revision: str | None


class OutputFolder(ABC):
    """A `Run` or a `PredictionFolder`. Its outputs are taken as they are when it first looks at them."""

    path: Path
    name: str
    system: str
    about: dict[str, Any]
    gives: frozenset[str] | None  # the outputs that the system can give, if that is known
    how_to_finish: str

    @abstractmethod
    def rows(self, dataset: Dataset) -> list[Row]:
        """The dataset's rows that it set out to answer."""

    @abstractmethod
    def sources(self, dataset: Dataset | None, rows: Sequence[Row]) -> list[Source]:
        """Where each row's output lies. Without the dataset, it cannot be seen that a page has been replaced."""

    @abstractmethod
    def content_hash(self, dataset: Dataset) -> str:
        """Changes whenever `sources` would, and is much quicker."""

    @abstractmethod
    def stated_origin(self) -> Origin | None:
        """The dataset that it says it answers."""

    def locate_dataset(self, manifest: str | None = None) -> Location:
        origin = self.stated_origin()
        if origin is None:
            raise OpbError(f"{self.path} does not say which dataset it answers: add --dataset")
        in_workspace = self.path.resolve().parent.parent / origin.source  # wherever the workspace has moved
        return locate(str(in_workspace) if in_workspace.exists() else origin.source, manifest or origin.manifest)

    def dataset(self, source: str | None = None, manifest: str | None = None) -> Dataset:
        """The dataset given, else its own."""
        return (locate(source, manifest) if source else self.locate_dataset(manifest)).open()

    def origin(self, dataset: Dataset) -> Origin:
        """How a summary names the dataset."""
        return Origin(dataset.name, dataset.source, dataset.manifest, dataset.revision)

    def summaries(self) -> dict[str, Summary]:
        """As they were last written. `ensure_graded` gives current ones."""
        return read_summaries(self.path)

    def summary(self, scorer: str = UNIT_TESTS) -> Summary | None:
        return read_summary(self.path / scorer)


def read_summary(folder: Path) -> Summary | None:
    """None unless opb wrote it."""
    try:
        stored = msgspec.json.decode((folder / "summary.json").read_bytes(), type=dict)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, msgspec.DecodeError):
        return None
    refuse_later_format(stored, folder / "summary.json")
    return upgraded(stored) if stored.keys() >= {"format", "scorer"} else None


def read_summaries(run: Path) -> dict[str, Summary]:
    """By the name of their folders, `unit_tests` first."""
    names = sorted({file.parent.name for file in run.glob("[!.]*/summary.json")} - {UNIT_TESTS})
    return {name: summary for name in [UNIT_TESTS, *names] if (summary := read_summary(run / name))}


def graded_folders(run: Path) -> list[Path]:
    """The folders made from the outputs: each scorer's, and the report."""
    return [*(run / name for name in read_summaries(run)), *(f.parent for f in run.glob(f"{REPORT}/{REPORT_STAMP}"))]


def remove_grades(run: Path, but: Collection[str] = ()) -> None:
    """Remove what opb wrote in the graded folders."""
    for folder in graded_folders(run):
        if folder.name not in but:
            remove_files(folder, files_of(folder.name).fullmatch)


def clear_grades(run: Path) -> None:
    remove_grades(run)
    for file in filter(is_metrics, (run / METRICS, run / PLOT)):
        file.unlink()


def files_of(graded_folder: str) -> re.Pattern[str]:
    return REPORT_FILES if graded_folder == REPORT else GRADE_FILES


def is_metrics(file: Path) -> bool:
    """Whether opb wrote this metrics.json or families.json."""
    return file.is_file() and bool(re.match(rb'\{\n "headline": |\[\n \{\n  "family": |\[\]\n', file.read_bytes()))


def refuse_later_format(stored: dict[str, Any], file: Path) -> None:
    if isinstance(stored.get("format"), int) and stored["format"] > RUN_FORMAT:
        raise OpbError(f"{file}: written by a later opb (format {stored['format']}): upgrade opb")
