"""Find the documents in a folder, name their pages, and split them into one file a page."""

import io
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from PIL import Image

from opb import pages
from opb.builder.edits import RECORDS
from opb.dataset.manifest import name_key
from opb.errors import FileError, OpbError
from opb.util.hashing import digest

PAGE_SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".webp", ".gif", ".bmp")
ANSWER_SUFFIXES = (".html", ".htm", ".md", ".markdown", ".txt")  # the richest first
NO_DOCUMENTS = ".opb-pick"  # marks a folder of results
MAX_PAGES = 10_000  # of one document
_IMAGE_ERRORS = (OSError, ValueError, TypeError, KeyError, SyntaxError, EOFError, Image.DecompressionBombError)


class Document(NamedTuple):
    path: Path
    name: str  # the path from the source folder
    answers: dict[int, Path]  # the files beside it, by page; 0 for one that names no page

    def page_id(self, number: int) -> str:
        """Made from the path alone, so that adding or removing other files changes no id."""
        plain = unicodedata.normalize("NFKD", self.path.stem).encode("ascii", "ignore").decode()
        slug = "-".join(re.findall("[a-z0-9]+", plain.lower()))[:60] or "page"
        return f"{slug}-{digest(self.name)[:8]}-p{number}"


class Opened(NamedTuple):
    length: int  # in pages
    extract: Callable[[int], tuple[bytes, str]]  # a page's file and suffix, by its index
    pdf: pypdfium2.PdfDocument | None


def find(source: Path, notes: list[str]) -> list[Document]:
    """Every document under a folder. Hidden files and datasets built there earlier are left alone."""
    found: dict[str, Document] = {}
    for folder, folders, names in os.walk(source, onerror=lambda e: notes.append(f"{e.filename}: {e.strerror}")):
        folders[:] = sorted(name for name in folders if name[0] != "." and not _is_ours(Path(folder, name)))
        links = [Path(folder, name) for name in folders if Path(folder, name).is_symlink()]
        notes.extend(f"{link}: a link to a folder; not followed" for link in links)
        files = [Path(folder, name) for name in sorted(names) if name[0] != "."]
        answers = _answers(files)
        unused = set(files)
        for path in files:
            if path.suffix.lower() in PAGE_SUFFIXES:
                name = os.fsencode(path.relative_to(source).as_posix()).decode(errors="backslashreplace")
                beside = answers.get(name_key(path.stem), {}) | answers.get(name_key(path.name), {})
                document = Document(path, unicodedata.normalize("NFC", name), beside)
                if found.setdefault(document.page_id(1), document) is document:
                    unused -= {path, *beside.values()}
        notes.extend(f"{path}: neither a document nor the answer to one; skipped" for path in sorted(unused))
    return list(found.values())


def _is_ours(folder: Path) -> bool:
    return (folder / RECORDS).is_dir() or (folder / NO_DOCUMENTS).exists()


def _answers(files: list[Path]) -> dict[str, dict[int, Path]]:
    """The answer files by the name and page that they speak of: `report.md`, or `report.p3.md` for page 3."""
    answers: dict[str, dict[int, Path]] = {}
    for suffix in reversed(ANSWER_SUFFIXES):
        for path in files:
            if path.suffix.lower() == suffix:
                answers.setdefault(name_key(path.stem), {})[0] = path
                if paged := re.fullmatch(r"(.+)\.p0*([1-9]\d*)", name_key(path.stem)):
                    answers.setdefault(paged[1], {})[int(paged[2])] = path
    return answers


@contextmanager
def split(path: Path) -> Iterator[Opened]:
    """A document of one page is taken as it is."""
    if not path.is_file():
        raise FileError(path, "not a file")
    with ExitStack() as opened:
        pdf = None
        if pages.is_pdf(path):
            pdf = opened.enter_context(pages.open_pdf(path))
            pdf.init_forms()
            count, extract = len(pdf), partial(_pdf_page, pdf)
        else:
            image = opened.enter_context(pages.open_image(path))
            count, extract = _count_frames(image, path), partial(_frame, image)
        if not 0 < count <= MAX_PAGES:
            raise FileError(path, f"has {count:,} pages, and a document may have 1 to {MAX_PAGES:,}")
        yield Opened(count, extract if count > 1 else lambda index: _whole(path), pdf)


def _count_frames(image: Image.Image, path: Path) -> int:
    try:
        return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    except _IMAGE_ERRORS as error:
        raise FileError(path, f"damaged image: {error}") from error


def _whole(path: Path) -> tuple[bytes, str]:
    if pages.is_pdf(path):  # reading its text layer will show whether it can be drawn
        pages.check_size(path)
        return path.read_bytes(), ".pdf"
    pages.check_page(path)
    return path.read_bytes(), path.suffix.lower()


def _pdf_page(pdf: pypdfium2.PdfDocument, index: int) -> tuple[bytes, str]:
    return pages.pdf_page(pdf, index), ".pdf"


def _frame(image: Image.Image, index: int) -> tuple[bytes, str]:
    try:
        image.seek(index)
        if image.width * image.height > pages.MAX_PIXELS:
            raise OpbError(f"larger than the limit of {pages.MAX_PIXELS:,} pixels a page")
        flat = pages.flatten(image).convert(image.mode if image.mode in ("1", "L") else "RGB")
    except _IMAGE_ERRORS as error:
        raise OpbError(f"damaged: {error}") from error
    file = io.BytesIO()
    flat.save(file, "PNG", dpi=image.info.get("dpi"))
    return file.getvalue(), ".png"
