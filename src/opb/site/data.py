"""The report's data. A page opened from disk may not fetch JSON, so each file is a script that hands over its value.

index.js                  every page, and every test's labels and results
tests-<start>-<stop>.js   for some pages: what each test wants, and where
run<i>-<start>-<stop>.js  for the same pages: one system's outputs, and why it failed
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow
from numpy.typing import NDArray

from opb.analysis.field import Cohort
from opb.analysis.graded import GradedRun
from opb.analysis.leaderboard import page_scores
from opb.analysis.verdicts import Verdicts, read_verdicts
from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.grading.grades import read_details
from opb.runs.outputs import Source
from opb.runs.summary import UNIT_TESTS
from opb.site.outputs import shown
from opb.util.parallel import map_chunks

PAGES_A_FILE = 50
WORTH_SHARING = 3_000  # outputs
REVIEWED = "reviewed"  # the key by which `opb review` marks a test in its gold file

Json = dict[str, Any]


class ReportData:
    """Makes each file's value when it is asked for. Tests are numbered page by page, as the browser wants them."""

    def __init__(self, cohort: Cohort) -> None:
        self.runs, self.dataset = cohort.runs, cohort.dataset
        self.scorer = cohort.runs[0].summary["scorer"]
        self.verdicts = {self.scorer: cohort.verdicts, **_unit_tests_beside(cohort.runs)}
        self.rows = _rows(cohort)
        self.regraded: dict[tuple[int, str], list[Json]] = {}  # by run and page: lines that are newer than the run's
        self.sources: dict[int, dict[str, Source]] = {}
        self.number_tests()

    def number_tests(self) -> None:
        """Again after `verdicts` has changed."""
        number = {row.page_id: index for index, row in enumerate(self.rows)}
        all_verdicts = self.verdicts.values()
        pages = np.concatenate([np.array([number[page] for page in v.pages], int)[v.page] for v in all_verdicts])
        self._order = np.argsort(pages, kind="stable")
        self._page_of = pages[self._order]
        self._firsts = np.searchsorted(self._page_of, range(len(self.rows) + 1)).tolist()
        ids = pyarrow.concat_arrays([v.table["test_id"].combine_chunks() for v in all_verdicts])
        self._ids = ids.take(self._order)  # as Python's strings they would be most of a report's memory
        self._scorers = self._in_order(
            [np.array([name], object).repeat(len(v.table)) for name, v in self.verdicts.items()]
        )
        self._passed = self._in_order([v.passed for v in all_verdicts])
        self._counted = self._in_order([v.counted for v in all_verdicts])

    def parts(self) -> dict[str, Callable[[int], Any]]:
        """By the name of its files, what gives a page's share of them."""
        return {"tests": self._tests} | {f"run{run}": partial(self._output, run) for run in range(len(self.runs))}

    def chunk(self, part: str, start: int, stop: int) -> bytes:
        return script(f"{part}-{start}-{stop}", list(map(self.parts()[part], range(len(self.rows))[start:stop])))

    def worst_first(self) -> list[Row]:
        failures = np.bincount(self._page_of, (self._counted & (self._passed < 1)).sum(axis=0), len(self.rows))
        return [self.rows[page] for page in np.argsort(-failures, kind="stable")]

    def index(self, pictures: dict[str, Json]) -> Json:
        documents: dict[str, int] = {}
        results = self._counted.astype(np.uint8) + (self._passed == 1)  # 0 is unsupported, 1 a failure and 2 a pass
        in_part = [np.flatnonzero((run > 0) & (run < 1)) for run in self._passed]
        return {
            "pages": [
                {"id": row.page_id, "document": documents.setdefault(row.document, len(documents)), "tests": count}
                | pictures.get(row.page_id, {})
                for row, count in zip(self.rows, np.diff(self._firsts).tolist(), strict=True)
            ],
            "documents": list(documents),
            "extra": self._extra_scores,
            "results": [bytes(run).decode() for run in ord("0") + results],
            "credits": [
                dict(zip(tests.tolist(), run[tests].astype(float).round(6).tolist(), strict=True))
                for run, tests in zip(self._passed, in_part, strict=True)
            ],
            "labels": {name: np.diff(np.flatnonzero(mask), prepend=0).tolist() for name, mask in self._labels()},
        }

    def source(self, run: int, row: Row) -> Source | None:
        """Where a run's output lies, unless only its grades were kept."""
        if run not in self.sources:
            graded, self.sources[run] = self.runs[run], {}
            with suppress(OpbError):
                self.sources[run] = {own.row.page_id: own for own in graded.folder.sources(graded.dataset, self.rows)}
        return self.sources[run].get(row.page_id)

    def lines(self, run: int, scorer: str, row: Row) -> list[Json]:
        if (run, row.page_id) in self.regraded:
            return self.regraded[run, row.page_id]
        with suppress(OSError, msgspec.DecodeError):  # which costs the report only the reasons
            lines = read_details(self.runs[run].folder.path / scorer, row.page_id)
            return msgspec.json.Decoder(dict).decode_lines(lines)
        return []

    @cached_property
    def reviewed(self) -> dict[str, set[str]]:
        """By page, the ids of the tests that someone has reviewed."""
        dataset = self.dataset
        if dataset is None or self.scorer != UNIT_TESTS:
            return {}
        marked = (row for row in self.rows if REVIEWED.encode() in dataset.files.fetch(row.gt_path).read_bytes())
        return {row.page_id: reviewed_in(dataset.gold(row)) for row in marked}

    @cached_property
    def _extra_scores(self) -> list[Json]:
        by_run = [{scorer: page_scores(run, scorer) for scorer in run.extra_scorers} for run in self.runs]
        return [
            {name: [run[name].get(row.page_id) for row in self.rows] for name in run if name not in self.verdicts}
            for run in by_run
        ]

    def _in_order(self, arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """One array for each scorer's tests, as one in the report's order."""
        return np.concatenate(arrays, axis=-1)[..., self._order]

    def _labels(self) -> Iterator[tuple[str, NDArray[Any]]]:
        none = [np.zeros(len(verdicts.table), bool) for verdicts in self.verdicts.values()]
        masks: defaultdict[str, list[NDArray[Any]]] = defaultdict(none.copy)
        for place, (scorer, verdicts) in enumerate(self.verdicts.items()):
            masks[f"scorer:{scorer}"][place] = ~none[place]
            for kind, named in (verdicts.slices | {"group": verdicts.labels("group")}).items():
                for name, mask in named.items():
                    masks[f"{kind}:{name}"][place] = mask
        yield from ((name, self._in_order(parts)) for name, parts in masks.items())
        reviewed = np.zeros(len(self._ids), bool)
        for page, row in enumerate(self.rows):
            if ids := self.reviewed.get(row.page_id):
                reviewed[self._span(page)] = [test in ids for _, test in self._keys(page)]
        yield f"review:{REVIEWED}", reviewed

    def _span(self, page: int) -> slice:
        return slice(self._firsts[page], self._firsts[page + 1])

    def _keys(self, page: int) -> list[tuple[str, str]]:
        """The scorer and the id of each of a page's tests."""
        span = self._span(page)
        return list(zip(self._scorers[span], self._ids[span].to_pylist(), strict=True))

    def _tests(self, page: int) -> list[Json]:
        row, keys = self.rows[page], self._keys(page)
        gold = _described(self.dataset, row) if self.dataset and keys else {}
        official = self.lines(0, self.scorer, row) if self.scorer != UNIT_TESTS else []
        own_words = {
            (self.scorer, line["test_id"]): {"wanted": line["wanted"]} for line in official if "wanted" in line
        }
        return [{"id": key[1], **gold.get(key[1], {}), **own_words.get(key, {})} for key in keys]

    def _output(self, run: int, page: int) -> Json:
        row, span = self.rows[page], self._span(page)
        number = {key: place for place, key in enumerate(self._keys(page))}
        has_news = self.scorer != UNIT_TESTS or (self._counted[run, span] > self._passed[run, span]).any()
        lines = {
            number[key]: line
            for scorer in (self.verdicts if has_news else ())
            for line in self.lines(run, scorer, row)
            if (key := (scorer, line["test_id"])) in number
        }
        return shown(self.source(run, row), lines)


def write_chunks(data: ReportData, folder: Path) -> None:
    parts = list(data.parts())
    work, enough = partial(_write, data, folder), WORTH_SHARING // len(data.rows) + 1
    list(map_chunks(work, parts, size=1, worth_sharing=enough, doing="writing the report", unit="parts"))


def script(name: str, value: Any) -> bytes:
    return f'loaded("{name}",{json.dumps(value, separators=(",", ":"))});\n'.encode()


def reviewed_in(gold: Json) -> set[str]:
    return {str(test["id"]) for test in gold["tests"] if test.get(REVIEWED)}


def _write(data: ReportData, folder: Path, parts: Sequence[str]) -> None:
    for part in parts:
        for start in range(0, len(data.rows), PAGES_A_FILE):
            stop = start + PAGES_A_FILE
            (folder / f"{part}-{start}-{stop}.js").write_bytes(data.chunk(part, start, stop))
        data.sources.clear()  # which keeps memory flat over many runs


def _described(dataset: Dataset, row: Row) -> dict[str, Json]:
    from opb.unit_tests.gold import describe, places

    described = {}
    with suppress(OpbError):  # a file that has been broken since it was graded
        for test in dataset.tests(row):
            latex = next(filter(None, (getattr(arg, "latex", None) for arg in test.check.args())), None)
            facts = {"wanted": describe(test), "places": places(test), "latex": latex}
            described[test.id] = {name: fact for name, fact in facts.items() if fact}
    return described


def _unit_tests_beside(runs: Sequence[GradedRun]) -> dict[str, Verdicts]:
    """On a dataset that another scorer ranks, the unit tests' verdicts can be browsed too."""
    if not all(UNIT_TESTS in run.extra_scorers for run in runs):
        return {}
    as_ranking = [{UNIT_TESTS: run.summaries[UNIT_TESTS] | {"ranks": True}} for run in runs]
    beside = [msgspec.structs.replace(run, summaries=own) for run, own in zip(runs, as_ranking, strict=True)]
    return {UNIT_TESTS: read_verdicts(beside)}


def _rows(cohort: Cohort) -> list[Row]:
    """Without the dataset, the verdicts and scores still say which pages there were."""
    run, verdicts = cohort.runs[0], cohort.verdicts
    if cohort.dataset:
        return run.folder.rows(cohort.dataset)
    documents = dict.fromkeys((page for name in run.extra_scorers for page in page_scores(run, name)), "")
    documents |= {
        verdicts.pages[p]: verdicts.documents[d] for p, d in zip(verdicts.page, verdicts.document, strict=True)
    }
    return [Row(page_id, document or page_id, "", "", "", ()) for page_id, document in documents.items()]
