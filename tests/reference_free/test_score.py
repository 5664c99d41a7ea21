"""The scorer on the sample's pages, with the real readers."""

import json
import re
import shutil
import sys

import msgspec
import pytest
from PIL import Image

from opb import cli
from opb.dataset.manifest import write_manifest
from opb.errors import OpbError
from opb.ocr import readers
from opb.ocr.reading import read_page
from opb.scorers.reference_free import pictures
from opb.scorers.reference_free.signals import read_options
from opb.util.paths import shipped

PAGE = "formula-sheet"  # has prose, three formulas and a table
needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")


def test_the_ideal_output_scores_high_and_an_empty_one_nothing(scored, ideal):
    assert scored(PAGE, ideal(PAGE))["score"] > 0.9
    assert scored(PAGE, {"html": "", "blocks": []})["score"] == 0
    assert scored(PAGE, {}) == {"score": 0, "note": "the page failed"}


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"<p>Real pipes.*?</p>", ""),
        ("th", "tb"),
        (r"<p>Real pipes.*?</p>", r"\g<0>" * 5),
        (r"</?(table|thead|tbody|tr|td|th)>", " "),
        (r"</t[dh]>\s*(</tr>\s*(</thead>\s*<tbody>)?<tr>)?<t[dh]>", " "),
        (r" \+ ", " - "),
    ],
    ids=["dropped", "misread", "looped", "flattened", "one-cell", "wrong-sign"],
)
def test_faults_lower_the_score_without_boxes(scored, ideal, pattern, replacement):
    html = ideal(PAGE)["html"]
    assert scored(PAGE, {"html": re.sub(pattern, replacement, html)})["score"] < scored(PAGE, {"html": html})["score"]


def test_a_small_table_that_is_lost_or_flattened_lowers_the_score(scored, ideal):
    html = ideal(PAGE)["html"]
    lost, flat = (re.sub(pattern, " ", html) for pattern in (r"(?s)<table.*</table>", r"</?t(able|head|body|[rdh])>"))
    scores = [scored(PAGE, {"html": each})["score"] for each in (lost, flat, html)]
    assert scores[0] < 0.75 < scores[1] < scores[2] - 0.025


def test_a_formula_that_keeps_its_symbols_but_loses_its_shape_lowers_the_score(scored, ideal):
    garbled = ideal(PAGE)
    for block in garbled["blocks"]:
        block["text"] = block["text"].replace(r"\frac", "")
    good, bad = scored(PAGE, ideal(PAGE)), scored(PAGE, garbled)
    assert bad["formulas"] < good["formulas"] - 0.1
    assert bad["score"] < good["score"]


def test_other_runs_give_peers_and_leave_the_score_alone(scored, ideal, tmp_path):
    alone = scored(PAGE, ideal(PAGE))
    for name, content in [("same", json.dumps(ideal(PAGE))), ("empty", '{"html": ""}'), ("broken", "{")]:
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{PAGE}.json").write_text(content)
    assert scored(PAGE, ideal(PAGE)) == alone | {"peers": 0.5}


@needs_tesseract
def test_a_relative_of_one_reader_is_read_by_the_other(scored, ideal):
    for system, reader in [("PaddleOCR-VL", "tesseract"), ("docling", "tesseract"), ("liteparse-ocr", "rapidocr")]:
        line = scored(PAGE, ideal(PAGE), system)
        assert (line["read_by"], line["self_graded"]) == (reader, 0)
        assert line["score"] > 0.9


def test_a_system_that_grades_itself_is_told(scored, ideal, monkeypatch):
    monkeypatch.setenv("PATH", "")
    line = scored(PAGE, ideal(PAGE), "rapidocr")
    assert line["self_graded"] == 1
    assert "a relative of this system" in line["note"]


def test_a_page_is_read_once_for_all_systems(scored, ideal, monkeypatch):
    first = scored(PAGE, ideal(PAGE))
    monkeypatch.delattr(readers, "find_lines")
    assert scored(PAGE, ideal(PAGE), "another")["score"] == first["score"]


