"""DocTags and DocLang. granite-docling-258m/ holds that model's real replies for pages of the sample."""

import os
import random
import re
from pathlib import Path

import pytest
from models.engine import completion

import opb
from opb.document.outputs import read_outputs
from opb.document.text import line_of
from opb.errors import OpbError
from opb.systems.local.granite_docling import is_in_a_loop
from opb.util import paths

REPLIES = {file.stem: file.read_text("utf-8") for file in Path(__file__).with_name("granite-docling-258m").iterdir()}
BOX = "<loc_50><loc_100><loc_250><loc_200>"
AT = "".join(f'<location value="{edge}"/>' for edge in (64, 128, 256, 384))
HIGHER = AT.replace("128", "32")


def read(reply):
    outputs = read_outputs({"markdown": reply})
    assert "notes" not in outputs
    return re.sub(r"\n\n", "", outputs["html"]), [block["label"] for block in outputs["blocks"]]


@pytest.mark.parametrize(
    ("tags", "html", "labels"),
    [
        ("", "", ""),
        (f"<section_header_level_1>{BOX}A<b> & c</section_header_level_1>", "<h2>A&lt;b&gt; &amp; c</h2>", "heading"),
        (f"<text>{BOX}# 1 *a*<text>{BOX}b</text>", "<p># 1 *a*</p><p>b</p>", "text text"),
        (f"<code>{BOX}<_C++_>a<b;\n  c</code>", "<pre><code>a&lt;b;\n  c</code></pre>", "code"),
        (f"<checkbox_selected>{BOX}Yes</checkbox_selected>", "<p>☒ Yes</p>", "form"),
        (f"<inline>{BOX}<text>if</text><formula>x</formula></inline>", "<p>if <math>x</math></p>", "text"),
        (
            f"<ordered_list><list_item>{BOX}a</list_item><unordered_list><list_item>{BOX}b</list_item></unordered_list>"
            "</ordered_list>",
            "<ol><li>a<ul><li>b</ul></ol>",
            "list list",
        ),
        (f"<ordered_list><list_item>{BOX}4. a</list_item></ordered_list>", "<ul><li>4. a</ul>", "list"),
        (
            f"<otsl>{BOX}<ched>A<lcel><nl><fcel>1<ecel><nl><caption>{BOX}T</caption></otsl>",
            '<table><tr><th colspan="2">A</th></tr><tr><td>1</td><td></td></tr></table><p>T</p>',
            "table caption",
        ),
        (
            f"<chart>{BOX}<bar_chart><fcel>May<fcel>4<nl><caption>{BOX}Rain</caption></chart>",
            '<figure><img alt="May 4"></figure><p>Rain</p>',
            "figure caption",
        ),
        (
            f"<key_value_region>{BOX}<key_0>{BOX}Name<link_1></key_0><value_1>{BOX}Jo</value_1></key_value_region>",
            "<p>Name</p><p>Jo</p>",
            "form",
        ),
    ],
)
def test_doctags(tags, html, labels):
    assert read(f"<doctag>{tags}</doctag><|end_of_text|>") == (html, labels.split())


@pytest.mark.parametrize(
    ("xml", "html", "labels"),
    [
        ("", "", ""),
        (f'<heading level="2">\n {AT}\n A &amp; <![CDATA[<b>]]></heading>', "<h2>A &amp; &lt;b&gt;</h2>", "heading"),
        (
            f"<text>{AT}H<subscript>2</subscript> <bold>if</bold> <formula>a < b</formula></text>",
            "<p>H<sub>2</sub> <b>if</b> <math>a &lt; b</math></p>",
            "text",
        ),
        ("<text>No box, <novel>yet</novel> text</text>", "<p>No box, yet text</p>", ""),
        (f'<page_header><layer value="furniture"/>{AT}7</page_header>', "<p>7</p>", "page_furniture"),
        (f'<text>{AT}<checkbox class="unselected"/>No</text>', "<p>☐ No</p>", "form"),
        (
            f'<list class="ordered"><ldiv><marker>3.</marker></ldiv><text>{AT}a</text><list><ldiv/>{AT}b</list>'
            f"<ldiv><marker>4.</marker></ldiv>{AT}c</list>",
            "<ul><li>3. a<ul><li>b</ul><li>4. c</ul>",
            "list list list",
        ),
        (
            f"<table>{AT}<caption>{HIGHER}T</caption><corn/><ched/>B<nl/><ucel/><fcel/><italic>4</italic><nl/></table>",
            '<p>T</p><table><tr><th rowspan="2"></th><th>B</th></tr><tr><td><i>4</i></td></tr></table>',
            "caption table",
        ),
        (
            f"<picture>{AT}<description>A gull</description><text>{AT}Pier 4</text></picture>",
            '<figure><img alt="A gull"><p>Pier 4</p></figure>',
            "figure",
        ),
    ],
)
def test_doclang(xml, html, labels):
    assert read(f'<doclang version="0.10">{xml}</doclang><|end_of_text|>') == (html, labels.split())


