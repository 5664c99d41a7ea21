"""Tesseract's command line, whose hOCR gives paragraphs and pictures with their boxes."""

import io
import os
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from opb import pages
from opb.errors import OpbError
from opb.systems import markup
from opb.systems.contract import Call, Reading
from opb.systems.failures import PageFailed
from opb.systems.labels import Layout
from opb.systems.local.base import LocalParser
from opb.util.hashing import file_hashes

STOCK_LANGUAGE = re.compile(r"[a-z]{3}(_(sim|tra|latn|cyrl|old|vert))*")
INSTALL = "`apt install tesseract-ocr`, `brew install tesseract` or `winget install UB-Mannheim.TesseractOCR`"


class Tesseract(LocalParser, frozen=True):
    language: str = "eng"
    dpi: int = 300
    psm: int = 3

    def versions(self) -> dict[str, str | None]:
        words = tesseract_says("--version").split()
        return {"tesseract": words[1] if words else None}

    def identity(self, request: str) -> dict[str, Any]:
        """Language data that is not a release's own may have been trained on since."""
        is_stock = all(map(STOCK_LANGUAGE.fullmatch, self.language.split("+"))) and "TESSDATA_PREFIX" not in os.environ
        if is_stock or not (folder := language_folder(self.name, self.language)):
            return super().identity(request)
        files = [Path(folder, f"{language}.traineddata") for language in self.language.split("+")]
        return super().identity(request) | {"data": file_hashes(files)}

    def prepare(self) -> None:
        language_folder(self.name, self.language)

    def ask(self, page: Path, call: Call) -> Any:
        image = io.BytesIO()
        pages.render(page, dpi=self.dpi).save(image, "PPM")
        command = ["tesseract", "stdin", "stdout", "-l", self.language, "--psm", str(self.psm)]
        if pages.is_pdf(page):  # for an image, Tesseract estimates the resolution from the size of its letters
            command += ["--dpi", str(self.dpi)]
        # Pages already run side by side, and Tesseract's own threads would fight over the cores.
        one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
        done = subprocess.run([*command, "hocr"], input=image.getvalue(), capture_output=True, env=one_thread)
        if done.returncode:
            raise PageFailed(f"tesseract ended with {done.returncode}: {done.stderr.decode(errors='replace')[-300:]}")
        return {"hocr": done.stdout.decode()}

    def read(self, reply: Any, request: str) -> Reading:
        hocr = LexborHTMLParser(reply["hocr"])
        [(_, _, width, height)] = map(box, hocr.css(".ocr_page"))
        layout = Layout(width, height)
        html = []
        for node in hocr.css(".ocr_par, .ocr_photo"):
            lines = list(node.iter())
            text = "\n".join(" ".join(line.text().split()) for line in lines).strip()
            if not lines:
                layout.add("figure", box(node))
            elif text:
                # Tesseract knows no headings: its `ocr_header` is any text that spans columns.
                layout.add("caption" if lines[0].attrs.get("class") == "ocr_caption" else "text", box(node), text)
                html.append(markup.element("p", text))
        return Reading(html="\n".join(html), blocks=layout.blocks, model=self.version())


def box(node: LexborNode) -> list[int]:
    """From a title such as `bbox 36 92 618 184; x_wconf 95`."""
    title = node.attrs.get("title") or ""
    return [int(edge) for edge in re.findall(r"bbox (\d+) (\d+) (\d+) (\d+)", title)[0]]


def language_folder(system: str, languages: str) -> str | None:
    """Check that Tesseract has these languages, such as `eng+deu`. Releases from 5.0 on say in which folder."""
    heading, _, installed = tesseract_says("--list-langs").partition("\n")
    if not heading:
        raise OpbError(f"{system} needs the program tesseract: install it with {INSTALL}")
    for language in languages.split("+"):
        if language not in installed.split():
            command = f"apt install tesseract-ocr-{language.replace('_', '-')}"
            raise OpbError(f"{system}: Tesseract has no language {language}: install it, as with `{command}`")
    return heading.split('"')[1] if '"' in heading else None


def language_data(system: str, languages: str) -> str:
    """The folder of these languages, for a parser that has Tesseract built in and would otherwise download them."""
    folder = language_folder(system, languages)
    if folder is None:
        raise OpbError(f"{system} needs Tesseract 5 or later, for its language data")
    return folder


@cache
def tesseract_says(flag: str) -> str:
    """Empty when Tesseract is not installed."""
    try:
        return subprocess.run(["tesseract", flag], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    except FileNotFoundError:
        return ""
