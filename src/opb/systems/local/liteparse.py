"""LiteParse: Markdown and labelled blocks from a PDF's text layer, and from OCR if asked."""

import dataclasses
from pathlib import Path
from typing import Any, ClassVar

from opb.errors import OpbError
from opb.systems import upload
from opb.systems.contract import Call, Reading
from opb.systems.labels import Layout
from opb.systems.local.base import LocalParser
from opb.systems.local.tesseract import language_data

NANO = "ocria-nano"
EMPTY_PAGE = "```text\n\n```"  # its Markdown for a page without text


class LiteParse(LocalParser, frozen=True):
    packages = ("liteparse",)
    labels: ClassVar = {"grid_fallback": "text", "merged_table": "table", "rule": None}

    ocr_language: str | None = None  # None turns OCR off
    ocr_models: str | None = None  # its own, in place of Tesseract: `ocria-nano`, or with a release, `ocria-nano@1.5.0`

    def versions(self) -> dict[str, str | None]:
        return super().versions() | ({NANO: nano_version()} if self.ocr_models else {})

    def only_by_name(self) -> bool:
        return self.ocr_models is not None

    def prepare(self) -> None:
        super().prepare()
        self.ocr_settings()

    def ocr_settings(self) -> dict[str, Any]:
        if self.ocr_models:
            if not (pulled := nano_version()) or self.ocr_models not in (NANO, f"{NANO}@{pulled}"):
                has = f", not {NANO}@{pulled}" if pulled else ""
                raise OpbError(f"{self.name} needs {self.ocr_models}{has}: run `lit models pull {self.ocr_models}`")
            return {"ocr_enabled": True, "ocr_backend": NANO, "num_workers": 1}
        # Its own models, once pulled, are the default backend, and lay out a page even without OCR.
        if self.ocr_language is None:
            return {"ocr_enabled": False, "ocr_backend": "tesseract"}
        return {
            "ocr_enabled": True,
            "ocr_backend": "tesseract",
            "ocr_language": self.ocr_language,
            "tessdata_path": language_data(self.name, self.ocr_language),
            "num_workers": 1,
        }

    def ask(self, page: Path, call: Call) -> Any:
        import liteparse

        parser = liteparse.LiteParse(
            output_format="markdown", extract_blocks=True, keep_headers_footers=True, quiet=True, **self.ocr_settings()
        )
        result = parser.parse(upload.document(page, upload.Limits()).content)  # by name, a file needs its suffix
        parsed = result.pages[0]
        return {
            "markdown": result.text,
            "size": [parsed.width, parsed.height],
            "blocks": [
                {"kind": block.kind, "bbox": dataclasses.astuple(block.bbox), "text": block_text(block)}
                for block in parsed.blocks or []
                if block.bbox
            ],
        }

    def read(self, reply: Any, request: str) -> Reading:
        width, height = reply["size"]
        layout = Layout(width, height, self.labels)
        for block in reply["blocks"]:
            x, y, w, h = block["bbox"]
            layout.add(block["kind"], [x, y, x + w, y + h], block["text"])
        markdown = "" if reply["markdown"].strip() == EMPTY_PAGE else reply["markdown"]
        return Reading(markdown=markdown, blocks=layout.blocks, model=self.version(), notes=layout.notes)


def block_text(block: Any) -> str:
    rows = [" ".join(cell.text for cell in row) for row in [block.header, *(block.rows or [])] if row]
    return block.text or "\n".join(block.lines or rows)


def nano_version() -> str | None:
    from liteparse import models

    return next((model.version for model in models.list() if model.name == NANO and model.complete), None)
