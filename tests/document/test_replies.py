"""Raw replies as users save them: graded as they are, blocks included."""

import json
import random

import pytest
from unit_tests.helpers import parsed, written

import opb
from opb.document import loose_json
from opb.document.outputs import read_outputs
from opb.document.text import text_of
from opb.errors import OpbError
from opb.runs.predictions import box_frame, read_prediction

TABLE = "<table><tr><td>Rye</td><td>31</td></tr><tr><td>Oats</td><td>28</td></tr></table>"
DOTS = json.dumps(
    [
        {"bbox": [100, 100, 900, 200], "category": "Text", "text": "Crops"},
        {"bbox": [100, 400, 900, 800], "category": "Table", "text": TABLE},
    ]
)


def marker(label, top):
    return f"<|ref|>{label}<|/ref|><|det|>[[0, {top}, 999, 999]]<|/det|>\n"


def test_deepseeks_table_is_in_its_own_block():
    reply = marker("table", 333) + marker("table_caption", 0) + marker("table_footnote", 666) + f"In tonnes\n\n{TABLE}"
    blocks = read_outputs({"markdown": reply})["blocks"]
    assert [(block["label"], block["text"]) for block in blocks] == [
        ("caption", ""),
        ("footnote", "In tonnes"),
        ("table", "Rye 31 Oats 28"),
    ]
    assert blocks[2]["bbox"] == [0, 0.33333, 1, 1]


@pytest.mark.parametrize("name", ["page.md", "page.json"])
def test_boxes_in_pixels_need_their_scale(tmp_path, name):
    (tmp_path / name).write_text(DOTS)
    outputs = read_prediction(tmp_path / name)
    assert text_of(outputs["html"]) == "Crops\nRye\n31\nOats\n28"
    assert "blocks" not in outputs and "--box-scale" in outputs["notes"][0]
    assert read_prediction(tmp_path / name, (1000, 2000))["blocks"][1]["bbox"] == [0.1, 0.2, 0.9, 0.4]


def test_box_scales():
    frames = [box_frame(scale, lambda: (360, 720)) for scale in ("1000", "10x20", "1440px", "144dpi", "page")]
    assert frames == [(1000, 1000), (10, 20), (720, 1440), (720, 1440), (360, 720)]
    with pytest.raises(OpbError, match="expected what the boxes run up to"):
        box_frame("0", lambda: (1, 1))


def test_a_cut_table_keeps_its_whole_rows():
    assert text_of(read_outputs({"markdown": DOTS[: DOTS.index("28") + 1]})["html"]) == "Crops\nRye\n31"


@pytest.mark.parametrize("rounds", [["and the tide "], ["and the tide, ", "and the tide; ", "and a tide "]])
def test_a_looping_paragraph_keeps_its_beginning_and_still_fails_the_guards(rounds):
    reply = "The dyke held all night " + "".join(random.Random(0).choices(rounds, k=600)) + "and"
    assert len(read_outputs({"markdown": reply})["html"]) < 300
    tests = [written(name, content="The dyke held all night") for name in ("present", "no_excess_repeats")]
    assert [verdict.result for verdict in opb.score({"markdown": reply}, parsed(*tests))] == ["pass", "fail"]


def test_a_page_that_ends_with_equal_lines_is_no_loop():
    labels = "Return to sender, 12 Quay Street\n" * 60
    assert text_of(read_outputs({"markdown": labels})["html"]).count("sender") == 60


@pytest.mark.parametrize(
    "latex", [r"\frac{\theta}{2}", r"a \times \rho", r"$\nu = \beta \neq \tau$", r"\nu", r"\alpha"]
)
@pytest.mark.parametrize("ending", ['"}]', '",}]', ""])
def test_latex_survives_loose_json(latex, ending):
    for spelling in (latex, latex.replace("\\", "\\\\")):
        [found] = loose_json.objects('[{"text": "' + spelling + ending)
        assert (found.fields["text"], found.whole) == (latex, bool(ending))


def test_line_breaks_and_tabs_stay_what_they_are():
    for text in ("one\nuse\ttwo", "see\ne.g. this", "$\\alpha$\nu = 1"):
        assert next(loose_json.objects(json.dumps({"text": text}))).fields["text"] == text


def test_an_embedded_picture_takes_nothing_from_its_page():
    markdown = f"![Image](data:image/png;base64,{'QUJD' * 300_000})\n\nThe dyke held."
    assert text_of(read_outputs({"markdown": markdown})["html"]) == "The dyke held."
