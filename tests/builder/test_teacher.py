"""A teacher's output gives tests only where the page confirms it."""

import json

from builder.pdfs import PROSE, pdf, text
from PIL import Image

from opb.builder import text_layer
from opb.builder.source import SourcePage
from opb.builder.teacher import Outputs, Teacher
from opb.unit_tests.derive.questions import derive

ROWS = [["Ship", "Crew", "Tons"], ["Tern", "14", "3,105"], ["Gannet", "27", "8,642"]]


def table(rows):
    head, *body = rows
    lines = [f"<th>{'</th><th>'.join(head)}</th>", *(f"<td>{'</td><td>'.join(row)}</td>" for row in body)]
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


def outputs(system, page, **prediction):
    file = page.with_name(f"{system}.json")
    file.write_text(json.dumps(prediction))
    return Outputs(system, {page.name: file})


def cells_taught(tmp_path, rows):
    drawn = [text([cell], 50 + 100 * x, 500 - 20 * y) for y, row in enumerate(ROWS) for x, cell in enumerate(row)]
    (page := tmp_path / "page.pdf").write_bytes(pdf(text(PROSE) + "".join(drawn)))
    evidence = Teacher(outputs("wise", page, html=table(rows)))(SourcePage(page), [text_layer.read(SourcePage(page))])
    tests = derive("page", [evidence])
    assert {test["derivation"] for test in tests} == {"teacher:wise"}
    return {test["args"]["cell"]["text"] for test in tests if test["test_type"] == "table_cell"}


def test_a_cell_is_confirmed_by_its_text_its_row_and_its_column(tmp_path):
    assert cells_taught(tmp_path, ROWS) >= {"14", "3,105", "27", "8,642"}
    misread = cells_taught(tmp_path, [ROWS[0], ["Tern", "14", "3,705"], ROWS[2]])
    assert "3,705" not in misread and "27" in misread
    assert not {"3,105", "8,642"} & cells_taught(
        tmp_path, [ROWS[0], ["Tern", "14", "8,642"], ["Gannet", "27", "3,105"]]
    )
    assert not {"14", "3,105"} & cells_taught(tmp_path, [ROWS[0], ["Tern", "3,105", "14"], ROWS[2]])


def test_on_a_scan_a_second_reader_must_confirm_the_words(tmp_path):
    Image.new("L", (60, 80), 200).save(page := tmp_path / "page.png")
    invented = "The captain then sang eleven songs about the moon"
    own = outputs("wise", page, html=f"<p>{PROSE[0]}</p><p>{invented}</p>")
    assert Teacher(own)(SourcePage(page), []) is None
    blocks = [{"label": "text", "bbox": [0, 0.2, 1, 0.3], "text": " ".join(PROSE)}]
    [test] = derive("page", [Teacher(own, outputs("tesseract", page, html="", blocks=blocks))(SourcePage(page), [])])
    assert test["args"]["content"]["text"] in PROSE[0]
    assert test["derivation"] == "teacher:wise/tesseract"
