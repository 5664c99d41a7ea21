"""The verdicts of one or more runs on the same tests, as arrays, and the slices that select among them."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
import pyarrow.parquet
from numpy.typing import NDArray

from opb.analysis.graded import GradedRun
from opb.errors import OpbError
from opb.grading.grades import VERDICTS
from opb.scorers.lines import RANKED, TEXT_TABLES, headline_parts
from opb.util.validate import suggest

Mask = NDArray[np.bool_]  # one flag for each test
Credits = NDArray[Any]  # for each test: whether it is passed, or a share from 0 to 1 where tests are passed in part

KINDS = {"tag": "tags", "suite": "suite", "type": "test_type", "derivation": "derivation", "family": "family"}
NOT_ENGLISH = "not_english"
HARD = ("handwriting", "math", "table", "form", "multi_column", "tiny", "rotated", "degraded", NOT_ENGLISH)
_REPEATING = ["suite", "document", "group", "test_type", "family", "output_type", "derivation", "result"]
_LANGUAGE = re.compile(r"[a-z]{3}")


class Verdicts:
    """`table` has a row for each test. `passed` and `counted` (not unsupported) have a row for each run."""

    def __init__(self, table: pyarrow.Table, passed: Credits, counted: Mask, ranked: Collection[str] = RANKED) -> None:
        self.ranked = ranked  # the families that make the headline
        self.table, self.passed, self.counted = table, passed, counted
        self.pages, self.page = _codes(table["page_id"])
        self.documents, self.document = _codes(table["document"])
        self._labels: dict[str, dict[str, Mask]] = {}

    def labels(self, column: str) -> dict[str, Mask]:
        """Each value of a column, in order, with the tests that have it."""
        if column not in self._labels:
            values, tests = self.table[column].combine_chunks(), np.arange(len(self.table))
            if column == "tags":
                values, tests = values.flatten(), values.value_parent_indices().to_numpy()
            names, codes = _codes(values)
            masks = np.zeros((len(names), len(self.table)), bool)
            masks[codes, tests] = True
            found = {name: mask for name, mask in zip(names, masks, strict=True) if name is not None}
            self._labels[column] = dict(sorted(found.items()))
        return self._labels[column]

    @cached_property
    def slices(self) -> dict[str, dict[str, Mask]]:
        """The slices of each kind. *Not English* stands among the tags."""
        slices = {kind: dict(self.labels(column)) for kind, column in KINDS.items()}
        if foreign := [mask for tag, mask in slices["tag"].items() if _LANGUAGE.fullmatch(tag) and tag != "eng"]:
            slices["tag"][NOT_ENGLISH] = np.any(foreign, axis=0)
        return slices

    def select(self, expression: str) -> Mask:
        """The tests in all of the slices named, as in `table+handwriting` or `suite:invoices+type:order`."""
        named = {f"{kind}:{name}": mask for kind, masks in self.slices.items() for name, mask in masks.items()}
        for masks in self.slices.values():
            named = masks | named  # a bare name is of the first kind that has it
        named = {_loose(name): mask for name, mask in reversed(named.items())} | named
        terms = [expression] if expression in named else re.split(r"\s*(?:[+,&]|\sand\s)\s*", expression.strip())
        terms = [term if term in named else _loose(term) for term in terms]
        for term in terms:
            if term not in named:
                raise OpbError(f"no test is in the slice {term!r}: {suggest(term, named)}")
        return np.asarray(np.all([named[term] for term in terms], axis=0))

    def by_document(self, part: Mask, counted: Mask) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The documents that a part has tests in. Then, with a column for each: each run's passes, and its tests."""
        tests = np.flatnonzero(part)
        tests = tests[np.argsort(self.document[tests], kind="stable")]
        documents, starts = np.unique(self.document[tests], return_index=True)
        flags = np.concatenate([self.passed[:, tests] * counted[:, tests], counted[:, tests]])
        return documents, np.add.reduceat(flags, starts, axis=1, dtype=np.float64)

    def families(self, names: Collection[str]) -> list[Mask]:
        return [mask for name, mask in self.labels("family").items() if name in names]

    def headline_parts(self, families: Collection[str] | None = None, run: int | None = None) -> Sequence[Mask]:
        """What the headline is the mean over; with `run`, nothing if that run has no headline."""
        ranked = self.families(self.ranked if families is None else families)
        groups = (group & np.any(ranked, axis=0) for group in self.labels("group").values())
        return headline_parts(
            ranked,
            [group for group in groups if group.any()],
            lambda part: run is None or bool(self.counted[run, part].any()),
        )

    def text_tables_parts(self) -> list[Mask]:
        """What a system without boxes is ranked on, where boxes count at all."""
        return self.families(TEXT_TABLES) if "layout" in self.ranked else []

    def has_headline(self) -> list[bool]:
        return [bool(self.headline_parts(run=run)) for run in range(len(self.counted))]


