"""Runs with current grades, for everything that reads results."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from opb.dataset.dataset import Dataset
from opb.dataset.sources import locate
from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.runs.folder import OutputFolder
from opb.runs.run import Run
from opb.runs.summary import Summary, ranking
from opb.util.parallel import Workers, cores, map_chunks

PAGES_WORTH_SHARING = 5_000  # of all runs together


class GradedRun(msgspec.Struct, eq=False):
    folder: OutputFolder
    dataset: Dataset | None  # None if it is not at hand; the grades are then as they were stored
    summaries: dict[str, Summary]

    @property
    def summary(self) -> Summary:
        """That of the scorer which ranks the dataset."""
        summary = ranking(self.summaries)
        assert summary is not None
        return summary

    @property
    def grades(self) -> Path:
        """That scorer's folder."""
        return self.folder.path / self.summary["scorer"]

    @property
    def extra_scorers(self) -> dict[str, Summary]:
        """The other scorers that have a score."""
        return {name: each for name, each in self.summaries.items() if not each["ranks"] and each["pages"]}


class Datasets:
    """Finds each run's dataset, and opens it once however many runs share it.

    `source` is the dataset of folders of predictions, and of runs whose own has moved.
    """

    def __init__(self, source: str | None = None, manifest: str | None = None) -> None:
        self._given = locate(source, manifest) if source else None
        self._opened: dict[tuple[str, str | None], Dataset] = {}

    def of(self, folder: OutputFolder) -> Dataset:
        try:
            location = self._given if self._given and not isinstance(folder, Run) else folder.locate_dataset()
        except OpbError:
            if self._given is None:
                raise
            location = self._given
        if location.key not in self._opened:
            self._opened[location.key] = location.open()
        return self._opened[location.key]


def bring_up_to_date(folder: OutputFolder, datasets: Datasets, workers: Workers | None = None) -> GradedRun:
    """Grade whatever has changed. A run whose dataset is not at hand is taken as it was graded."""
    try:
        dataset = datasets.of(folder)
        dataset.version_hashes(folder.rows(dataset))  # a dataset that DVC has not pulled may have only its manifest
    except OpbError as error:
        summaries = folder.summaries()
        if not ranking(summaries):
            raise OpbError(f"{folder.path} is not graded (`opb grade` does that): {error}") from error
        print(f"{folder.path} is taken as it was graded, which may be out of date: {error}", file=sys.stderr)
        return GradedRun(folder, None, summaries)
    return GradedRun(folder, dataset, ensure_graded(folder, dataset, workers=workers))


def bring_all_up_to_date(folders: Sequence[OutputFolder], datasets: Datasets) -> list[GradedRun | OpbError]:
    """Many large runs are shared among processes. Otherwise they go in turn, and each shares its own pages."""
    pages = 0
    for folder in folders:
        with suppress(OpbError):
            pages += len(folder.rows(datasets.of(folder)))
    is_shared = len(folders) >= 2 * cores() and pages >= PAGES_WORTH_SHARING
    work = partial(_summaries_of, folders, datasets, Workers(1) if is_shared else None)
    workers, doing = (Workers(), "grading") if is_shared else (Workers(1), None)
    found = map_chunks(work, range(len(folders)), workers, size=1, worth_sharing=0, doing=doing, unit="runs")
    return [
        each if isinstance(each, OpbError) else GradedRun(folder, datasets.of(folder) if each[0] else None, each[1])
        for folder, each in zip(folders, found, strict=True)
    ]


def _summaries_of(
    folders: Sequence[OutputFolder], datasets: Datasets, workers: Workers | None, chosen: Sequence[int]
) -> tuple[bool, dict[str, Summary]] | OpbError:
    """Whether the one chosen has its dataset at hand, and its summaries: what a process sends back."""
    try:
        run = bring_up_to_date(folders[chosen[0]], datasets, workers)
    except OpbError as error:
        return error
    return run.dataset is not None, run.summaries
