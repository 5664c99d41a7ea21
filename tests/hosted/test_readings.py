"""What adapters make of pictures, blank pages and a vendor's own tags."""

import pytest
from unit_tests.helpers import parsed, written

import opb
from opb.document.outputs import read_outputs
from opb.document.text import text_of


def is_inside_a_figure(reading):
    tests = parsed(written("figure_text", content="Harbour Board"), written("page_near_empty", max={"value": 4}))
    return [verdict.result for verdict in opb.score({"markdown": reading.markdown}, tests)] == ["pass", "pass"]


@pytest.mark.parametrize(("kind", "label"), [("text", "seal"), ("text", "image"), ("image", None), ("table", "chart")])
def test_what_llamaparse_reads_in_a_picture_stays_in_its_figure(kind, label):
    item = {"type": kind, "md": "Harbour Board", "bbox": [{"x": 1, "y": 1, "w": 5, "h": 5, "label": label}]}
    reply = {
        "markdown": {"pages": [{"markdown": "Tide\n\nHarbour Board"}]},
        "items": {"pages": [{"page_width": 10, "page_height": 10, "items": [item]}]},
    }
    assert is_inside_a_figure(opb.system("llamaparse").translate(reply))


@pytest.mark.parametrize("label", ["Picture", "Chart", "seal"])
def test_what_nemotron_reads_in_a_picture_stays_in_its_figure(label):
    block = {"class": label, "bbox": [0.1, 0.1, 0.5, 0.5], "content": "Harbour Board"}
    reply = {"markdown": "Tide\n\nHarbour Board", "blocks": [block], "revision": "r"}
    assert is_inside_a_figure(opb.system("nemotron-3.5-parse").read(reply, "page"))


@pytest.mark.parametrize("result", [{"contents": []}, {"apiVersion": "1"}, {"contents": [{"kind": "document"}]}])
def test_a_blank_page_from_azure_is_an_empty_page(result):
    reading = opb.system("azure").translate({"status": "Succeeded", "result": result})
    assert (reading.markdown, reading.blocks) == ("", [])


def test_extends_tags_are_not_text():
    content = "<key_value><key>Port:</key><value>Leith</value></key_value>\n\n<page_number>7</page_number>"
    reading = opb.system("extend").translate({"output": {"chunks": [{"content": content}]}})
    assert text_of(read_outputs({"markdown": reading.markdown})["html"]) == "Port: Leith\n7"
