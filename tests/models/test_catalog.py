"""What the configs say of themselves."""

import pytest

import opb
from opb.cli import main
from opb.config import files as conf_files
from opb.errors import OpbError

STARRED = ["claude-opus-5.5", "claude-sonnet-5.5", "gemini"]
RUN_FOR_REAL = """command function granite-docling-258m liteparse liteparse-ocr markitdown opendataloader pdf-inspector
    pdfium pdfplumber pdftext pdftotext pymupdf4llm pymupdf4llm-ocr rapidocr tesseract"""


def test_the_list_shows_each_star_and_what_has_been_run(capsys, monkeypatch):
    """A config inherits both facts from the one that it builds on, which must not pass them on."""
    monkeypatch.setenv("COLUMNS", "200")
    main(["systems"])
    names = conf_files.names("system")
    rows = [row for row in map(str.split, capsys.readouterr().out.splitlines()) if row and row[0] in names]
    assert len(rows) == len(names) and all({"yes", "no"} & set(row) for row in rows)
    assert [row[0] for row in rows if "★" in row] == STARRED
    assert {row[0] for row in rows if "yes" in row} == set(RUN_FOR_REAL.split())


def test_another_model_has_no_star():
    assert not opb.system("gemini", model="gemini-4-argon").about.made_tests


@pytest.mark.parametrize("name", ["gemini-4-neon", "gpt-6-luna", "claude-haiku-5.5"])
def test_an_unknown_price_is_not_a_relatives(name):
    assert opb.system(name).estimate("html") is None


def test_an_endpoint_says_where_a_prompt_beside_the_weights_is(bare_engine, page):
    with pytest.raises(OpbError, match="set OPB_WEIGHTS_DIR to a copy of llamaindex/OCRia-1"):
        opb.system("endpoint", base_url=bare_engine("ocria-1").url).predict(page)
