"""A review in progress. A save writes one gold file; the new verdicts and scores are kept in memory only.

The runs' own grades catch up at the next command that reads them, since that sees that the gold has changed.
"""

import hashlib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow

from opb.analysis.bootstrap import Resampling
from opb.analysis.field import Cohort
from opb.analysis.leaderboard import rank
from opb.analysis.verdicts import Verdicts
from opb.dataset.dataset import MAX_GOLD_BYTES, Dataset
from opb.dataset.files import read_bytes
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.grading.grades import read_inputs
from opb.runs.summary import UNIT_TESTS
from opb.scorers.contract import Case
from opb.scorers.unit_tests import UnitTests
from opb.site.data import Json, ReportData, reviewed_in
from opb.site.outputs import public_reason
from opb.site.places import find_places, read_words
from opb.site.review.gold import Edit, editable, edited
from opb.util.files import write_atomic

Lines = list[list[Json]]  # a page's, for each run


class Conflict(OpbError):
    """The gold file is not the one that the reviewer saw."""


class _Saved(NamedTuple):
    row: Row
    test_id: str
    action: str
    before: bytes
    after: bytes


class _Draft(Dataset):
    """A dataset of one page, with gold that is not on disk."""

    def __init__(self, dataset: Dataset, row: Row, gold: Any) -> None:
        super().__init__(dataset.files, None, [row])
        self._gold = gold

    def gold(self, row: Row) -> Any:
        return self._gold


