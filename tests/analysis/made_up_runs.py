"""A small dataset whose verdicts are known: each test wants one word, and a system passes by writing it."""

import json

import numpy as np
import pyarrow
from PIL import Image

from opb.analysis.field import Field, grade_field
from opb.analysis.leaderboard import rank
from opb.analysis.verdicts import Verdicts
from opb.dataset.manifest import Row, write_manifest
from opb.dataset.sources import open_dataset
from opb.grading.ensure import ensure_graded
from opb.runs.opening import open_folder
from opb.scorers.contract import PageScore
from opb.scorers.reference_free import ReferenceFree
from opb.site.report import PICTURE_SECONDS, write_report

WORDS = ("anchor", "berth", "capstan", "davit")
TAGS = (["table", "handwriting"], ["table", "deu"], ["eng"], [])
BOX = [0.1, 0.2, 0.5, 0.3]


def make_dataset(folder, pages=24, tested=True):
    """Two pages a document, two suites; four text tests and a layout test a page."""
    rows = []
    for name in ("gold", "pages"):
        (folder / name).mkdir(parents=True)
    for number in range(pages):
        page = f"p{number:02}"
        tests = [
            {"id": word, "test_type": "present", "tags": tags, "args": {"content": {"text": word, "max_diffs": 0}}}
            for word, tags in zip(WORDS, TAGS, strict=True)
        ]
        content = {"text": "Title", "max_diffs": 0, "place": [BOX]}
        tests.append(
            {"id": "kind", "test_type": "layout_kind", "args": {"content": content, "kind": {"value": "heading"}}}
        )
        (folder / f"gold/{page}.json").write_text(json.dumps({"tests": tests if tested else []}))
        Image.new("L", (60, 80), 255 - number).save(folder / f"pages/{page}.png")
        suite = ("letters", "forms")[number // 2 % 2]
        rows.append(Row(page, f"d{number // 2}", suite, f"pages/{page}.png", f"gold/{page}.json", ("html", "blocks")))
    write_manifest(rows, folder / "manifest.parquet")
    return folder


def make_run(folder, dataset, words=lambda page: WORDS, blocks=True, graded=True):
    (folder / "predictions").mkdir(parents=True)
    opened = open_dataset(str(dataset))
    for number, row in enumerate(opened.rows):
        outputs = {"html": f"<p>{' '.join(words(number))}</p>"}
        if blocks:
            outputs["blocks"] = [{"label": "heading", "bbox": BOX, "text": "Title"}]
        (folder / f"predictions/{row.page_id}.json").write_text(json.dumps({"pages": [outputs]}))
    if graded:
        ensure_graded(open_folder(folder), opened)
    return folder


def add_estimates(run, scores, monkeypatch):
    """Grade a run by `reference_free`, which gives these scores instead of reading the pages."""

    def score_pages(scorer, cases):
        return [PageScore({"score": scorer.options["scores"][int(case.row.page_id[1:])]}) for case in cases]

    monkeypatch.setattr(ReferenceFree, "score_pages", score_pages)
    folder = open_folder(run)
    ensure_graded(folder, folder.dataset(), [ReferenceFree({"scores": scores})])


def write_site(runs, out):
    cohort = grade_field(Field(runs))
    return write_report(cohort, rank(cohort), out, PICTURE_SECONDS)


def verdicts_of(passed, document, **columns):
    """One page a document, and text tests unless `columns` say otherwise."""
    passed = np.atleast_2d(passed)
    defaults = {"family": ["text"] * len(document), "group": [None] * len(document)}
    table = pyarrow.table({"page_id": document, "document": document} | defaults | columns)
    return Verdicts(table, passed, np.ones(passed.shape, bool))
