import json
import shutil

import pytest
from dataset.made_up import make_olmocr, write

from opb.cli import main


@pytest.fixture
def bench(tmp_path):
    def test(pdf, kind, **fields):
        return {"pdf": pdf, "type": kind, **fields}

    return make_olmocr(
        tmp_path / "bench",
        scans=[
            test("scans/a.pdf", "present", text="The ferry left"),
            test("scans/a.pdf", "present", text="The tram left", checked="rejected"),
            test("scans/a.pdf", "absent", text="Page 4", page=2),
            test("blank.pdf", "baseline", max_length=0),
        ],
        sums=[test("scans/a.pdf", "math", math="a<b")],
    )


@pytest.fixture
def outputs(tmp_path):
    write(tmp_path / "parser/scans/a_pg1_repeat1.md", "The ferry left, as $a < b$.")
    write(tmp_path / "parser/scans/a_pg2_repeat1.md", "Page 4")
    write(tmp_path / "parser/blank_pg1_repeat1.md", "")
    return tmp_path / "parser"


def grade(outputs, bench, *flags):
    assert not main(["grade", str(outputs), "--dataset", str(bench), *flags])
    lines = map(json.loads, (outputs / "olmocr/scores.jsonl").read_text().splitlines())
    return json.loads((outputs / "olmocr/summary.json").read_text()), {line["id"]: line["tests"] for line in lines}


def test_the_score_is_the_mean_of_the_files_and_the_added_baseline(bench, outputs, capsys):
    summary, pages = grade(outputs, bench)
    assert pages == {
        "scans-a": {"scans_0": "pass", "scans_1": "fail", "sums_0": "pass", "scans/a.pdf_baseline": "pass"},
        "scans-a.p2": {"scans_2": "fail"},
        "blank": {"scans_3": "pass"},
    }
    assert {name: group["score"] for name, group in summary["groups"].items()} == {
        "baseline": 1,
        "scans": 0.5,
        "sums": 1,
    }
    assert summary["score"] == pytest.approx(2.5 / 3)
    assert summary["ranks"] and "follows:olmocr 0.4.27" in summary["signature"]
    assert "83.3  computed by opb" in capsys.readouterr().out


def test_a_new_repeat_changes_the_vote(bench, outputs):
    grade(outputs, bench)
    write(outputs / "scans/a_pg2_repeat2.md", "Tides")
    assert grade(outputs, bench)[1]["scans-a.p2"] == {"scans_2": "fail"}
    write(outputs / "scans/a_pg2_repeat3.md", "Tides")
    assert grade(outputs, bench)[1]["scans-a.p2"] == {"scans_2": "pass"}


def test_the_pdfs_are_not_needed(bench, outputs):
    before, _ = grade(outputs, bench)
    shutil.rmtree(bench / "pdfs")
    shutil.rmtree(outputs / "olmocr")
    after, _ = grade(outputs, bench)
    assert (after["score"], after["benchmark_version"]) == (before["score"], before["benchmark_version"])


def test_a_missing_output_is_refused_or_counts_as_empty(bench, outputs):
    (outputs / "scans/a_pg2_repeat1.md").unlink()
    with pytest.raises(SystemExit, match=r"1 of 3 pages .*scans-a\.p2"):
        grade(outputs, bench)
    summary, pages = grade(outputs, bench, "--partial")
    assert pages["scans-a.p2"] == {"scans_2": "pass"} and not summary["complete"]


def test_html_is_read_as_the_markdown_that_it_stands_for(bench, outputs):
    (outputs / "scans/a_pg1_repeat1.md").unlink()
    write(outputs / "scans-a.html", "<p>The <strong>ferry</strong> left for $5, as <math>a &lt; b</math>.</p>")
    verdicts = grade(outputs, bench)[1]["scans-a"]
    assert verdicts["scans_0"] == verdicts["sums_0"] == "pass"
