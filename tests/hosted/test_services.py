"""What is particular to each parsing service."""

import pytest
from hosted.server import KEY
from hosted.vendors import BOXES, PICTURE, TABLE, TITLE, polygon

import opb
from opb.systems.hosted.service import dig


@pytest.mark.parametrize("name", ["datalab-fast", "reducto"])
def test_a_signed_link_gets_no_key_and_its_403_is_not_the_accounts(start, name, page):
    vendor, system = start(name)
    vendor.signed, vendor.trouble["download"] = True, [(403, b"expired", {})]
    assert TITLE in system.predict(page).outputs["html"]
    assert (vendor.calls["submit"], vendor.calls["download"]) == (1, 2)


def test_a_poll_address_on_another_host_is_not_visited(start, page):
    (elsewhere, _), (vendor, system) = start("azure"), start("azure")
    vendor.trouble["submit"] = [(202, b"", {"Operation-Location": f"{elsewhere.url}/analyzerResults/j1"})]
    assert system.predict(page).error is None and not elsewhere.calls


def test_a_key_echoed_in_a_reply_is_not_stored(start, page):
    vendor, system = start("datalab-fast")
    vendor.edit = lambda reply: reply.update(metadata={"key": KEY})
    assert system.predict(page).requests["page"].attempts[0].reply["metadata"] == {"key": "[key]"}


def test_azure_resources_share_answers_and_stand_ins_do_not(monkeypatch):
    monkeypatch.delenv("CONTENTUNDERSTANDING_ENDPOINT", raising=False)
    unset = opb.system("azure").identity("page")
    assert opb.system("azure", base_url="https://ours.services.ai.azure.com/").identity("page") == unset
    monkeypatch.setenv("CONTENTUNDERSTANDING_ENDPOINT", "http://127.0.0.1:1")
    assert opb.system("azure").identity("page") != unset


@pytest.mark.parametrize(
    ("name", "trouble"),
    [
        ("datalab-fast", (429, {"detail": "Page rate limit exceeded for this team"}, {})),
        ("reducto", {"status": "Failed", "error": {"code": 500, "name": "GPU_UNAVAILABLE", "message": ""}}),
        ("extend", {"status": "FAILED", "failureReason": "OCR_ERROR"}),
    ],
)
def test_a_job_lost_by_the_vendor_is_submitted_anew(start, page, name, trouble):
    vendor, system = start(name)
    vendor.trouble["poll"] = [trouble]
    assert (system.predict(page).error, vendor.calls["submit"]) == (None, 2)


def test_reducto_403_may_be_the_pages_or_the_accounts(start, page):
    vendor, system = start("reducto")
    vendor.trouble["upload"] = [
        vendor.error(403, text) for text in ("No plan: see the documentation", "Locked document")
    ]
    with pytest.raises(opb.OpbError, match="account"):
        system.predict(page)
    assert "Locked" in system.predict(page).error.message


def test_extend_without_credits_stops_and_later_submits_anew(start, page):
    vendor, system = start("extend")
    vendor.trouble["poll"] = [{"status": "FAILED", "failureReason": "OUT_OF_CREDITS"}]
    with pytest.raises(opb.OpbError, match="OUT_OF_CREDITS"):
        system.predict(page)
    assert (system.predict(page).error, vendor.calls["submit"]) == (None, 2)


@pytest.mark.parametrize(
    ("name", "path", "field"),
    [
        ("datalab-fast", ("chunks", "blocks", 0), "block_type"),
        ("reducto", ("result", "result", "chunks", 0, "blocks", 0), "type"),
        ("llamaparse", ("items", "pages", 0, "items", 0), "type"),
        ("mistral", ("pages", 0, "blocks", 0), "type"),
        ("extend", ("output", "chunks", 0, "blocks", 0), "type"),
        ("azure-di", ("analyzeResult", "paragraphs", 0), "role"),
        ("textract", ("Blocks", -4), "BlockType"),
        ("google-docai", ("document", "documentLayout", "blocks", 0, "textBlock"), "type"),
    ],
)
def test_an_unknown_block_type_is_noted_and_costs_nothing(start, name, path, field):
    vendor, system = start(name)
    reply = vendor.answer()
    dig(reply, *path)[field] = "LAYOUT_HOLOGRAM"
    reading, usual = system.read(reply, "page"), system.read(vendor.answer(), "page")
    assert "HOLOGRAM" in reading.notes[0] and reading.blocks[0]["label"] == "text"
    assert (reading.html, reading.markdown) == (usual.html, usual.markdown)


