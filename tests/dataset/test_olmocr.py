import json

import pypdfium2
import pytest
from dataset.made_up import make_olmocr, write

import opb
from opb.cli import main
from opb.dataset import check
from opb.dataset.manifest import write_manifest
from opb.dataset.sources import open_dataset
from opb.errors import OpbError
from opb.runs.predictions import read_prediction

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
    (row,) = dataset.rows
    outputs = read_prediction(write(tmp_path / "a.md", PAGE))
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
        ("scans-b", "old_scans", 0),
        ("tables-a", "table_tests", 1),
    ]
    assert check.problems(dataset, dataset.rows) == []

    write_manifest(dataset.rows[2:], tmp_path / "subset.jsonl")
    subset = open_dataset(tmp_path, "subset.jsonl")
    assert subset.tests(subset.rows[0]) == dataset.tests(dataset.rows[2])


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        (line("footnote"), r"t\.jsonl, line 1: .*'footnote'"),
        (line("present", text="ferry", page=0), r"line 1: .*>= 1 - at `\$.page`"),
        (line("order", before="ferry"), "line 1: the order test 't_0' has no `after`"),
        (line("present", text="ferry", pdf="a/../../../a.pdf"), "leaves the dataset"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, test, cause):
    with pytest.raises(OpbError, match=cause):
        open_dataset(make_olmocr(tmp_path / "bench", t=[test]))


def test_a_test_that_decides_nothing_is_left_out_and_listed(tmp_path, capsys):
    tests = [line("table", cell=" "), line("math", math=r"\quad"), line("present", text="ferry")]
    dataset = open_dataset(make_olmocr(tmp_path, t=tests))
    assert [test.id for test in dataset.tests(dataset.rows[0])] == ["t_2"]
    main(["check", "--dataset", str(tmp_path)])
    blank, no_symbol = json.loads(capsys.readouterr().out)["left_out"]
    assert "t_0" in blank and "t_1" in no_symbol


def draw_pdf(path, *widths):
    pdf = pypdfium2.PdfDocument.new()
    for width in widths:
        pdf.new_page(width, 100)
    pdf.save(path)


def test_each_page_of_a_pdf_is_a_row_with_a_file_of_its_own(tmp_path):
    make_olmocr(tmp_path, t=[line("present", text="ferry", page=3), line("present", text="tower", page=2)])
    draw_pdf(tmp_path / "pdfs/scans/a.pdf", 100, 200, 300)
    dataset = open_dataset(tmp_path)
    widths = {
        row.page_id: [page.get_width() for page in pypdfium2.PdfDocument(dataset.page_file(row))]
        for row in dataset.rows
    }
    assert widths == {"scans-a.p3": [300], "scans-a.p2": [200], "scans-a": [100]}  # the first has the baseline test
    assert len(set(dataset.page_hashes(dataset.rows).values())) == 3
    assert {row.document for row in dataset.rows} == {"scans-a"}

    draw_pdf(tmp_path / "pdfs/scans/a.pdf", 100, 200)
    dataset = open_dataset(tmp_path)
    with pytest.raises(OpbError, match="test t_0 asks about page 3 of 2"):
        dataset.page_file(dataset.rows[0])


def test_a_page_may_have_tests_in_two_files_and_a_pdf_none(tmp_path):
    make_olmocr(tmp_path, first=[line("present", text="ferry")], second=[line("absent", text="tram")])
    for name in ("other/b.pdf", "other/._b.pdf", "other/notes.txt"):
        write(tmp_path / "pdfs" / name, "")
    dataset = open_dataset(tmp_path)
    assert [[(test.id, test.group) for test in dataset.official_tests(row)] for row in dataset.rows] == [
        [("first_0", "first"), ("second_0", "second"), ("scans/a.pdf_baseline", "baseline")],
        [("other/b.pdf_baseline", "baseline")],
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"t": [line("baseline", id="x"), line("baseline", id="x", pdf="b.pdf")]},
            "line 2: the id 'x' is also on line 1",
        ),
        ({"t": [line("baseline", id="x")], "u": [line("baseline", id="x")]}, r"u\.jsonl: the id 'x' .* in t\.jsonl"),
    ],
)
def test_two_tests_with_one_id_are_refused(tmp_path, files, cause):
    with pytest.raises(OpbError, match=cause):
        open_dataset(make_olmocr(tmp_path, **files))


def test_tests_that_went_through_a_data_frame_read_the_same(tmp_path):
    clean = line("absent", text="Page 4", first_n=20)
    exported = clean | {"page": 1.0, "first_n": 20.0, "cell": None, "case_sensitive": None}
    datasets = [open_dataset(make_olmocr(tmp_path / name, t=[test])) for name, test in (("a", clean), ("b", exported))]
    assert datasets[0].official_tests(datasets[0].rows[0]) == datasets[1].official_tests(datasets[1].rows[0])
