"""Replies as models really end them: cut, looping, fenced, or with broken markup."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from models import replies
from models.engine import completion

import opb
from opb.document import loops
from opb.document.markdown import to_html
from opb.systems.failures import PageFailed

FAMILIES = {
    "chandra": "chandra-ocr-2",
    "qwen": "qwen3.5-122b-a10b",
    "dots": "dots.mocr",
    "infinity": "infinity-parser2-pro",
    "hunyuan": "hunyuanocr-1.5",
    "lighton": "lightonocr-3-4b",
    "deepseek": "deepseek-ocr-2",
    "unlimited-ocr-2": "unlimited-ocr-2",
    "unlimited": "unlimited-ocr",
    "olmocr": "olmocr-2",
    "nanonets": "nanonets-ocr2-3b",
}
SYSTEMS = {family: opb.system(name) for family, name in FAMILIES.items()}


def read(family, text, finish="stop"):
    reply = completion(text, finish) | {"image_size": [392, 588], "turn": 0, "tokens": None, "revision": "r"}
    reading = SYSTEMS[family].read(reply, "page")
    if reading.html is None:
        reading.html = to_html(reading.markdown)
    return reading


def words(reading):
    return " ".join(re.sub(r"<[^>]+>", " ", reading.html).split())


def div(label, content, box="100 100 900 200"):
    return f'<div data-label="{label}" data-bbox="{box}">{content}</div>'


@pytest.mark.parametrize("family", FAMILIES)
def test_a_reply_cut_anywhere_gives_a_beginning_of_the_page(family):
    text = replies.CHAT[family]
    whole = read(family, text)
    kept = []
    for length in range(text.index("Tide"), len(text), 3):
        try:
            reading = read(family, text[:length], "length")
        except PageFailed as failure:
            assert failure.cause == "cut" and not kept
            continue
        assert words(whole).startswith(words(reading).rstrip("$ "))
        finished = (reading.blocks or [])[:-1]
        assert finished == (whole.blocks or [])[: len(finished)]
        assert "cut off" in reading.notes[-1]
        kept.append(words(reading))
    assert "Port 4" in kept[-1]


@pytest.mark.parametrize(
    ("family", "start", "unit"),
    [
        ("chandra", div("Text", "<p>Start</p>"), div("Text", "<p>again</p>")),
        (
            "chandra",
            div("Text", "<p>Start</p>") + '<div data-label="Table" data-bbox="1 1 9 9"><table>',
            "<tr><td>again</td></tr>",
        ),
        (
            "infinity",
            '[{"bbox":[1,1,9,9],"category":"text","text":"Start"},',
            '{"bbox":[1,1,9,9],"category":"text","text":"again"},',
        ),
        ("lighton", "![text](1,1,90,90) Start\n", "![text](1,1,90,90) again\n"),
        ("nanonets", "Start\n\n", "again\n"),
    ],
)
@pytest.mark.parametrize("missing", [1, 3, 5])
def test_one_round_of_a_loop_is_kept(family, start, unit, missing):
    text = (start + unit * 300)[:-missing]
    assert loops.is_looping(text)
    reading = read(family, text, "length")
    assert words(reading) == "Start again"
    assert reading.html.count("<table") == reading.html.count("</table>")


def test_a_loop_whose_boxes_drift_is_kept_once():
    text = div("Text", "Start") + "".join(div("Text", "again", f"1 {top} 900 {top + 5}") for top in range(200))
    assert words(read("chandra", text + "<div da", "length")) == "Start again"


def test_a_finished_reply_keeps_its_repeats():
    assert words(read("nanonets", "again\n" * 40)).count("again") == 40


@pytest.mark.parametrize("family", FAMILIES)
def test_a_finished_empty_reply_is_a_blank_page(family):
    reading = read(family, "")
    assert (reading.html, reading.blocks or [], reading.notes) == ("", [], [])


@pytest.mark.parametrize(
    ("family", "text", "expected", "labels"),
    [
        ("chandra", div("Blank-Page", ""), "", []),
        (
            "chandra",
            div("Text", '<div data-bbox="1 1 5 5">one</div>two') + div("Form", "x"),
            "one two x",
            ["text", "form"],
        ),
        ("chandra", div("Text", "one")[:-6] + div("Caption", "two"), "one two", ["text", "caption"]),
        ("chandra", "```html\nlead" + div("Text", "one") + "tail\n```", "lead one tail", ["text"]),
        ("chandra", div("Text", "<math>a<b>c</math> and more"), "a&lt;b>c and more", ["text"]),
        ("chandra", div("Figure", '<img alt="A chart"/><table><tr><td>9</td></tr></table>'), "", ["figure"]),
        ("chandra", div("Complex-Block", "<p>printed</p>"), "printed", ["figure"]),
        (
            "qwen",
            '<div class="text" data-bbox="1 1 9 9">$a<b \\le c$ or $i<p$</div>',
            "$a&lt;b \\le c$ or $i&lt;p$",
            ["text"],
        ),
        (
            "qwen",
            "<html><body><h2 data-bbox='1 1 9 9'>Tide</h2><img data-bbox=\"1 1 9 9\"><p>log</p></body></html>",
            "Tide log",
            ["heading", "figure"],
        ),
        ("infinity", "[]", "", []),
        ("infinity", "No JSON *here*", "No JSON here", []),
        ("infinity", '[[{"bbox":[1,1,9,9],"category":"figure","text":""}]]', "", ["figure"]),
        (
            "infinity",
            '[{"bbox":[1,1,9,9],"category":"text","text":"a "b", c"},{"category":"title","text":"d","bbox":[1,1,9,9]}]',
            'a "b", c d',
            ["text", "heading"],
        ),
        (
            "infinity",
            r'[{"bbox":[1,1,9,9],"category":"formula","text":"\frac{x_{[i]}, y}{2}"}]',
            r"$$ \frac{x_{[i]}, y}{2} $$",
            ["equation"],
        ),
        (
            "infinity",
            r'[{"bbox":[1,1,9,9],"category":"formula","text":"\alpha\theta\\pi"}]',
            r"$$ \alpha\theta\pi $$",
            ["equation"],
        ),
        ("dots", '[{"bbox":[1,1,9,9],"category":"Picture"}]', "", ["figure"]),
        (
            "hunyuan",
            '[{"layout_type":"para","bbox":"(1,1),(9,1),(9,9),(1,9)","text":"$ Just prose $"}]',
            "Just prose",
            ["text"],
        ),
        ("lighton", "lead\n![text](1,1,90,90)\none\n![text+](1,1,90,90) two", "lead one two", ["text", "text"]),
        ("lighton", r"![text](1,1,90,90) \$x^2\$ costs \$5, or \$6", "$x^2$ costs $5, or $6", ["text"]),
        ("lighton", "![chart](1,1,90,90) | a |\n|-|\n| 9 |\n![code](1,1,90,90) a*b*c", "a*b*c", ["figure", "code"]),
        ("lighton", "![code](1,1,90,90)\n```\nopen\n![title](1,1,90,90) Tide", "open Tide", ["code", "heading"]),
        (
            "deepseek",
            "<|ref|>text<|/ref|><|det|>[[1, 1, 9, 9], [20, 1, 29, 9]]<|/det|>\none<｜end▁of▁sentence｜>",
            "one",
            ["text", "text"],
        ),
        ("unlimited", "<|det|>text [[1, 1, 9, 9]]<|/det|>one\n<|det|>text<|/det|>two", "one two", ["text"]),
        (
            "unlimited-ocr-2",
            "<BLOCK> cross_text [1，1，9，9，7] one $ x $\n<MERGE><BLOCK>text[1,1,9,9]<FORK>[non-text]two",
            "one $x$ two",
            ["text", "text"],
        ),
        (
            "unlimited-ocr-2",
            "<PAGE>text[1,1,9,9]<FORK>one\nlist[1,2,3,4] = 5\nfooter[1,1,9,9]<FORK>2",
            "one list[1,2,3,4] = 5 2",
            ["text", "page_furniture"],
        ),
        ("olmocr", replies.FRONT.format(True, 0).strip(), "", []),
        ("nanonets", "<img>A blue anchor</img> Tide <watermark>DRAFT</watermark>", "Tide DRAFT", []),
    ],
)
def test_grammar(family, text, expected, labels):
    reading = read(family, text)
    assert (words(reading), [block["label"] for block in reading.blocks or []]) == (expected, labels)


@pytest.mark.parametrize("marker", ["title<LEVEL3>[1,1,9,9]", "title[1,1,9,9]<LEVEL3>"])
def test_a_headings_level(marker):
    assert read("unlimited-ocr-2", f"<BLOCK>{marker}<FORK>Tide log").html.strip() == "<h3>Tide log</h3>"


def test_a_description_becomes_alt_text():
    assert read("chandra", div("Image", '<img alt="A gull"/><p>It is "white"</p>')).html == (
        '<img alt="A gull It is &quot;white&quot;">'
    )
    assert 'alt="A gull"' in read("nanonets", "<img>A gull</img>").html


def test_an_unknown_label_or_a_bad_box_is_noted_and_loses_no_text():
    reading = read("chandra", div("Marginalia", "one") + div("Text", "two", "1 2 three"))
    assert words(reading) == "one two" and len(reading.blocks) == 1
    assert "Marginalia" in reading.notes[0] and "box" in reading.notes[1]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('ab "\\{}[],:\n', min_size=1).map(lambda text: f"x{text}x"), min_size=1, max_size=4))
def test_valid_json_is_read_exactly(texts):
    reply = json.dumps([{"bbox": [1, 1, 9, 9], "category": "text", "text": text} for text in texts], indent=1)
    assert [block["text"] for block in read("infinity", reply).blocks] == texts


PIECES = [piece for text in replies.CHAT.values() for piece in re.findall(r"<[^<>]*>|\w+|.", text)]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(FAMILIES)),
    st.lists(st.sampled_from(PIECES), max_size=9),
    st.integers(0, 400),
    st.integers(0, 30),
)
def test_no_damage_breaks_a_reader(family, noise, start, length):
    text = replies.CHAT[family]
    for block in read(family, text[:start] + "".join(noise) + text[start + length :]).blocks or []:
        x0, y0, x1, y1 = block["bbox"]
        assert 0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1


def test_a_pipelines_chart_data_becomes_alt_text():
    chart = {"label": "chart", "bbox": [1, 1, 9, 9], "content": replies.TABLE}
    reply = {"markdown": f"Tide\n\n{replies.TABLE}", "blocks": [chart], "size": [10, 10], "revision": "r"}
    assert opb.system("minicpm-ocr-1.0").read(reply, "page").markdown == 'Tide\n\n<img alt="Port 4">'
