"""PyMuPDF4LLM (AGPL, or a commercial licence): Markdown and labelled blocks, with Tesseract's OCR if asked."""

import io
from pathlib import Path
from typing import Any

from opb import pages
from opb.systems.contract import Call
from opb.systems.local.base import LocalParser, as_pdf
from opb.systems.local.tesseract import language_data

OCR_DPI = 150  # at which it draws a page for OCR


class PyMuPDF4LLM(LocalParser, frozen=True):
    packages = ("pymupdf4llm", "pymupdf-layout")
    extra = "pymupdf4llm"

    ocr_language: str | None = None  # None turns OCR off

    def only_by_name(self) -> bool:
        return self.ocr_language is not None

    def prepare(self) -> None:
        super().prepare()
        if self.ocr_language:
            language_data(self.name, self.ocr_language)

    def ask(self, page: Path, call: Call) -> Any:
        import pymupdf
        import pymupdf4llm

        ocr: dict[str, Any] = {"use_ocr": False}
        if self.ocr_language:
            from pymupdf4llm.ocr import tesseract_api

            pymupdf.set_messages(stream=io.StringIO())  # it would announce each page
            # Unless an engine is named, the result depends on which ones happen to be installed.
            ocr = {"use_ocr": True, "ocr_function": tesseract_api.exec_ocr, "ocr_language": self.ocr_language}
        call.start_clock()
        if not pages.is_pdf(page) and not self.ocr_language:
            return {"markdown": ""}
        content = page.read_bytes() if pages.is_pdf(page) else as_pdf(pages.render(page), OCR_DPI)
        with pymupdf.open(stream=content, filetype="pdf") as pdf:
            size = [pdf[0].rect.width, pdf[0].rect.height]
            [chunk] = pymupdf4llm.to_markdown(pdf, page_chunks=True, header=True, footer=True, **ocr)
        text = chunk["text"]
        blocks = [[box["class"], box["bbox"], text[slice(*box["pos"])].strip()] for box in chunk["page_boxes"]]
        return {"markdown": text, "size": size, "blocks": blocks}