def test_each_has_its_own_scale():
    assert read_outputs({"markdown": f"<text>{BOX}a</text>"})["blocks"][0]["bbox"] == [0.1, 0.2, 0.5, 0.4]
    assert read_outputs({"markdown": f"<doclang><text>{AT}a"})["blocks"][0]["bbox"] == [0.125, 0.25, 0.5, 0.75]


def test_a_cut_table_keeps_its_whole_rows():
    html, _ = read(f"<doctag><otsl>{BOX}<fcel>1<fcel>2<nl><fcel>3<fc")
    assert html == "<table><tr><td>1</td><td>2</td></tr></table>"


def test_a_loop_whose_boxes_drift_is_kept_once():
    items = "".join(f"<list_item><loc_1><loc_{top}><loc_90><loc_{top + 9}>again</list_item>" for top in range(30))
    html, labels = read(f"<doctag><text>{BOX}Start</text><unordered_list>{items}<list_item>{BOX}ag")
    assert (line_of(html).replace("• ", ""), labels) == ("Start again", ["text", "list"])


def test_the_model_is_stopped_in_a_loop_and_not_in_an_empty_table():
    assert is_in_a_loop("".join(f"<text><loc_1><loc_{top}><loc_9><loc_499>again</text>\n" for top in range(400)))
    assert not is_in_a_loop(f"<otsl>{BOX}" + ("<ecel>" * 12 + "<nl>") * 40)


@pytest.mark.parametrize("name", REPLIES)
def test_a_real_reply_loses_no_word_and_shows_no_tag(name):
    reply = REPLIES[name]
    html, labels = read(reply)
    shown, written = (re.findall(r"\w+", re.sub("<[^<>]+>", " ", text)) for text in (html, reply))
    assert sorted(shown) == sorted(written)
    assert len(labels) == reply.count("<loc_") / 4


def test_a_real_slide():
    html, labels = read(REPLIES["slide"])
    assert "<ul><li>Couriers made 14.6 drops an hour on average<li>Parking" in html
    assert "<tr><td>On time</td><td>97.4%</td><td>91.8%</td></tr>" in html
    assert labels == ["heading", *["list"] * 3, "table", "figure", "caption", *["page_furniture"] * 2]


@pytest.mark.parametrize(
    ("name", "piece"),
    [
        ("permit-form", "<p>☒ Food stalls</p><p>☐ Alcohol</p>"),  # both are tagged as unselected
        ("software-manual", "<pre><code>[restore]\n  threads = 8\n"),
        ("software-manual", "<li>2. List the archive"),
        ("formula-sheet", "in millimetres.</p><table><tr><th>Material</th>"),  # the caption is written after the table
        ("invoice", "North Haven</p><p>Please quote"),  # its table has a box and no cells
    ],
)
def test_what_real_replies_showed(name, piece):
    assert piece in read(REPLIES[name])[0]


def test_broken_replies_never_raise_or_show_a_tag():
    chance = random.Random(0)
    tags = re.findall(r"<[^<>]+>|[^<]+", "".join(REPLIES.values())) + ["<picture>", "<ordered_list>", "<form>"] * 20
    xml = [AT, "a", "<nl/>", "<fcel/>", "<ldiv/>", "<![CDATA[b]]>"]
    xml += [f"<{end}{name}>" for name in ("text", "list", "table", "picture", "caption", "bold") for end in ("", "/")]
    for root, pieces in [("<doctag>", tags), ("<doclang>", xml)] * 100:
        reply = root + "".join(chance.choices(pieces, k=chance.randrange(80)))
        assert not re.search("<(loc|[a-z]cel|nl)", line_of(read_outputs({"markdown": reply})["html"])), reply


def test_a_server_that_drops_the_tags_stops_the_run(bare_engine, page):
    stripped = re.sub(r"<(?!loc_)[^<>]+>", "", REPLIES["receipt"])
    server = bare_engine("granite-docling-258m-served", completion(stripped))
    with pytest.raises(OpbError, match="llama-server with --special"):
        opb.system("endpoint", base_url=server.url).predict(page)


@pytest.mark.skipif("OPB_TEST_MODELS" not in os.environ, reason="takes minutes: set OPB_TEST_MODELS=1")
def test_the_model_itself():
    answer = opb.system("granite-docling-258m").predict(paths.shipped() / "data/sample/pages/receipt.pdf")
    assert "TOTAL EUR 17.31" in answer.outputs["html"]
    assert answer.outputs["blocks"][0]["label"] == "heading"
