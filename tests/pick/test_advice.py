"""The recommendation, for made-up outputs on a built dataset."""

import io
import json
import shutil

import pytest
from builder.pdfs import OTHER_PROSE, PROSE, pdf, text

from opb import pages
from opb.analysis.field import Field, grade_field
from opb.analysis.leaderboard import rank
from opb.builder import ink, text_layer
from opb.builder.builder import build
from opb.pick.advice import Advice
from opb.pick.building import Recipe
from opb.pick.findings import Findings

ALL = "<p>" + " ".join(PROSE) + "</p><p>" + " ".join(OTHER_PROSE) + "</p>"
HALF = "<p>" + " ".join(PROSE) + "</p>"
PAGE = pdf(text(PROSE) + text(OTHER_PROSE, y=500))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Twelve digital documents and seven scans, built with no OCR engine."""
    root = tmp_path_factory.mktemp("advice")
    (documents := root / "documents").mkdir()
    for number in range(12):
        (documents / f"digital{number:02}.pdf").write_bytes(PAGE)
    pages.render(documents / "digital00.pdf", dpi=80).save(scan := io.BytesIO(), "PNG")
    for number in range(7):
        (documents / f"scan{number}.png").write_bytes(scan.getvalue())
    return root / "dataset", build(documents, root / "dataset", sources=[text_layer.read, ink.read])


@pytest.fixture
def advise(folder, tmp_path):
    dataset, built = shutil.copytree(folder[0], tmp_path / "dataset"), folder[1]

    def advise(parsers, recipe=None):
        """Each parser is a function from a document's name to its output."""
        for name, parse in parsers.items():
            (tmp_path / name).mkdir()
            for row in built.rows:
                (tmp_path / name / f"{row.page_id}.html").write_text(parse(row.document))
        cohort = grade_field(Field([tmp_path / name for name in parsers], str(dataset)))
        advice = Advice(Findings(cohort, rank(cohort), built), recipe or Recipe(), [], [], [])
        return advice.use, "\n".join(advice.sentences())

    def change_scans(change):
        for row in built.rows:
            if row.page_id in built.scans:
                tests = json.loads((dataset / row.gt_path).read_bytes())["tests"]
                (dataset / row.gt_path).write_text(json.dumps({"tests": change(tests)}))

    advise.change_scans = change_scans
    advise.credit_scans_to = lambda maker: change_scans(lambda tests: [test | {"derivation": maker} for test in tests])
    return advise


def digital_only(name):
    return "" if "scan" in name else ALL


def test_the_parser_that_reads_the_scans_wins_and_the_evidence_is_named(advise):
    use, said = advise({"reads": lambda name: ALL, "skips": digital_only})
    assert use == "reads"
    assert said.startswith("Use reads.\nreads leads skips by")
    assert "the PDF's text layer on 12 pages and the amount of ink alone on 7 pages" in said
    assert "whether the text read from 7 scans is right" in said


def test_a_leader_that_skips_the_scans_is_not_recommended_for_them(advise):
    use, said = advise({"skips": digital_only, "ocr": lambda name: ALL if "scan" in name else "gulls"})
    assert use is None
    assert said.startswith(
        "Use skips for digital pages. skips read little or nothing on 7 of 7 scans: use ocr for scans."
    )


def test_of_two_that_score_alike_the_one_that_reads_the_scans_is_chosen(advise):
    use, said = advise({"skips": digital_only, "reads": lambda name: ALL if "scan" in name else HALF})
    assert "too close to call" in said
    assert use == "reads"
    assert said.startswith("Use reads. skips scores about the same, but read little or nothing on 7 of 7 scans.")


def test_scans_that_defeat_every_parser_do_not_hide_the_one_that_reads_the_rest(advise):
    def most(name):
        return "" if name in ("scan0.png", "scan1.png", "scan2.png") else ALL if "scan" in name else HALF

    use, said = advise({"skips": digital_only, "most": most})
    assert use is None
    assert said.startswith("Use most. skips scores about the same, but read little or nothing on 7 of 7 scans.")
    assert "most read little or nothing on 3 of 7 scans" in said


def test_a_parser_that_fails_the_tables_of_scans_has_still_read_them(advise):
    cells = [{"test_type": "table_cell", "args": {"cell": {"text": f"Berth {number}"}}} for number in range(60)]
    advise.change_scans(lambda tests: tests + [tests[0] | cell | {"id": tests[0]["id"] + str(cell)} for cell in cells])
    assert "little or nothing" not in advise({"good": lambda name: ALL, "poor": lambda name: HALF})[1]


def test_it_is_said_when_no_parser_reads_the_scans(advise):
    use, said = advise(
        {
            "good": lambda name: ALL if name == "scan0.png" else digital_only(name) or "[image]",
            "poor": lambda name: digital_only(name) and HALF,
        }
    )
    assert use is None
    assert said.startswith("Use good for digital pages. good read little or nothing on 6 of 7 scans, and no other")


def test_a_narrow_lead_is_no_verdict_and_says_what_would_settle_it(advise):
    use, said = advise(
        {"a": lambda name: HALF if "01" in name else ALL, "b": lambda name: HALF if "l1" in name else ALL}
    )
    assert use is None
    assert said.startswith("There is no clear winner: the evidence cannot separate a and b.")
    assert "documents would separate a and b, if the gap holds: add documents" in said


def test_a_tie_with_a_wide_interval_asks_for_more_documents(advise):
    _, said = advise({"a": lambda name: "" if "01" in name else ALL, "b": lambda name: "" if "02" in name else ALL})
    assert "documents would show whether a and b are within 5 points of each other" in said


def test_it_is_said_when_half_of_the_score_rests_on_one_document(advise):
    cell = {"test_type": "table_cell", "args": {"cell": {"text": "Berth 4"}}}
    advise.change_scans(lambda tests: [tests[0] | cell, *tests[1:]] if "scan0" in tests[0]["id"] else tests)
    _, said = advise({"good": lambda name: ALL, "poor": lambda name: HALF})
    assert "The tests of tables make half of each score, but come from only 1 document." in said


def test_more_pages_are_not_advised_for_equal_parsers(advise):
    _, said = advise({"a": lambda name: ALL, "b": lambda name: ALL})
    assert "a and b pass and fail the same tests" in said
    assert "documents would separate" not in said


def test_where_the_winner_loses(advise):
    _, said = advise(
        {"a": lambda name: PROSE[0] if "scan" in name else ALL, "b": lambda name: ALL if "scan" in name else ""}
    )
    assert "a loses to b on scans" in said


def test_a_lead_that_rests_on_the_leaders_own_tests_is_no_verdict(advise):
    advise.credit_scans_to("ocr:rapidocr/tesseract")
    use, said = advise({"tesseract": lambda name: ALL, "model": lambda name: ALL[:100] if "scan" in name else ALL})
    assert "a real lead" in said
    assert use is None
    assert "tesseract leads model only with the tests that it helped to make" in said


def test_the_teacher_is_never_recommended(advise):
    advise.credit_scans_to("teacher:wise")
    parsers = {"wise": lambda name: ALL, "fair": lambda name: HALF, "poor": lambda name: PROSE[0]}
    use, said = advise(parsers, Recipe(teacher="wise"))
    assert use == "fair"
    assert said.count("wise") == 1
