"""Page files: a one-page PDF or an image. The content says which, never the name."""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps, UnidentifiedImageError

from opb import fonts
from opb.errors import FileError, OpbError

MAX_BYTES = 200_000_000
MAX_PIXELS = 150_000_000
PDF = "application/pdf"
IMAGE_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")
POINTS_PER_INCH = 72

PDFIUM = threading.RLock()  # pdfium is not thread-safe: hold this around every use of it

# Pillow warns from 89 megapixels; MAX_PIXELS is the limit here.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return b"%PDF-" in file.read(1024)


def media_type(path: Path) -> str:
    if is_pdf(path):
        return PDF
    with open_image(path) as image:
        return "image/jpeg" if image.format == "MPO" else Image.MIME[image.format or ""]


def check_page(path: Path) -> None:
    """Raise FileError unless the file is one page within the limits, which can be drawn whole."""
    check_size(path)
    if is_pdf(path):
        with open_page(path) as page:
            pages = len(page.pdf)
    else:
        with open_image(path) as image:
            pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            if image.format == "PNG":
                image.verify()  # checksums find damage without the cost of decoding
            else:
                image.draft(None, (1, 1))
                image.load()
    if pages != 1:
        raise FileError(path, f"has {pages} pages, not one; `opb dataset build` splits documents into pages")


def check_size(path: Path) -> None:
    if not path.is_file():
        raise FileError(path, "the page file is missing")
    if path.stat().st_size > MAX_BYTES:
        raise FileError(path, f"larger than the limit of {MAX_BYTES:,} bytes a page")


def render(path: Path, *, dpi: float = 200, long_edge: int | None = None) -> Image.Image:
    """The page as it is seen: upright, in RGB, on white.

    A PDF is drawn at `dpi`, or else to fill `long_edge`. An image keeps its pixels, shrunk to `long_edge` if larger.
    """
    if is_pdf(path):
        return _render_pdf(path, dpi, long_edge)
    with open_image(path) as image:
        flat = flatten(image)
    if long_edge:
        flat.thumbnail((long_edge, long_edge), Image.Resampling.LANCZOS)
    return flat


def flatten(image: Image.Image) -> Image.Image:
    """Apply the EXIF rotation, and reduce 16 bits, CMYK and transparency to RGB on white."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda level: level / 257).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


@contextmanager
def open_pdf(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    """Open a PDF, holding the pdfium lock until it is closed."""
    try:
        with PDFIUM:
            fonts.install()
            with closing(pypdfium2.PdfDocument(path)) as pdf:
                yield pdf
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        cause = "locked: save a copy that opens without a password" if is_locked else f"damaged PDF: {error}"
        raise FileError(path, cause.rstrip(".")) from error


@contextmanager
def open_page(path: Path) -> Iterator[pypdfium2.PdfPage]:
    """A PDF's first page, with its form fields, and with fonts that can draw all its text."""
    for for_all_text in (False, True):
        with open_pdf(path) as pdf, fonts.standing_in(for_all_text=for_all_text):
            pdf.init_forms()
            page = pdf[0]
            if not (lacking := fonts.lacking(page)):
                yield page
                return
    raise FileError(
        path,
        f"cannot be drawn whole: the PDF does not embed the font {', '.join(lacking)}, and no font here can "
        "stand in for it; install that font, or save the PDF with its fonts embedded",
    )


def pdf_page(pdf: pypdfium2.PdfDocument, index: int) -> bytes:
    """One page as a file of its own, with the same bytes every time. Call `pdf.init_forms()` first."""
    file = io.BytesIO()
    try:
        if pdf.formenv:  # a page on its own has no form, and its filled fields would not be drawn
            with closing(pdf[index]) as page:
                page.flatten()
        with closing(pypdfium2.PdfDocument.new()) as single:
            single.import_pages(pdf, [index])
            single.save(file)
    except pypdfium2.PdfiumError as error:
        raise OpbError(f"damaged: {error}") from error
    # pdfium stamps each file with the time and a random id. Answers are stored by a page's bytes, so a rebuild would
    # have every page paid for again. The stamps are replaced by text of their length, which keeps the offsets right.
    content = re.sub(rb"(?<=/CreationDate\(D:)\d{14}", b"20000101000000", file.getvalue(), count=1)
    body, _, trailer = content.rpartition(b"trailer")
    return body + b"trailer" + re.sub(rb"(?<=<)[0-9A-F]{32}(?=>)", b"0" * 32, trailer)


def _render_pdf(path: Path, dpi: float, long_edge: int | None) -> Image.Image:
    with open_page(path) as page:
        width, height = page.get_size()
        # pdfium rounds sizes up, so aim just short of the edge.
        scale = (long_edge - 0.01) / max(width, height) if long_edge else dpi / POINTS_PER_INCH
        scale = min(scale, (MAX_PIXELS / (width * height)) ** 0.5)
        with closing(page.render(scale=scale, rev_byteorder=True)) as bitmap:
            image: Image.Image = bitmap.to_pil().convert("RGB")
            return image


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=IMAGE_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise FileError(path, f"larger than the limit of {MAX_PIXELS:,} pixels a page") from None
    except UnidentifiedImageError:
        raise FileError(path, f"neither a PDF nor an image ({', '.join(IMAGE_FORMATS)})") from None
    except (OSError, SyntaxError) as error:
        raise FileError(path, f"damaged image: {error}") from error
