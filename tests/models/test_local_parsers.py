"""Each local parser that is installed, for real, on pages whose one line of text is in a known place."""

import os
from itertools import product

import pypdfium2
import pytest

import opb
from opb import pages
from opb.errors import OpbError
from opb.inference.call import Call
from opb.runs.records import Entry
from opb.systems.local import base, tesseract

TEXT_LAYER = ["liteparse", "pdfium", "pdfplumber", "markitdown", "pymupdf4llm", "docling"]
TEXT_LAYER += ["opendataloader", "pdf-inspector", "pdftext", "pdftotext"]
OCR = ["tesseract", "liteparse-ocr", "rapidocr", "pymupdf4llm-ocr"]
QUICK = {"docling": {"models": False}, "rapidocr": {"long_edge": 400}, "tesseract": {"dpi": 150}}
PDF = b"""%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/Contents 4 0 R %s
/Resources <</Font <</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>"""
# Each is seen as 300 by 200 points, with the text starting 30 from the left and 50 from the top.
SHEETS = {
    "plain": (b"/MediaBox[0 0 300 200]", b"1 0 0 1 30 150"),
    "cropped": (b"/MediaBox[0 0 500 500]/CropBox[100 50 400 250]", b"1 0 0 1 130 200"),
    "rotated": (b"/MediaBox[0 0 200 300]/Rotate 90", b"0 1 -1 0 50 30"),
}


def write_pdf(path, sheet="plain", text=b"Harbour tides & winds"):
    geometry, place = SHEETS[sheet]
    content = b"BT /F 14 Tf %s Tm (%s) Tj ET" % (place, text)
    pypdfium2.PdfDocument(PDF % (geometry, len(content), content)).save(path)
    return path


def read(name, page):
    """In this process, which spares the tests a worker's start."""
    system = opb.system(name, **QUICK.get(name, {}))
    try:
        system.prepare()
    except OpbError as missing:
        pytest.skip(str(missing))
    reading = system.read(system.ask(page, Call("page", Entry("key"), 60)), "page")
    assert reading.notes == [] and (reading.blocks is not None) == ("blocks" in system.gives())
    return reading.markdown if reading.html is None else reading.html, reading.blocks


def check_line(text, blocks):
    assert "Harbour tides" in text
    if blocks is not None:
        [block] = blocks
        assert block["bbox"] == pytest.approx([0.1, 0.19, 0.56, 0.26], abs=0.03)


@pytest.mark.parametrize(("name", "sheet"), [*product(TEXT_LAYER, SHEETS), *product(OCR, ["rotated"])])
def test_boxes_are_on_the_page_as_it_is_seen(name, sheet, tmp_path):
    check_line(*read(name, write_pdf(tmp_path / "no suffix", sheet)))


@pytest.mark.parametrize("name", TEXT_LAYER + OCR)
def test_an_image_is_read_by_ocr_or_else_is_empty(name, tmp_path):
    pages.render(write_pdf(tmp_path / "page.pdf"), dpi=150).save(tmp_path / "really-webp.png", "WEBP")
    text, blocks = read(name, tmp_path / "really-webp.png")
    if name in OCR:
        check_line(text, blocks)
    else:
        assert (text, blocks or []) == ("", [])


@pytest.mark.parametrize("name", TEXT_LAYER + OCR)
def test_a_blank_page_has_no_blocks(name, page):
    assert not read(name, page)[1]


@pytest.mark.parametrize("pulled", [None, "1.0.0"])
def test_liteparse_refuses_other_models_than_those_named(pulled, monkeypatch):
    monkeypatch.setattr("opb.systems.local.liteparse.nano_version", lambda: pulled)
    with pytest.raises(OpbError, match=r"lit models pull ocria-nano@1\.5\.0"):
        opb.system("liteparse-nano-1.5").prepare()
    assert opb.system("liteparse-nano").versions()["ocria-nano"] == pulled


def test_missing_ocr_models_stop_the_run(tmp_path, monkeypatch):
    pytest.importorskip("pdf_inspector")
    monkeypatch.setattr("os.environ", os.environ.copy())
    with pytest.raises(OpbError, match="could not load its OCR"):
        opb.system("pdf-inspector-ocr", model_directory=str(tmp_path)).load()


def test_text_stays_text(tmp_path):
    page = write_pdf(tmp_path / "page.pdf", text=b"<b>1 & 2")
    assert opb.system("pdfium").predict(page).outputs == {"html": "<p>&lt;b&gt;1 &amp; 2</p>"}


def test_a_missing_package_gives_its_command_and_a_release_is_part_of_the_identity(monkeypatch):
    system = opb.system("rapidocr")
    monkeypatch.setattr(base, "installed_version", lambda package: "1.0")
    identity = system.identity("page")
    monkeypatch.setattr(base, "installed_version", lambda package: None)
    assert system.identity("page") != identity
    with pytest.raises(OpbError, match=r"--extra rapidocr.*pip install .*rapidocr"):
        system.prepare()


@pytest.mark.parametrize(("name", "option"), [("tesseract", "language"), ("liteparse-ocr", "ocr_language")])
@pytest.mark.parametrize(
    ("says", "command"), [("", "apt install tesseract-ocr`"), ('List in "/data/":\neng\n', "tesseract-ocr-chi-sim")]
)
def test_a_missing_program_or_language_gives_its_command(name, option, says, command, monkeypatch):
    monkeypatch.setattr(tesseract, "tesseract_says", lambda flag: says)
    with pytest.raises(OpbError, match=command):
        opb.system(name, **{option: "eng+chi_sim"}).prepare()
