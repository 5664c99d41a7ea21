"""A small dataset whose verdicts are known: each test wants one word, and a system passes by writing it."""

import json

import numpy as np
import pyarrow
from PIL import Image

from opb.analysis.verdicts import Verdicts
from opb.dataset.manifest import Row, write_manifest
from opb.dataset.sources import open_dataset
from opb.grading.ensure import grade
from opb.runs.folder import Run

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
        grade(Run(folder), opened)
    return folder


def add_scores(run, scorer, scores):
    """As a scorer beside the ranking leaves them."""
    (run / scorer).mkdir()
    lines = [json.dumps({"id": f"p{number:02}", "score": score}) for number, score in enumerate(scores)]
    (run / scorer / "scores.jsonl").write_text("\n".join(lines))
    summary = {"format": 1, "scorer": scorer, "pages": len(scores), "score": np.mean(scores), "parts": {}}
    (run / scorer / "summary.json").write_text(json.dumps(summary))


def verdicts_of(passed, document, **columns):
    """One page a document, and text tests unless `columns` say otherwise."""
    passed = np.atleast_2d(passed)
    defaults = {"family": ["text"] * len(document), "group": [None] * len(document)}
    table = pyarrow.table({"page_id": document, "document": document} | defaults | columns)
    return Verdicts(table, passed, np.ones(passed.shape, bool))
