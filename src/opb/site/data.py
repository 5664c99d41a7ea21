"""The report's data. A page opened from disk may not fetch JSON, so each file is a script that hands over its value.

index.js          every page, and every test's labels and results
tests-<n>.js      for some pages: what each test wants, and where
run<i>-<n>.js     for the same pages: one system's outputs, and why it failed
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from opb.analysis.field import Cohort
from opb.analysis.graded import GradedRun
from opb.analysis.leaderboard import page_scores
from opb.analysis.verdicts import Verdicts, read_reasons
from opb.dataset.dataset import Dataset
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.runs.predictions import read_prediction
from opb.site.pictures import add_pictures
from opb.util.parallel import map_chunks

PAGES_A_FILE = 50
MAX_SHOWN = 600_000  # characters of one output
WORTH_SHARING = 3_000  # outputs

# A failed request's message may name an endpoint, a path or a key, and so may the address of an image in an output.
_FAILURE_MESSAGE = re.compile(r"(?<=\)): .*", re.DOTALL)
_HTML_ADDRESS = re.compile(r"""src=(?:"[^"]*+"|'[^']*+'|[^\s>]++)""")
_MARKDOWN_ADDRESS = re.compile(r"(!\[[^\[\]]*+\])\([^()]*+\)")

Page = tuple[Row, list[str]]  # with the ids of its tests


class _Block(msgspec.Struct):
    label: str
    bbox: tuple[float, float, float, float]


def write_data(cohort: Cohort, folder: Path, picture_seconds: float) -> int:
    """Returns the number of pictures that there was no time for."""
    verdicts, dataset = cohort.verdicts, cohort.dataset
    rows = _rows(cohort)
    number = {row.page_id: index for index, row in enumerate(rows)}
    page_of_test = np.array([number[page_id] for page_id in verdicts.pages], int)[verdicts.page]
    order = np.argsort(page_of_test, kind="stable")  # the browser wants each page's tests side by side
    counts = np.bincount(page_of_test, minlength=len(rows)).tolist()
    ids = iter(verdicts.table["test_id"].take(order).to_pylist())
    pages = [(row, list(islice(ids, count))) for row, count in zip(rows, counts, strict=True)]

    tasks = [partial(_write_tests, dataset, pages, folder)]
    tasks += [partial(_write_outputs, run, pages, folder, f"run{index}") for index, run in enumerate(cohort.runs)]
    list(map_chunks(partial(_perform, tasks), range(len(tasks)), size=1, worth_sharing=WORTH_SHARING // len(rows) + 1))

    failures = np.bincount(page_of_test, (verdicts.counted & (verdicts.passed < 1)).sum(axis=0), len(rows))
    worst_first = [rows[index] for index in np.argsort(-failures, kind="stable")]
    pictures, undrawn = add_pictures(cohort, worst_first, folder / "pictures", picture_seconds)
    extra = [{scorer: page_scores(run, scorer) for scorer in run.extra_scorers} for run in cohort.runs]
    documents: dict[str, int] = {}
    index = {
        "pages": [
            {"id": row.page_id, "document": documents.setdefault(row.document, len(documents)), "tests": len(tests)}
            | pictures.get(row.page_id, {})
            for row, tests in pages
        ],
        "extra": [{name: [run[name].get(row.page_id) for row in rows] for name in run} for run in extra],
        "results": [bytes(run).decode() for run in ord("0") + _results(verdicts)[:, order]],
        "labels": {name: np.diff(np.flatnonzero(mask[order]), prepend=0).tolist() for name, mask in _labels(verdicts)},
    }
    _write(folder, "index", index)
    return undrawn


def _results(verdicts: Verdicts) -> Any:
    """0 is unsupported, 1 a failure and 2 a pass."""
    return verdicts.counted.astype(np.uint8) + (verdicts.passed == 1)


def _labels(verdicts: Verdicts) -> Iterable[tuple[str, Any]]:
    return ((f"{kind}:{name}", mask) for kind, masks in verdicts.slices.items() for name, mask in masks.items())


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


def _perform(tasks: Sequence[Callable[[], None]], chosen: Sequence[int]) -> None:
    for number in chosen:
        tasks[number]()


def _write_tests(dataset: Dataset | None, pages: list[Page], folder: Path) -> None:
    from opb.unit_tests.gold import describe, places

    def tests(row: Row, ids: list[str]) -> list[dict[str, Any]]:
        gold = {test.id: test for test in dataset.tests(row)} if dataset and ids else {}
        known = {name: {"wanted": describe(test), "places": places(test)} for name, test in gold.items()}
        return [{"id": name, **known.get(name, {})} for name in ids]

    _write_chunks(folder, "tests", pages, tests)


def _write_outputs(run: GradedRun, pages: list[Page], folder: Path, name: str) -> None:
    reasons, files = read_reasons(run), run.prediction_files([row for row, _ in pages])

    def output(row: Row, ids: list[str]) -> dict[str, Any]:
        why = {
            place: _public(reasons[key]) for place, test in enumerate(ids) if (key := (row.page_id, test)) in reasons
        }
        return {"why": why, **_shown(files.get(row.page_id))}

    _write_chunks(folder, name, pages, output)


def _public(why: str) -> str:
    return _FAILURE_MESSAGE.sub("", why) if why.startswith("the page failed") else why


def _shown(file: Path | None) -> dict[str, Any]:
    """The sound parts of a prediction."""
    shown: dict[str, Any] = {}
    with suppress(OpbError, msgspec.ValidationError):
        outputs = read_prediction(file) if file else {}
        for form in ("html", "markdown"):
            if isinstance(text := outputs.get(form), str):
                text = _MARKDOWN_ADDRESS.sub(r"\1(…)", _HTML_ADDRESS.sub('src="…"', text))
                shown[form] = text if len(text) <= MAX_SHOWN else text[:MAX_SHOWN] + "\n[cut short for the report]"
        shown["blocks"] = [[b.label, *b.bbox] for b in msgspec.convert(outputs.get("blocks", []), list[_Block])]
    return shown


def _write_chunks(folder: Path, name: str, pages: list[Page], value: Callable[[Row, list[str]], Any]) -> None:
    for chunk, start in enumerate(range(0, len(pages), PAGES_A_FILE)):
        _write(folder, f"{name}-{chunk}", [value(*page) for page in pages[start : start + PAGES_A_FILE]])


def _write(folder: Path, name: str, value: Any) -> None:
    (folder / f"{name}.js").write_bytes(f'loaded("{name}",{json.dumps(value, separators=(",", ":"))});\n'.encode())
