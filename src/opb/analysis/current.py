"""Grades that are current: a run is graded again if its tests, the scorer or its predictions have changed."""

import os
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from opb.dataset.dataset import Dataset
from opb.dataset.sources import open_dataset
from opb.errors import OpbError
from opb.grading.version import benchmark_version, scorer_version
from opb.runs.folder import UNIT_TESTS, Run
from opb.util.hashing import digest, save_to_cache
from opb.util.paths import cache_dir


class Grader:
    """Opens each dataset once, however many runs share it.

    `source` is the dataset of bare predictions, and of runs whose own has moved. With `regrade` off, runs are taken
    as they were graded.
    """

    def __init__(self, source: str | None = None, manifest: str | None = None, *, regrade: bool = True) -> None:
        self.datasets: dict[Run, Dataset] = {}  # of the runs whose dataset is at hand
        self._opened: dict[str, Dataset] = {}
        self._versions: dict[tuple[Dataset, frozenset[str]], str] = {}
        self._regrade = regrade
        self._given = open_dataset(source, manifest) if source else None

    def graded(self, run: Run) -> dict[str, Any]:
        """The run's summary: a current one if its dataset is at hand, else the one that it has."""
        if not run.path.is_dir():
            raise OpbError(f"{run.path}: no such folder")
        summary = run.summary() or {}
        summary = summary if "format" in summary else {}  # another tool's grades are none
        try:
            dataset = self._dataset(run, summary)
            pages = [row.page_id for row in run.rows(dataset)]
            version = self._version(dataset, pages) if self._regrade else summary.get("benchmark_version")
        except OpbError as error:
            if not summary:
                raise OpbError(f"{run.path} is not graded (`opb grade` does that): {error}") from error
            print(f"{run.path} is taken as it was graded, which may be out of date: {error}", file=sys.stderr)
            return summary
        self.datasets[run] = dataset
        if summary and version == summary["benchmark_version"] and not (self._regrade and _edited(run)):
            return summary
        from opb.grading.ensure import grade

        print(f"Grading {run.path}{', whose grades are out of date' if summary else ''}", file=sys.stderr)
        return grade(run, dataset, partial=not summary.get("complete", True))

    def agree(self, runs: Sequence[Run], pages: Collection[str]) -> bool:
        """Whether graded runs are known to have had the same tests and scorer on these pages."""
        known = all(run in self.datasets for run in runs)
        return known and len({self._version(self.datasets[run], pages) for run in runs}) == 1

    def _dataset(self, run: Run, summary: dict[str, Any]) -> Dataset:
        settings = run.settings()
        if self._given and not settings:
            return self._given
        if not settings and not summary:
            return run.dataset()
        origin = digest(settings.dataset if settings else summary["dataset"], str(run.path.resolve().parent))
        if origin not in self._opened:
            try:
                self._opened[origin] = run.dataset()
            except OpbError:
                if not self._given:
                    raise
                self._opened[origin] = self._given
        return self._opened[origin]

    def _version(self, dataset: Dataset, pages: Collection[str]) -> str:
        """Remembered by the files' hashes, which spares parsing every test on every look at a result."""
        key = (dataset, frozenset(pages))
        if key not in self._versions:
            rows = [row for row in dataset.rows if row.page_id in key[1]]
            inputs = digest(scorer_version(), dataset.gold_digest(rows), dataset.page_hashes(rows), rows)
            saved = cache_dir() / "versions" / inputs
            with suppress(OSError):
                return self._versions.setdefault(key, saved.read_text())
            self._versions[key] = benchmark_version(dataset, rows)
            save_to_cache(saved, self._versions[key].encode())
        return self._versions[key]


def _edited(run: Run) -> bool:
    """Whether a bare folder's predictions were written after it was graded."""
    if run.settings():
        return False
    graded = (run.path / UNIT_TESTS / "summary.json").stat().st_mtime_ns
    folder = run.path / "predictions" if (run.path / "predictions").is_dir() else run.path
    return any(entry.is_file() and entry.stat().st_mtime_ns > graded for entry in os.scandir(folder))
