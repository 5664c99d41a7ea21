"""Pages without a sound text layer, scanned twins, and samples."""

import io
import json

import numpy as np
import pytest
from builder.folders import Folders
from builder.pdfs import OTHER_PROSE, PROSE, pdf, text
from PIL import Image, ImageFilter

from opb import pages
from opb.builder import ocr_agreement
from opb.builder.builder import build
from opb.builder.source import SourcePage
from opb.dataset import makers
from opb.ocr import writing
from opb.unit_tests.derive.places import squeezed
from opb.unit_tests.gold import read_tests
from opb.unit_tests.score import score
from opb.util.paths import shipped

SAMPLE = shipped() / "data" / "sample"
PAGE = pdf(text(PROSE) + text(OTHER_PROSE, y=500))
needs_engines = pytest.mark.skipif(bool(ocr_agreement.missing()), reason="RapidOCR or Tesseract is not installed")


@pytest.fixture
def no_engines(monkeypatch):
    monkeypatch.setattr(ocr_agreement, "missing", lambda: ["rapidocr", "tesseract"])


def picture_of(content, tmp_path, turn=0):
    (tmp_path / "page.pdf").write_bytes(content)
    file = io.BytesIO()
    pages.render(tmp_path / "page.pdf", dpi=150).rotate(turn, expand=True).save(file, "PNG")
    return file.getvalue()


def share_passed(gold_file, html):
    verdicts = score({"html": html}, [test for test in read_tests(gold_file) if test.output_type == "html"])
    return sum(verdict.result == "pass" for verdict in verdicts) / len(verdicts)


@pytest.mark.parametrize(
    "name", ["worn-minutes.pdf", "inspection-fax.png", "rotated-ledger.png", "arabic-leaflet.pdf", "japanese-guide.pdf"]
)
def test_the_amount_of_writing_is_estimated_in_any_script_and_either_way_up(name):
    true = len(squeezed((SAMPLE / "transcripts" / name).with_suffix(".txt").read_text("utf-8")))
    assert 0.5 < true / writing.characters(SAMPLE / "pages" / name) < 1.7


@pytest.mark.parametrize("blur", [0, 2, 12])
def test_grain_and_blotches_are_no_writing(tmp_path, blur):
    noise = Image.fromarray(np.random.default_rng(0).integers(256, size=(600, 500), dtype=np.uint8))
    levels = np.asarray(noise.filter(ImageFilter.GaussianBlur(blur)), float)
    Image.fromarray((255 * (levels - levels.min()) / np.ptp(levels)).astype(np.uint8)).save(tmp_path / "photo.png")
    assert writing.characters(tmp_path / "photo.png") == 0


@pytest.mark.parametrize("size", [(1, 1), (3, 4000), (4000, 3)])
def test_a_page_of_any_shape_is_measured(tmp_path, size):
    Image.new("L", size, "white").save(tmp_path / "page.png")
    assert writing.characters(tmp_path / "page.png") == 0


def test_without_engines_a_scan_tells_reading_from_not_reading(tmp_path, no_engines):
    blank = (SAMPLE / "pages" / "blank-page.pdf").read_bytes()
    made = Folders(tmp_path, sources=None, files={"a.png": picture_of(PAGE, tmp_path), "blank.pdf": blank})
    outputs = ["", '<img src="page.png" alt="A scanned page"><!-- image -->', PROSE[0], " ".join(PROSE + OTHER_PROSE)]
    nothing, placeholder, one_line, all_lines = (share_passed(made.gold_file(), html) for html in outputs)
    assert nothing == placeholder == 0 < one_line < 0.5
    assert all_lines == 1
    assert len(made.tests()) >= 10
    assert made.tests(page=1) == []
    assert made.built.evidence() == [(1, "the amount of ink alone")]


def test_a_stamp_does_not_make_a_scan_a_digital_page(tmp_path, no_engines):
    (tmp_path / "page.pdf").write_bytes(pdf(text(PROSE * 8)))
    image = pages.render(tmp_path / "page.pdf", dpi=100).convert("L")
    drawn = f"q 600 0 0 800 0 0 cm BI /W {image.width} /H {image.height} /CS /G /BPC 8 /F /AHx ID "
    stamp = "Received by the harbour office"
    made = Folders(
        tmp_path, sources=None, files={"a.pdf": pdf(f"{drawn}{image.tobytes().hex()} > EI Q " + text([stamp], y=150))}
    )
    assert made.built.scans == {made.rows[0].page_id}
    assert share_passed(made.gold_file(), stamp) < 0.25


def test_a_page_of_one_word_fails_on_an_empty_output(tmp_path):
    made = Folders(tmp_path, sources=None, files={"a.pdf": pdf(text(["Appendix"], y=400, size=30))})
    assert (share_passed(made.gold_file(), ""), share_passed(made.gold_file(), "Appendix")) == (0, 1)


