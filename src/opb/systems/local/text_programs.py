"""pdftotext and pdftext: programs that print a PDF's text layer, with no layout and no OCR."""

import shutil
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar

from opb import pages
from opb.errors import OpbError
from opb.systems import markup
from opb.systems.contract import Call, Reading
from opb.systems.failures import PageFailed
from opb.systems.local.base import LocalParser, pdf_in_own_folder


class TextProgram(LocalParser, frozen=True):
    program: ClassVar[str]
    last_arguments: ClassVar[tuple[str, ...]] = ()  # after the file
    install: ClassVar[str]

    def gives(self) -> tuple[str, ...]:
        return ("html",)

    def only_by_name(self) -> bool:
        return True

    def prepare(self) -> None:
        if not shutil.which(self.program):
            raise OpbError(f"{self.name} needs the program {self.program}: install it with {self.install}")

    def ask(self, page: Path, call: Call) -> Any:
        if not pages.is_pdf(page):
            return {"text": ""}
        with pdf_in_own_folder(page) as pdf:
            done = subprocess.run([self.program, str(pdf), *self.last_arguments], capture_output=True)
        if done.returncode:
            said = done.stderr.decode(errors="replace")[-300:]
            raise PageFailed(f"{self.program} ended with {done.returncode}: {said}")
        return {"text": done.stdout.decode(errors="replace")}

    def read(self, reply: Any, request: str) -> Reading:
        paragraphs = (markup.element("p", text.strip()) for text in reply["text"].split("\n\n"))
        return Reading(html=markup.paragraphs(*paragraphs), model=self.version())


class Pdftotext(TextProgram, frozen=True):
    program = "pdftotext"
    last_arguments = ("-",)
    install = "`apt install poppler-utils` or `brew install poppler`"

    def versions(self) -> dict[str, str | None]:
        return {"pdftotext": _pdftotext_version(shutil.which(self.program))}


class Pdftext(TextProgram, frozen=True):
    """It pins a release of pypdfium2 that opb cannot use, so it lives in an environment of its own."""

    program = "pdftext"
    install = "`uv tool install pdftext` or `pipx install pdftext`"

    def versions(self) -> dict[str, str | None]:
        return {"pdftext": _pdftext_version(shutil.which(self.program))}


@cache
def _pdftotext_version(program: str | None) -> str | None:
    """It says `pdftotext version 22.12.0`."""
    return program and subprocess.run([program, "-v"], capture_output=True, text=True).stderr.split()[2]


@cache
def _pdftext_version(program: str | None) -> str | None:
    """The program has no flag for this, so its environment is asked."""
    folders = Path(program).resolve().parents[1].glob("lib/*/site-packages") if program else ()
    return next((found.version for found in metadata.distributions(name="pdftext", path=[*map(str, folders)])), None)