@pytest.mark.parametrize(
    ("degrees", "box"), [(90, [0.1, 0.4, 0.15, 0.9]), (180, [0.4, 0.85, 0.9, 0.9]), (-90, [0.85, 0.1, 0.9, 0.6])]
)
def test_extend_boxes_are_turned_back(start, degrees, box):
    vendor, system = start("extend")
    reply = vendor.answer()
    reply["output"]["metadata"]["pages"][0]["rotationApplied"] = degrees
    assert system.read(reply, "page").blocks[1]["bbox"] == box


def test_extend_boxes_in_pixels_on_a_page_in_points(start):
    vendor, system = start("extend")
    reply = vendor.answer()
    for block in reply["output"]["chunks"][0]["blocks"]:
        block["metadata"]["page"].update(width=612, height=792)
    assert [block["bbox"] for block in system.read(reply, "page").blocks] == list(BOXES.values())


def test_reducto_spares_printed_words_that_equal_a_description(start):
    vendor, system = start("reducto")
    reply = vendor.answer()
    (chunk,) = reply["result"]["result"]["chunks"]
    chunk["content"], chunk["blocks"][1]["content"] = chunk["content"].replace(TITLE, PICTURE), PICTURE
    assert f'{PICTURE}\n\n{TABLE}\n\n<figure><img alt="{PICTURE}">' in system.read(reply, "page").markdown


def test_llamaparse_boxes_slice_their_item_and_a_chart_is_a_figure(start):
    vendor, system = start("llamaparse")
    reply = vendor.answer()
    _, heading, table, _ = reply["items"]["pages"][0]["items"]
    heading["bbox"][0].update(start_index=2, end_index=5)
    table["bbox"][0]["label"] = "chart"
    reading = system.read(reply, "page")
    assert reading.blocks[1]["text"] == "Tide" and reading.blocks[2]["label"] == "figure"
    assert f"<figure>\n\n{TABLE}\n\n</figure>" in reading.markdown


@pytest.mark.parametrize(("late_polls", "usd"), [(3, 25 * 0.00125), (99, 0.03125)])
def test_llamaparse_waits_a_little_for_its_bill(start, page, late_polls, usd):
    vendor, system = start("llamaparse")
    vendor.edit = lambda reply: vendor.calls["poll"] <= late_polls and reply["job"].update(usage={"credits": None})
    assert system.predict(page).cost_usd == pytest.approx(usd)


def test_azure_captions_and_formulas_replace_their_paragraphs(start):
    vendor, system = start("azure-di")
    reply = vendor.answer()
    root = reply["analyzeResult"]
    caption = {"content": "Figure 1", **vendor.place([1, 10, 3, 10.5], {"offset": 500, "length": 8})}
    root["figures"][0]["caption"] = caption
    root["paragraphs"] += [caption, {"content": "x", **vendor.place([1, 9, 3, 9.5], {"offset": 600, "length": 7})}]
    formula = {
        "kind": "display",
        "value": "x",
        "polygon": polygon([1, 9, 3, 9.5]),
        "span": {"offset": 603, "length": 1},
    }
    root["pages"][0]["formulas"] = [formula, formula | {"kind": "inline"}]
    assert [block["label"] for block in system.read(reply, "page").blocks] == [*BOXES, "caption", "equation"]


def test_textract_merged_cells_lists_and_stray_lines(start):
    vendor, system = start("textract")
    parts = vendor.answer()["Blocks"]

    def part(name, kind, *children, **fields):
        return {"Id": name, "BlockType": kind, "Relationships": [{"Type": "CHILD", "Ids": children}], **fields}

    (table,) = (part for part in parts if part["BlockType"] == "TABLE")
    table["Relationships"].append({"Type": "MERGED_CELL", "Ids": ["m"]})
    parts += [
        part("m", "MERGED_CELL", *table["Relationships"][0]["Ids"][:2], RowIndex=1, ColumnIndex=1, ColumnSpan=2),
        part("list", "LAYOUT_LIST", "item"),
        part("item", "LAYOUT_TEXT", "line"),
        part("line", "LINE", Text="a <b"),
        part("stray", "LINE", Text="alone"),
    ]
    html = system.read({"Blocks": parts}, "page").html
    assert '<tr><th colspan="2">Day Depth</th></tr>' in html
    assert html.endswith("<ul><li>a &lt;b</li></ul>\n<p>alone</p>") and html.count("&lt;b") == 1