@needs_engines
def test_two_engines_give_a_sideways_scan_its_words_and_their_places(tmp_path):
    made = Folders(tmp_path, sources=None, files={"a.png": picture_of(pdf(text(PROSE)), tmp_path, turn=90)})
    [test] = [test for test in made.tests("present") if test["args"]["content"].get("text") == PROSE[0]]
    [(left, top, right, bottom)] = test["args"]["content"]["place"]
    assert left < 0.12 < right < 0.14 and 0.5 < top < 0.6 and 0.9 < bottom < 0.93
    assert made.wanted("number") == ["12,480"]
    assert share_passed(made.gold_file(), " ".join(PROSE)) == 1
    marked = [
        name for name in ("rapidocr", "liteparse-ocr", "liteparse") if makers.made_tests(name, [test["derivation"]])
    ]
    assert marked == ["rapidocr", "liteparse-ocr"]


@needs_engines
def test_only_what_both_engines_read_is_asked_for(monkeypatch):
    from opb.ocr import reading

    both = [
        ("Annual report of the harbour", "Annual report of the harbour"),  # a running head
        ("the quay was rebuilt in stone last year", "the quay was rebuiIt in stone last year"),
        ("at a cost of 4,816 pounds to the har-", "at a cost of 4,316 pounds to the har-"),
        ("bour board where x is the depth", "bour board where x is the depth"),
        ("港湾の岸壁は昨年石で再建された", "港湾 の 岸壁 は 昨年 右 で 再建 され た"),
    ]

    def read_page(path, reader, languages):
        texts = [pair[reader == "tesseract"] for pair in both]
        places = [(0, 0.02, 1, 0.05), *[(0, 0.3, 1, 0.4)] * 4]
        lines = [
            reading.Line([0, 30 * n, 400, 30 * n + 20], line, squeezed(line), [], 0, False, False, places[n])
            for n, line in enumerate(texts)
        ]
        return reading.Reading(lines, 200)

    monkeypatch.setattr(reading, "read_page", read_page)
    evidence = ocr_agreement.read(SourcePage(SAMPLE / "pages" / "inspection-fax.png"), [])
    assert [passage.text for passage in evidence.passages] == [
        *("the quay was", "in stone last year", "at a cost of", "pounds to the", "board where", "is the depth"),
        *("港湾の岸壁は昨年", "で再建された"),
    ]
    assert evidence.numbers == []


def test_a_twin_has_the_same_tests_no_text_and_the_same_bytes_each_time(tmp_path):
    made = Folders(tmp_path, sources=None, files={"a.pdf": PAGE})
    mine = {"id": "mine", "test_type": "present", "args": {"content": {"text": "signal tower"}}}
    made.gold_file().write_text(json.dumps({"tests": [*made.tests(), mine]}))
    page, twin = made.rows = build(made.source, made.out, scans=True).rows
    assert twin.document == page.document
    assert made.wanted(page=1) == made.wanted(page=0)
    assert all("scanned_twin" in test["tags"] for test in made.tests(page=1))
    with pages.open_pdf(made.out / twin.doc_path) as scan:
        assert scan[0].get_textpage().count_chars() == 0
    grey = np.asarray(pages.render(made.out / twin.doc_path, long_edge=1000).convert("L"))
    (height, width), ink = grey.shape, np.argwhere(grey < 130)
    boxes = np.array([box for test in made.tests("present", 1) for box in test["args"]["content"].get("place", [])])
    assert [*boxes.min(axis=0)[:2], *boxes.max(axis=0)[2:]] == pytest.approx(
        [*(ink.min(axis=0)[::-1] / (width, height)), *(ink.max(axis=0)[::-1] / (width, height))], abs=0.008
    )
    again = build(made.source, tmp_path / "again", scans=True).rows[1]
    assert (tmp_path / "again" / again.doc_path).read_bytes() == (made.out / twin.doc_path).read_bytes()


def test_a_sample_takes_every_document_in_turn_and_only_grows(tmp_path):
    files = {"long.pdf": pdf(*[""] * 9), "short.pdf": pdf("", ""), "one.pdf": pdf(""), "long.p7.txt": "Seven"}
    made = Folders(tmp_path, files)
    samples = [build(made.source, made.out, sources=[], sample=count) for count in (1, 3, 5, 99)]
    ids = [{row.page_id for row in built.rows} for built in samples]
    assert [len(each) for each in ids] == [1, 3, 5, 12]
    assert ids[0] < ids[1] < ids[2] < ids[3]
    assert samples[0].rows[0].page_id.endswith("-p7")
    assert len({row.document for row in samples[1].rows}) == 3
    assert samples[0].found == 12
