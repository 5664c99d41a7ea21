"""A page in a form that a system accepts. What is acceptable already is sent byte for byte."""

import atexit
import base64
import io
import math
import re
import threading
from concurrent.futures import BrokenExecutor, Executor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PIL import ExifTags, Image

from opb import pages
from opb.systems.failures import Transient
from opb.util import parallel
from opb.util.files import read_file

PNG = "image/png"
JPEG = "image/jpeg"
SIGNATURES = {b"\x89PN": PNG, b"\xff\xd8\xff": JPEG}
PATIENCE = 0.2  # seconds of waiting for pdfium, after which a worker process draws the page

_drawing = threading.Semaphore(parallel.cores() + 1)  # more pictures at once would only fill the memory
_starting = threading.Lock()
_last = threading.local()  # a thread makes a page's requests and retries in turn, and draws it once


@dataclass(frozen=True)
class Upload:
    content: bytes
    media_type: str
    size: tuple[int, int] | None = None  # an image's width and height

    @property
    def name(self) -> str:
        """The same for every page: a real name could hint at the page's tests, or be private."""
        return "page." + self.media_type.partition("/")[2].replace("jpeg", "jpg")

    def base64(self) -> str:
        return base64.b64encode(self.content).decode()

    def data_uri(self) -> str:
        return f"data:{self.media_type};base64,{self.base64()}"


@dataclass(frozen=True)
class Limits:
    """What a system takes."""

    max_bytes: int = pages.MAX_BYTES
    long_edge: int = 10_000
    short_edge: int = 1  # the least
    patches: int | None = None  # how many squares of `patch` pixels may cover the image
    patch: int = 32

    def fit(self, size: tuple[int, int]) -> tuple[int, int]:
        """The size nearest to this one that is within the limits."""
        scale = min(max(1, self.short_edge / min(size)), self.long_edge / max(size))
        if self.patches:
            scale = min(scale, self.patch * math.sqrt(self.patches / math.prod(size)))
        while True:
            width, height = (max(self.short_edge, round(side * scale)) for side in size)
            if not self.patches or math.ceil(width / self.patch) * math.ceil(height / self.patch) <= self.patches:
                return width, height
            scale *= 0.998


def document(page: Path, limits: Limits) -> Upload:
    """For a system that reads PDFs too. A PDF is rendered only when it has too many bytes."""
    if pages.is_pdf(page) and page.stat().st_size <= limits.max_bytes:
        return Upload(_cropped(page) or page.read_bytes(), pages.PDF)
    return image(page, limits, dpi=300)


def image(page: Path, limits: Limits, dpi: float | None = None) -> Upload:
    """The page as a PNG or JPEG. A PDF is drawn at `dpi`, or else as large as the limits allow."""
    wanted = (content := read_file(page), limits, dpi)
    if getattr(_last, "wanted", None) != wanted:
        _last.upload, _last.wanted = _as_it_is(content, limits) or _drawn(page, limits, dpi), wanted
    upload: Upload = _last.upload
    return upload


def _drawn(page: Path, limits: Limits, dpi: float | None) -> Upload:
    with _drawing:
        return _within(limits, render(page, dpi=dpi) if dpi else render(page, long_edge=limits.long_edge))


def render(page: Path, *, dpi: float = 200, long_edge: int | None = None) -> Image.Image:
    """`pages.render`, for many threads. pdfium draws one page at a time, so slow pages go to other processes."""
    if not pages.is_pdf(page):
        return pages.render(page, long_edge=long_edge)
    if pages.PDFIUM.acquire(timeout=PATIENCE):
        try:
            return pages.render(page, dpi=dpi, long_edge=long_edge)
        finally:
            pages.PDFIUM.release()
    try:
        with _starting:
            drawing = _renderers().submit(pages.render, page.absolute(), dpi=dpi, long_edge=long_edge)
        return drawing.result()
    except BrokenExecutor:
        _renderers.cache_clear()
        raise Transient("the process that drew the page has ended") from None


@cache
def _renderers() -> Executor:
    pool = parallel.process_pool(min(parallel.cores(), 16))
    atexit.register(pool.shutdown)
    return pool


def _cropped(page: Path) -> bytes | None:
    """A cropped PDF with its sheet cut to what is shown, since a vendor might measure its boxes on either."""
    with pages.open_pdf(page) as pdf:
        first = pdf[0]
        shown = first.get_bbox()
        if first.get_mediabox(fallback_ok=False) == shown:
            return None
        first.set_mediabox(*shown)
        file = io.BytesIO()
        pdf.save(file)
        return file.getvalue()


def _within(limits: Limits, picture: Image.Image) -> Upload:
    upload = encode(picture.resize(limits.fit(picture.size), Image.Resampling.LANCZOS))
    while len(upload.content) > limits.max_bytes:  # first JPEG, then fewer pixels
        assert upload.size
        scale = 0.8 if upload.media_type == JPEG else 1
        width, height = (math.ceil(side * scale) for side in upload.size)
        upload = encode(picture.resize((width, height), Image.Resampling.LANCZOS), JPEG)
    return upload


def encode(picture: Image.Image, media_type: str = PNG) -> Upload:
    """An RGB picture as a file, without its metadata."""
    file = io.BytesIO()
    if media_type == PNG:
        picture.save(file, "PNG", compress_level=1, icc_profile=None)
    else:
        picture.save(file, "JPEG", quality=92, subsampling=0)
    return Upload(file.getvalue(), media_type, picture.size)


def _as_it_is(content: bytes, limits: Limits) -> Upload | None:
    """The file itself, if every system would see it as we do: no rotation to apply, no transparency, plain colours."""
    media_type = SIGNATURES.get(content[:3])
    if media_type is None or len(content) > limits.max_bytes:
        return None
    with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as picture:
        plain = picture.mode in ("RGB", "L") and not picture.has_transparency_data
        # A PNG's getexif decodes all its pixels; its chunk's name is found much sooner.
        may_turn = b"eXIf" in content or re.search("exif|xmp", str(list(picture.info)))
        upright = not may_turn or picture.getexif().get(ExifTags.Base.Orientation, 1) == 1
        fits = limits.fit(picture.size) == picture.size
        return Upload(content, media_type, picture.size) if plain and upright and fits else None