def read_verdicts(runs: Sequence[GradedRun], outputs: Collection[str] | None = None) -> Verdicts:
    """The verdicts on the tests that all of these runs have. `outputs` leaves out the tests of other outputs."""
    scored = ["page_id", "test_id", "result", "credit"]
    table = _read(runs[0].grades, [*scored, "document", "group", "output_type", *KINDS.values()])
    results = [table]
    for run in runs[1:]:
        other = _read(run.grades, scored)
        if not all(other[key].equals(table[key]) for key in ("page_id", "test_id")):
            place = {key: index for index, key in enumerate(_keys(other))}
            pairs = [(index, place[key]) for index, key in enumerate(_keys(table)) if key in place]
            if not pairs:
                raise OpbError(f"{runs[0].folder.path} and {run.folder.path} have no test in common")
            ours, theirs = np.array(pairs).T.copy()
            table, results, other = table.take(ours), [result.take(ours) for result in results], other.take(theirs)
        results.append(other)
    passed = np.array([_credits(result) for result in results])
    counted = np.array([_among(result["result"], ["pass", "fail"]) for result in results])
    if outputs:
        counted &= _among(table["output_type"], outputs)
    return Verdicts(table, passed * counted, counted, runs[0].summary["ranked_families"])


def read_reasons(run: GradedRun) -> dict[tuple[str, str], str]:
    """Why a run did not pass each test that it did not pass, by page id and test id."""
    table = _read(run.grades, ["page_id", "test_id", "result", "why"])
    table = table.filter(~_among(table["result"], ["pass"]))
    return dict(zip(_keys(table), table["why"].to_pylist(), strict=True))


def _read(grades: Path, columns: list[str]) -> pyarrow.Table:
    """A column that the file lacks, as release 0.1.0's lack `credit`, is left out."""
    file = grades / VERDICTS
    if not file.is_file():
        raise OpbError(f"{grades.parent} has no verdicts: run `opb grade {grades.parent} --dataset DATASET`")
    try:
        return pyarrow.parquet.ParquetFile(file, read_dictionary=_REPEATING).read(columns, use_threads=False)
    except (pyarrow.ArrowException, OSError) as error:
        raise OpbError(f"{file}: damaged ({str(error).strip()}): delete {file.parent} and grade again") from error


def _credits(table: pyarrow.Table) -> Credits:
    passed = _among(table["result"], ["pass"])
    if "credit" not in table.column_names or table["credit"].null_count == len(table):
        return passed
    credits = table["credit"].to_numpy()
    return np.where(np.isnan(credits), passed, credits)


def _keys(table: pyarrow.Table) -> list[tuple[str, str]]:
    return list(zip(table["page_id"].to_pylist(), table["test_id"].to_pylist(), strict=True))


def _codes(column: pyarrow.ChunkedArray | pyarrow.Array) -> tuple[list[str], NDArray[np.int32]]:
    """A column's distinct values, and each row's place among them."""
    array = column.combine_chunks() if isinstance(column, pyarrow.ChunkedArray) else column
    encoded = array.cast(pyarrow.string()).dictionary_encode(null_encoding="encode")
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def _among(column: pyarrow.ChunkedArray, wanted: Collection[str]) -> Mask:
    names, codes = _codes(column)
    return np.array([name in wanted for name in names], bool)[codes]


def _loose(name: str) -> str:
    """`Not English` and `multi-column` are names too."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())
