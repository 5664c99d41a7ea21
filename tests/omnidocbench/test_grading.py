import json
import shutil

import pytest
from omnidocbench.cases import FIRST, SECOND, TABLE, THIRD, paragraphs, record

from opb.cli import main
from opb.dataset.manifest import write_manifest
from opb.dataset.sources import open_dataset
from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.runs.opening import open_folder

FELL = "The takings fell by -3.5% in May, and rose to 41.25 pounds a day in June."
FORMULA = r"$$E=\frac{m c^{2}}{2}$$"
GOLD = [
    record("report.pdf_1", [FIRST, TABLE, FORMULA], language="english", data_source="book", special_issue=["fuzzy"]),
    record("report.pdf_2", [("header", "Gazette"), FELL, SECOND], language="english", data_source="note"),
    record("渡轮: 3", ["渡轮七点离开港口向北驶过", "旧信号塔"], [(2, 1)], language="chinese", data_source="note"),
]
RIGHT = {
    "report.pdf_1": paragraphs(FIRST, TABLE, FORMULA),
    "report.pdf_2": paragraphs(FELL, SECOND),
    "渡轮: 3": "渡轮七点离开港口向北驶过旧信号塔",
}


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "bench").mkdir()
    (tmp_path / "bench/gold.json").write_text(json.dumps(GOLD))
    return tmp_path / "bench/gold.json"


@pytest.fixture
def outputs(tmp_path):
    (tmp_path / "parser").mkdir()
    for name, markdown in RIGHT.items():
        (tmp_path / f"parser/{name}.md").write_text(markdown, encoding="utf-8")
    return tmp_path / "parser"


def grade(outputs, gold, manifest=None, **options):
    return ensure_graded(open_folder(outputs), open_dataset(gold, manifest), **options)


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_grade_writes_the_figures_slices_and_pairs_without_any_image(outputs, gold, capsys):
    (outputs / "report.pdf_1.md").write_text(paragraphs(FIRST, TABLE.replace("12", "97"), FORMULA))
    (outputs / "渡轮: 3.md").write_text("渡轮七点离开港口向北驶过", encoding="utf-8")
    main(["grade", str(outputs), "--dataset", str(gold)])
    assert "opb's own computation" in capsys.readouterr().out

    summary = json.loads((outputs / "omnidocbench/summary.json").read_text())
    want = {"text_edit": 1 / 12, "table_teds": 5 / 6, "table_teds_structure": 1, "formula_cdm": 1, "order_edit": 1 / 9}
    assert {key: summary[key] for key in want} == pytest.approx(want)
    assert summary["overall"] == pytest.approx(11 / 12) == summary["headline"]
    assert summary["ranks"] and "OmniDocBench 1.6.0" in summary["signature"]
    assert summary["slices"]["language"]["chinese"]["text_edit"] == 0.25
    assert summary["slices"]["source"]["note"]["pages"] == 2
    assert summary["slices"]["source"]["note"]["overall"] is None
    pairs = lines(outputs / "omnidocbench/scores.jsonl")[0]["pairs"]
    assert [(pair["kind"], round(pair["score"], 2)) for pair in pairs] == [("text", 1), ("table", 0.83), ("latex", 1)]


def test_the_unit_tests_pass_on_the_gold_and_see_what_the_official_score_does_not(outputs, gold):
    def failed():
        details = (line for path in (outputs / "unit_tests/details").iterdir() for line in lines(path))
        return sorted(line["test_type"] for line in details if line["result"] == "fail")

    right = grade(outputs, gold)
    assert set(right["unit_tests"]["per_test_type"]) == {
        *("present", "order", "table_cell", "no_invented_text", "layout_kind")
    }
    assert failed() == [] and not right["unit_tests"]["ranks"]
    (outputs / "report.pdf_2.md").write_text(paragraphs(FELL.replace("-3", "3").replace("41.", "41"), THIRD, SECOND))
    assert grade(outputs, gold)["omnidocbench"]["overall"] == right["omnidocbench"]["overall"] == 1
    assert failed() == ["no_invented_text", "present", "present"]


