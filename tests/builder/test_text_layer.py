"""Tests come only from text that a reader of the page can see, and pass on any right reading."""

import json
import re
from pathlib import Path

import pytest
from builder.folders import Folders
from builder.pdfs import OTHER_PROSE, PROSE, SCAN, pdf, text

from opb.builder import text_layer
from opb.builder.builder import build
from opb.builder.text_layer import garbled
from opb.unit_tests.gold import read_tests
from opb.unit_tests.score import score

SAMPLE = Path(__file__).parents[2] / "data" / "sample"
LEFT, RIGHT = " ".join(PROSE), " ".join(OTHER_PROSE)


def built(tmp_path, content, **options):
    return Folders(tmp_path, {"page.pdf": pdf(content, **options)})


def test_prose_gives_tests_that_each_fault_fails(tmp_path):
    page = built(tmp_path, text(PROSE))
    assert {test["derivation"] for test in page.tests()} == {"text_layer"}
    assert page.wanted("number") == ["12,480"]
    assert page.transcript_file().read_text() == "\n".join(PROSE) + "\n"
    assert page.failed_types(LEFT) == set()
    assert page.failed_types("") >= {"present", "no_excess_repeats", "no_invented_text"}
    assert page.failed_types(LEFT.replace("12,480", "12,430")) == {"present"}
    assert page.failed_types(f"{LEFT} {LEFT}") == {"repeat", "no_excess_repeats"}
    assert page.failed_types(f"{LEFT} {RIGHT}") == {"no_invented_text"}


def test_columns_are_read_one_after_the_other(tmp_path):
    page = built(tmp_path, text(PROSE) + text(OTHER_PROSE, x=320))
    assert "multi_column" in page.tests("order")[0]["tags"]
    assert page.failed_types(f"{LEFT} {RIGHT}") == set()
    assert page.failed_types(f"{RIGHT} {LEFT}") == {"order"}
    across = " ".join(line for pair in zip(PROSE, OTHER_PROSE, strict=True) for line in pair)
    assert page.failed_types(across) >= {"present", "order"}


def test_columns_drawn_from_the_right_have_no_certain_order(tmp_path):
    assert built(tmp_path, text(OTHER_PROSE, x=320) + text(PROSE)).tests("order") == []


def test_a_sidebar_has_no_certain_place_in_the_order(tmp_path):
    assert built(tmp_path, text(PROSE) + text(OTHER_PROSE, x=320, size=8)).tests("order") == []


UNSEEN = {
    "invisible over a scan": SCAN + text(OTHER_PROSE, y=300, before="3 Tr"),
    "under a scan": text(OTHER_PROSE, y=300) + SCAN,
    "traced by OCR": text(OTHER_PROSE, y=300, font="Traced"),
    "white": text(OTHER_PROSE, y=300, before="1 g"),
    "blacked out": text(OTHER_PROSE, y=300) + "40 240 300 80 re f ",
    "off the page": text(OTHER_PROSE, y=900),
}


@pytest.mark.parametrize("content", UNSEEN.values(), ids=UNSEEN)
def test_unseen_text_is_passed_over(tmp_path, content):
    alone = built(tmp_path / "alone", content)
    assert json.loads(alone.gold_file().read_bytes()) == {"tests": []}
    assert not alone.transcript_file().exists()
    beside = built(tmp_path / "beside", content + text(PROSE, before="1 0 0 rg"))
    assert PROSE[0] in beside.wanted()
    assert "crates" not in beside.gold_file().read_text()


def test_a_font_that_draws_other_letters_than_it_names_is_passed_over(tmp_path):
    page = built(tmp_path, text(OTHER_PROSE, font="Swapped"))
    assert page.tests() == []


def test_cropped_text_is_passed_over(tmp_path):
    page = built(tmp_path, text(PROSE) + text(OTHER_PROSE, y=300), page="/CropBox[20 500 400 780]")
    assert page.transcript_file().read_text() == "\n".join(PROSE) + "\n"


