"""OpenDataLoader: HTML and labelled blocks from a PDF's text layer. Each page starts Java."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from opb import pages
from opb.errors import OpbError
from opb.systems.contract import Call, Reading
from opb.systems.labels import Layout
from opb.systems.local.base import LocalParser, pdf_in_own_folder

NESTED = ("kids", "list items", "rows", "cells")


class OpenDataLoader(LocalParser, frozen=True):
    packages = ("opendataloader-pdf",)
    extra = "opendataloader"
    labels: ClassVar = {"form field": "form"}

    def prepare(self) -> None:
        super().prepare()
        if not shutil.which("java"):
            raise OpbError(
                f"{self.name} needs Java 11 or later: install it, as with `apt install default-jre-headless`"
            )

    def ask(self, page: Path, call: Call) -> Any:
        import opendataloader_pdf

        call.start_clock()
        if not pages.is_pdf(page):
            return {"html": "", "kids": [], "size": [1, 1]}
        with pdf_in_own_folder(page) as file:
            with pages.open_pdf(file) as pdf:
                size = pdf.get_page_size(0)
            opendataloader_pdf.convert(
                input_path=str(file),
                output_dir=str(file.parent),
                format="json,html",
                image_output="off",
                include_header_footer=True,
                quiet=True,
                timeout=call.seconds_left(),
            )
            html = file.with_suffix(".html").read_text("utf-8")
            kids = json.loads(file.with_suffix(".json").read_bytes())["kids"]
        return {"html": html.partition("<body>")[2].rpartition("</body>")[0].strip(), "kids": kids, "size": size}

    def read(self, reply: Any, request: str) -> Reading:
        width, height = reply["size"]
        layout = Layout(width, height, self.labels)
        for block in _blocks(reply["kids"]):
            left, bottom, right, top = block.get("bounding box") or (0, 0, 0, 0)
            layout.add(block["type"], [left, height - top, right, height - bottom], " ".join(_texts(block)))
        return Reading(html=reply["html"], blocks=layout.blocks, model=self.version(), notes=layout.notes)


def _blocks(kids: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A `text block` is only a frame around other blocks."""
    for kid in kids:
        yield from _blocks(kid.get("kids", [])) if kid["type"] == "text block" else [kid]


def _texts(block: dict[str, Any]) -> Iterator[str]:
    if block.get("content"):
        yield block["content"]
    for name in NESTED:
        for inner in block.get(name, []):
            yield from _texts(inner)