def test_blocks_are_tested_against_the_gold_s_boxes(outputs, gold):
    (outputs / "report.pdf_2.md").unlink()
    labels = ["page_furniture", "text", "heading"]
    blocks = [{"label": label, "bbox": [0.1, n / 10, 0.9, n / 10 + 0.08]} for n, label in enumerate(labels, 1)]
    (outputs / "report.pdf_2.json").write_text(json.dumps({"html": f"<p>{FELL}</p><p>{SECOND}</p>", "blocks": blocks}))
    assert grade(outputs, gold)["omnidocbench"]["text_edit"] == 0
    details = lines(outputs / "unit_tests/details/report.pdf_2.jsonl")
    assert [line["result"] for line in details if line["family"] == "layout"] == ["pass", "pass", "fail"]


def test_a_missing_output_is_refused_or_counts_as_empty(outputs, gold):
    (outputs / "report.pdf_1.md").unlink()
    with pytest.raises(OpbError, match=r"1 of 3 pages have no answer \(report.pdf_1\)"):
        grade(outputs, gold)
    assert grade(outputs, gold, partial=True)["omnidocbench"]["overall"] == pytest.approx(2 / 9)


@pytest.mark.parametrize("name", ["report_1.md", "report.pdf_1.jpg.md"])
def test_an_output_may_have_the_other_names_that_the_official_scorer_tries(outputs, gold, name):
    (outputs / "report.pdf_1.md").rename(outputs / name)
    assert grade(outputs, gold)["omnidocbench"]["overall"] == 1


def test_an_edit_to_the_gold_changes_the_score_and_the_version(outputs, gold):
    before = grade(outputs, gold)["omnidocbench"]
    gold.write_text(gold.read_text().replace("Leith", "Cork"))
    after = grade(outputs, gold)["omnidocbench"]
    assert after["table_teds"] < before["table_teds"] and after["benchmark_version"] != before["benchmark_version"]


def test_its_folder_a_published_copy_and_a_subset_open_too(outputs, gold, tmp_path):
    rows = open_dataset(gold).rows
    assert [(row.page_id, row.document) for row in rows[1:]] == [("report.pdf_2", "report"), ("渡轮_ 3", "渡轮_ 3")]
    assert open_dataset(gold.parent).rows == rows
    write_manifest(rows[:1], tmp_path / "few.csv")
    assert grade(outputs, gold, str(tmp_path / "few.csv"))["omnidocbench"]["rows"] == 1
    shutil.copy(gold, tmp_path / "OmniDocBench.json")
    assert open_dataset(tmp_path).rows[0].doc_path == "images/report.pdf_1.jpg"


@pytest.mark.parametrize(
    ("width", "height", "box"),
    [(1000, 400, (0.1, 0.25, 0.9, 0.45)), (400, 1000, (0.1, 0.25, 0.9, 0.45)), (400, 400, None), (None, None, None)],
)
def test_boxes_are_measured_by_the_size_that_holds_them(gold, width, height, box):
    page = record("a", [FIRST])
    page["page_info"] |= {"width": width, "height": height}
    gold.write_text(json.dumps([page]))
    dataset = open_dataset(gold)
    assert dataset.blocks(dataset.rows[0])[0].box == box


def test_ignored_blocks_go_with_the_rest_of_their_paragraph(gold):
    page = record("a", [FIRST, SECOND, THIRD], [(1, 3)])
    page["layout_dets"][2]["ignore"] = True
    gold.write_text(json.dumps([page]))
    dataset = open_dataset(gold)
    assert [block.content for block in dataset.blocks(dataset.rows[0])] == [SECOND]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Gazette"', "7", r"record 2 \(report.pdf_2.jpg\): Expected `str \| null`.*layout_dets\[0\].text"),
        ('"image_path": "report.pdf_2.jpg"', '"image": 1', "record 2: .*missing required field `image_path`"),
        ("report.pdf_2.jpg", "report.pdf_1.png", r"record 2: duplicate page_id .*see record 1"),
        ('"Gazette"', "Gazette", "near record 2: .*JSON is malformed"),
        ('[{"layout_dets"', '{"layout_dets"', "not OmniDocBench's gold"),
    ],
)
def test_a_malformed_record_is_named(gold, old, new, message):
    gold.write_text(gold.read_text().replace(old, new))
    with pytest.raises(OpbError, match=message):
        open_dataset(gold)