class Review:
    def __init__(self, cohort: Cohort, resampling: Resampling, copy: Path | None = None) -> None:
        if cohort.dataset is None:
            raise OpbError("the runs' dataset is not at hand: give it with --dataset")
        self.cohort, self.resampling = cohort, resampling
        self.dataset = editable(cohort.dataset, copy)
        self.data = ReportData(cohort)
        self.data.dataset = self.dataset
        self.saved: list[_Saved] = []
        self.changes = 0  # how often the verdicts have changed
        self._rows = {row.page_id: row for row in self.data.rows}
        self._words = lru_cache(100)(lambda row: read_words(self.dataset.page_file(row)))
        self._unsupported = cache(lambda run: frozenset(read_inputs(run.grades).unsupported))

        self._versions = cohort.dataset.gold_hashes(self.data.rows)  # of the gold that the verdicts are on
        current = self.dataset.gold_hashes(self.data.rows)
        changed = [row for row in self.data.rows if current[row.page_id] != self._versions[row.page_id]]
        self._versions = current
        self._grade(self.data.rows[0], {"tests": []})  # which finds every run's outputs, or else fails now
        self._take({row: self._grade(row, self.dataset.gold(row)) for row in changed})

    def page(self, page_id: str) -> Json:
        """What the editor needs of a page."""
        row = self._row(page_id)
        self._catch_up(row)
        gold = self.dataset.gold(row)
        try:
            words = self._words(row)
        except OpbError:
            words = []
        return {
            "version": self._versions[row.page_id],
            "tests": {str(test["id"]): test for test in gold["tests"]},
            "places": find_places(words, self.dataset.parse(row, gold)),
            "words": [[word.text, *word.place[0]] for word in words],
            "outputs": row.outputs,
        }

    def try_out(self, edit: Edit) -> list[Json]:
        """Each run's verdict on a test as it would be saved."""
        row = self._row(edit.page)
        gold, test_id = edited(self.dataset.gold(row), edit)
        alone = gold | {"tests": [test for test in gold["tests"] if str(test["id"]) == test_id]}
        lines = (line for own in self._grade(row, alone) for line in own)
        return [{"result": line["result"], "why": public_reason(line["why"])} for line in lines]

    def save(self, edit: Edit) -> Json:
        row = self._row(edit.page)
        before = self._expect(row, edit.version)
        gold, test_id = edited(self.dataset.gold(row), edit)
        after = msgspec.json.format(msgspec.json.encode(gold), indent=1) + b"\n"
        self._replace(row, before, after)
        self.saved.append(_Saved(row, test_id, edit.action, before, after))
        return {"page": row.page_id, "test": test_id}

    def undo(self) -> Json:
        if not self.saved:
            raise OpbError("there is nothing to undo")
        last = self.saved[-1]
        try:
            self._replace(last.row, self._expect(last.row, _version(last.after)), last.before)
        except Conflict:  # none of this file's edits can be undone any more
            self.saved = [each for each in self.saved if each.row != last.row]
            raise
        self.saved.pop()
        return {"page": last.row.page_id, "test": None if last.action == "add" else last.test_id}

    def _row(self, page_id: str) -> Row:
        if page_id not in self._rows:
            raise OpbError(f"there is no page {page_id}")
        return self._rows[page_id]

    def _read(self, row: Row) -> bytes:
        return read_bytes(self.dataset.files.path(row.gt_path), MAX_GOLD_BYTES)

    def _expect(self, row: Row, version: str) -> bytes:
        self._catch_up(row)
        if _version(content := self._read(row)) != version:
            raise Conflict(f"{row.gt_path} has changed on disk, so nothing was written. It is now shown as it is.")
        return content

    def _catch_up(self, row: Row) -> None:
        """Take in what another program has written."""
        if (version := _version(self._read(row))) != self._versions[row.page_id]:
            self._take({row: self._grade(row, self.dataset.gold(row))})
            self._versions[row.page_id] = version

    def _replace(self, row: Row, before: bytes, after: bytes) -> None:
        """Grading comes first, so that only sound gold is written."""
        lines = {row: self._regrade(row, *(msgspec.json.decode(each.decode("utf-8-sig")) for each in (before, after)))}
        verdicts = self._verdicts_with(lines)
        self._expect(row, _version(before))
        write_atomic(self.dataset.files.path(row.gt_path), after, durable=True)
        self._versions[row.page_id] = _version(after)
        self._take(lines, verdicts)

    def _regrade(self, row: Row, before: Json, after: Json) -> Lines:
        """Tests that are as they were keep their verdicts."""
        self.dataset.parse(row, after)
        runs = range(len(self.cohort.runs))
        known = [{line["test_id"]: line for line in self.data.lines(run, UNIT_TESTS, row)} for run in runs]
        changed = [
            test
            for test in after["tests"]
            if test not in before["tests"] or not all(str(test["id"]) in own for own in known)
        ]
        for own, new in zip(known, self._grade(row, after | {"tests": changed}), strict=True):
            own.update((line["test_id"], line) for line in new)
        return [[own[str(test["id"])] for test in after["tests"]] for own in known]

    def _grade(self, row: Row, gold: Json) -> Lines:
        draft, lines = _Draft(self.dataset, row, gold), []
        if unlisted := {test.output_type for test in draft.tests(row)} - set(row.outputs):
            raise OpbError(f"the manifest's outputs for page {row.page_id} leave out {min(unlisted)}")
        for number, run in enumerate(self.cohort.runs):
            source = self.data.source(number, row)
            if source is None:
                raise OpbError(f"{run.folder.path} has only its grades, and no outputs to grade again")
            case = Case(run.folder, draft, row, source.read(), {}, self._unsupported(run))
            lines.append(msgspec.to_builtins(UnitTests().score_pages([case])[0].lines))
        return lines

    def _verdicts_with(self, pages: Mapping[Row, Lines]) -> Verdicts:
        """In the order in which grading would write them, so that the intervals come out the same."""
        old, runs = self.cohort.verdicts, range(len(self.cohort.runs))
        lines = [[line for own in pages.values() for line in own[run]] for run in runs]
        results = np.array([[line["result"] for line in own] for own in lines], str)
        number = {page_id: index for index, page_id in enumerate(self._rows)}
        page_of = np.array([number[page_id] for page_id in old.pages], int)[old.page]
        kept = np.flatnonzero(~np.isin(page_of, [number[row.page_id] for row in pages]))
        page_of = np.concatenate([page_of, np.array([number[line["page_id"]] for line in lines[0]], int)])
        order = np.concatenate([kept, np.arange(len(old.table), len(page_of))])
        order = order[np.argsort(page_of[order], kind="stable")]
        table = pyarrow.concat_tables([old.table, pyarrow.Table.from_pylist(lines[0], old.table.schema)]).take(order)
        passed = np.hstack([old.passed, results == "pass"])[:, order]
        new = Verdicts(table, passed, np.hstack([old.counted, results != "unsupported"])[:, order], old.ranked)
        if (_can_be_ranked(old) > _can_be_ranked(new)).any():
            raise OpbError("that would leave a parser without any test to be ranked by")
        return new

    def _take(self, pages: Mapping[Row, Lines], verdicts: Verdicts | None = None) -> None:
        if pages:
            self.cohort.verdicts = self.data.verdicts[UNIT_TESTS] = verdicts or self._verdicts_with(pages)
            self.data.number_tests()
            self.changes += 1
        for row, lines in pages.items():
            self.data.regraded |= {(run, row.page_id): own for run, own in enumerate(lines)}
            self.data.reviewed[row.page_id] = reviewed_in(self.dataset.gold(row))
        self.board = rank(self.cohort, self.resampling, with_slices=False)


def _version(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _can_be_ranked(verdicts: Verdicts) -> Any:
    ranked = sum(verdicts.families(verdicts.ranked), np.zeros(len(verdicts.table), bool))
    return (verdicts.counted & ranked).any(axis=1)
