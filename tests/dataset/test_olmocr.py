import json

import pytest
from dataset.made_up import make_olmocr, write

import opb
from opb.cli import main
from opb.dataset import check
from opb.dataset.manifest import write_manifest
from opb.dataset.sources import open_dataset
from opb.errors import OpbError
from opb.runs.predictions import find_predictions, read_prediction

PAGE = """Harbour Gazette

The ferry left at seven and turned north past the old signal tower, where $x_{1}^2$ is painted.

| Port | Fee |
|---|---|
| Leith | A |

Page four"""


def line(kind, **fields):
    return {"pdf": "scans/a.pdf", "type": kind, **fields}


@pytest.mark.parametrize(
    ("test", "want"),
    [
        (line("present", text="The ferry left"), "pass"),
        (line("present", text="the ferry left"), "fail"),
        (line("present", text="the FERRY left", case_sensitive=False), "pass"),
        (line("present", text="The fairy left", max_diffs=2, first_n=None), "pass"),
        (line("absent", text="Harbour Gazette"), "fail"),
        (line("absent", text="Harbour Gazette", last_n=20), "pass"),
        (line("absent", text="Page four", first_n=20), "pass"),
        (line("absent", text="Page four", first_n=20, last_n=20), "fail"),
        (line("order", before="The ferry", after="signal tower"), "pass"),
        (line("order", before="signal tower", after="The ferry"), "fail"),
        (line("math", math="x_1^{2}"), "pass"),
        (line("math", math="x_1^{3}"), "fail"),
        (line("table", cell="Leith", up="Port", down=None, left=""), "pass"),
        (line("table", cell="Leith", up="PORT"), "fail"),
        (line("table", cell="Leath", right="A", max_diffs=2), "pass"),
        (line("table", cell="Leith", right="B", max_diffs=2), "fail"),
    ],
)
def test_each_test_keeps_its_meaning(tmp_path, test, want):
    dataset = open_dataset(make_olmocr(tmp_path, old_scans=[test]))
    write(tmp_path / "parser/scans/a_pg1_repeat1.md", PAGE)
    (row,) = dataset.rows
    outputs = read_prediction(find_predictions(tmp_path / "parser", [row])[row.page_id])
    assert [verdict.result for verdict in opb.score(outputs, dataset.tests(row))] == [want]


def test_groups_are_files_and_only_tests_that_count_are_kept(tmp_path):
    left_out = [
        line("baseline"),
        line("present", text="wrong", checked="rejected"),
        line("baseline", pdf="scans/b.pdf"),
    ]
    table = line("table", pdf="tables/a.pdf", cell="Leith")
    dataset = open_dataset(
        make_olmocr(tmp_path, old_scans=[line("present", text="ferry"), *left_out], table_tests=[table])
    )
    assert [(row.page_id, row.group, len(dataset.tests(row))) for row in dataset.rows] == [
        ("scans-a", "old_scans", 1),
        ("tables-a", "table_tests", 1),
    ]
    assert check.problems(dataset, dataset.rows) == []

    write_manifest(dataset.rows[1:], tmp_path / "subset.jsonl")
    subset = open_dataset(tmp_path, "subset.jsonl")
    assert subset.tests(subset.rows[0]) == dataset.tests(dataset.rows[1])


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        (line("footnote"), r"t\.jsonl, line 1: .*'footnote'"),
        (line("present", text="ferry", page=2), "asks about page 2"),
        (line("present", text="ferry", pdf="a/../../../a.pdf"), "leaves the dataset"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, test, cause):
    with pytest.raises(OpbError, match=cause):
        open_dataset(make_olmocr(tmp_path / "bench", t=[test]))


def test_a_test_that_decides_nothing_is_left_out_and_listed(tmp_path, capsys):
    tests = [line("present", text=" "), line("math", math=r"\quad"), line("present", text="ferry")]
    dataset = open_dataset(make_olmocr(tmp_path, t=tests))
    assert [test.id for test in dataset.tests(dataset.rows[0])] == ["t_2"]
    main(["check", "--dataset", str(tmp_path)])
    blank, no_symbol = json.loads(capsys.readouterr().out)["left_out"]
    assert "t_0" in blank and "t_1" in no_symbol
