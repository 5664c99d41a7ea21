"""pdf-inspector: Markdown from a PDF's text layer, and from PP-OCR if asked. No layout."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from opb import pages
from opb.errors import OpbError
from opb.systems import secrets, upload
from opb.systems.contract import Call
from opb.systems.local.base import LocalParser, as_pdf, installed_version
from opb.util import paths

DPI = 150  # at which its OCR draws a page
# Its OCR loads two shared libraries. Each variable's default is the copy in this package.
LIBRARIES = {
    "PDFIUM_LIB_PATH": ("pypdfium2_raw", "*pdfium.*"),
    "ORT_DYLIB_PATH": ("onnxruntime", "capi/*onnxruntime.*"),
}


class PdfInspector(LocalParser, frozen=True):
    packages = ("pdf-inspector", "onnxruntime")
    extra = "pdf-inspector"

    ocr: Literal["auto", "force"] | None = None  # `auto` reads only the pages whose text layer it rejects
    model_directory: str | None = None  # holds the OCR models, which are then not downloaded

    incidental = frozenset({"model_directory"})  # it accepts only the files whose checksums it knows

    def gives(self) -> tuple[str, ...]:
        return ("html",)

    def versions(self) -> dict[str, str | None]:
        return super().versions() if self.ocr else {"pdf-inspector": installed_version("pdf-inspector")}

    def only_by_name(self) -> bool:
        return self.ocr is not None

    def load(self) -> None:
        if self.ocr:
            _load_ocr(self)

    def ask(self, page: Path, call: Call) -> Any:
        import pdf_inspector

        call.start_clock()
        if not pages.is_pdf(page):
            return {"markdown": self.with_ocr(as_pdf(pages.render(page), DPI), self.ocr) if self.ocr else ""}
        pdf = upload.document(page, upload.Limits()).content
        markdown = self.with_ocr(pdf, self.ocr) if self.ocr else pdf_inspector.process_pdf_bytes(pdf).markdown
        return {"markdown": markdown or ""}

    def with_ocr(self, pdf: bytes, mode: Literal["auto", "force"]) -> str:
        import pdf_inspector

        folder = self.model_directory and str(paths.resolve(self.model_directory))
        options: dict[str, Any] = {"mode": mode, "dpi": DPI, "model_directory": folder, "offline": bool(folder)}
        markdown: str = pdf_inspector.process_pdf_with_ocr_bytes(pdf, **options).markdown
        return markdown


@cache
def _load_ocr(system: PdfInspector) -> None:
    """Read a blank page, so that missing models stop the run rather than fail each scan."""
    for variable, (package, pattern) in LIBRARIES.items():
        spec = find_spec(package)
        for library in Path(spec.origin).parent.glob(pattern) if spec and spec.origin else ():
            os.environ.setdefault(variable, str(library))
    try:
        system.with_ocr(as_pdf(Image.new("RGB", (DPI, DPI), "white"), DPI), "force")
    except (ValueError, RuntimeError, OSError) as error:
        raise OpbError(f"{system.name} could not load its OCR: {secrets.safe_message(str(error))}") from error
