"""A user's function as a scorer. It takes a `Case`, and returns a dict with the page's `score`, or None."""

import inspect
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.runs.folder import OutputFolder
from opb.scorers.contract import SHARED_CODE, Case, PageScore, Scorer
from opb.util.code import source_files, with_own_imports
from opb.util.imports import import_target


def folder_name(target: str) -> str:
    """A built-in scorer's name, or the name of the user's function."""
    return target.replace(":", ".").rpartition(".")[2]


class FunctionScorer(Scorer):
    needs_page_files = True
    pages_at_once = 2

    def __init__(self, target: str, options: Mapping[str, Any] | None = None) -> None:
        super().__init__(options)
        self.name, self._target = folder_name(target), target
        function = import_target(target)
        if not callable(function):
            raise OpbError(f"{target} is no function")
        modules = (sys.modules.get(target.replace(":", ".").rpartition(".")[0]), inspect.getmodule(function))
        self._files = [Path(file) for module in modules if (file := getattr(module, "__file__", None))]

    @property
    def target(self) -> str:
        return self._target

    def reads(self, run: OutputFolder, dataset: Dataset, rows: Sequence[Row]) -> dict[str, str]:
        """It may read anything that the dataset has of a page."""
        hashes = [dataset.gold_hashes(rows), dataset.transcript_hashes(rows), dataset.version_hashes(rows)]
        return {row.page_id: " ".join(each[row.page_id] for each in hashes) for row in rows}

    def score_pages(self, cases: Sequence[Case]) -> list[PageScore | None]:
        results = list(map(import_target(self._target), cases))
        if wrong := [result for result in results if not isinstance(result, dict | None)]:
            raise OpbError(f"{self._target} returned {wrong[0]!r:.80}: a scorer returns a dict with `score`, or None")
        return [None if result is None else PageScore(result) for result in results]

    def code_files(self) -> list[Path]:
        own = (module for file in self._files for module in with_own_imports(file))
        return source_files([*own, "document", *SHARED_CODE])