def test_a_page_with_writing_outside_its_layer_gets_no_guard_against_invention(tmp_path):
    page = built(tmp_path, text(PROSE) + text(OTHER_PROSE, y=300, font="Traced"))
    assert {test["test_type"] for test in page.tests()} == {"present"}
    assert not page.transcript_file().exists()


@pytest.mark.parametrize(
    ("turn", "rotate", "rotated"), [("", 0, False), ("", 90, True), ("", 180, True), ("0 1 -1 0 800 0 cm ", 90, False)]
)
def test_rotation_is_that_of_the_page_as_shown(tmp_path, turn, rotate, rotated):
    page = built(tmp_path, turn + text(PROSE), page=f"/Rotate {rotate}")
    assert PROSE[1] in page.wanted()
    assert {"rotated" in test["tags"] for test in page.tests("present")} == {rotated}


def test_tiny_goes_by_the_printed_size(tmp_path):
    page = built(tmp_path, "0.4 0 0 0.4 0 0 cm " + text(PROSE))
    assert page.tests("present")[0]["tags"] == ["Latn", "tiny"]


def test_a_space_that_takes_no_room_is_not_believed(tmp_path):
    squeezed = "BT /F 11 Tf 50 700 Td [(Pilots wait at the outer buoy and ch ) 250 (arge by the ton)] TJ ET"
    assert built(tmp_path, squeezed).wanted() == ["Pilots wait at the outer buoy and"]


def test_a_word_whose_accent_is_drawn_apart_is_left_out(tmp_path):
    accent = text(["\xb4"], x=62, y=702)
    assert built(tmp_path, text(["Cafe tables stand on the quay", "all day"]) + accent).wanted() == [
        "tables stand on the quay"
    ]


def test_no_test_holds_half_a_word(tmp_path):
    page = built(tmp_path, text(["The ferry left the inner har-", "bour at seven and turned north"]))
    assert page.wanted() == ["The ferry left the inner", "at seven and turned north"]


@pytest.mark.parametrize(
    "layer",
    [
        "".join(chr(ord(letter) - 29) if letter.isalpha() else letter for letter in LEFT),
        "Снег в верховьях растаял на две недели раньше обычного".encode("cp1251").decode("latin-1"),
        "".join(chr(0xF000 + ord(letter)) for letter in LEFT),
        LEFT.replace("e", "\ufffd").replace("t", "\ufffd"),
    ],
)
def test_garbled_layers_are_known(layer):
    assert garbled(layer)


@pytest.mark.parametrize(
    "layer",
    [
        LEFT,
        "Příliš žluťoučký kůň úpěl ďábelské ódy, když se přes řeku valila mlha.",
        "Nước sông dâng cao sau những trận mưa lớn ở thượng nguồn.",
        "Снег в верховьях растаял на две недели раньше обычного.",
        "市内に住んでいる方は、どなたでも無料で利用できます。",
    ],
)
def test_languages_are_not_taken_for_garble(layer):
    assert not garbled(layer)


def test_tests_derived_from_the_sample_pass_on_its_ideal_output(tmp_path):
    """The ideal output comes from the pages' sources, so it checks the derivation independently."""
    verdicts = []
    for row in build(SAMPLE / "pages", tmp_path, sources=[text_layer.read]).rows:
        ideal = SAMPLE / "ideal" / "predictions" / Path(row.document).with_suffix(".json")
        outputs = json.loads(ideal.read_bytes())["pages"][0]
        html = re.sub(r'<img alt="Bar chart. (.*?)">', r"\1", outputs["html"])  # a chart's words are in the layer
        verdicts += score(outputs | {"html": html}, read_tests(tmp_path / row.gt_path))
    assert len(verdicts) > 250
    assert [verdict for verdict in verdicts if verdict.result != "pass"] == []