def test_a_script_that_the_reader_lacks_is_judged_by_its_ink_and_said_to_be(scored, ideal):
    html = ideal("russian-bulletin")["html"]
    right, halved, latin = (
        scored("russian-bulletin", {"html": text}, reader="rapidocr")
        for text in (html, html[: len(html) // 3], re.sub("[А-я]", "o", html))
    )
    assert right["score"] > 0.9 > halved["score"] > 0.2 > latin["score"]
    assert "less than half" in right["note"]


def test_a_page_on_its_side_is_turned_upright(scored, ideal):
    assert scored("rotated-ledger", ideal("rotated-ledger"))["score"] > 0.95


def test_a_blank_page_wants_an_empty_output(scored):
    assert scored("blank-page", {"html": "", "blocks": []})["score"] == 1
    assert scored("blank-page", {"html": "<p>This page is blank.</p>"})["score"] == 0


@pytest.mark.parametrize("size", [(1, 1), (3, 4000), (4000, 3)])
def test_a_page_of_any_shape_is_read_and_drawn(tmp_path, size):
    Image.new("L", size, "white").save(file := tmp_path / "page.png")
    assert read_page(file, "rapidocr", "eng").lines == []
    assert pictures(file, [{"label": "text", "bbox": [0, 0, 1, 1], "text": "i"}])["render"].getextrema()[0] < 128


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reader": "teseract"}, "did you mean tesseract"),
        ({"embeding_model": "x"}, "did you mean scorer_options.reference_free.embedding_model"),
        ({"weights": {"raeder": 1}}, "did you mean reader"),
        ({"weights": {"reader": 0}}, "above 0"),
        ({"weights": {"embedding": 1}}, "needs embedding_model"),
        ({"reader": "tesseract", "languages": "klingon"}, "install it"),
        ({"embedding_model": "any"}, "--extra embeddings"),
    ],
)
def test_bad_options_are_named(scored, ideal, monkeypatch, options, message):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(OpbError, match=message):
        scored(PAGE, ideal(PAGE), **options)


def test_grade_and_refit(sample, ideal, tmp_path, capsys):
    dataset, row = tmp_path / "dataset", next(row for row in sample.rows if row.page_id == PAGE)
    shutil.copytree(shipped() / "data" / "sample", dataset, ignore=shutil.ignore_patterns("ideal", "manifest.*"))
    rows = [msgspec.structs.replace(row, page_id=name, document=name) for name in ("a", "b", "c")]
    write_manifest(rows, dataset / "manifest.parquet")
    (run := tmp_path / "runs" / "mine").mkdir(parents=True)
    for row, length in zip(rows, (2000, 600, 200), strict=True):
        outputs = ideal(PAGE) | {"html": ideal(PAGE)["html"][:length]}
        outputs["blocks"][0]["logprobs"] = [[-0.5, [-0.5]]]
        (run / f"{row.page_id}.json").write_text(json.dumps(outputs))
        (dataset / "transcripts" / f"{row.page_id}.txt").write_text(
            sample.transcript(msgspec.structs.replace(row, page_id=PAGE))
        )

    cli.main(["grade", str(run), "--dataset", str(dataset), "--scorer", "reference_free"])
    lines = [json.loads(line) for line in (run / "reference_free" / "scores.jsonl").read_text().splitlines()]
    assert [line["id"] for line in sorted(lines, key=lambda line: -line["score"])] == ["a", "b", "c"]
    assert lines[0]["logprob_mean"] == -0.5

    cli.main(["refit", str(run), "--dataset", str(dataset), "--folds", "3"])
    printed = capsys.readouterr().out
    assert re.search(r"^score +3 +1\.000", printed, re.MULTILINE)
    assert sum(read_options(json.loads(printed.splitlines()[-1])).weights.values()) == pytest.approx(1, abs=0.01)
