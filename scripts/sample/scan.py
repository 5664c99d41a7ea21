"""Turn a typeset page into an image, as a scanner, a fax, a camera or a screen would give it."""

import io
import zlib
from dataclasses import dataclass

import pypdfium2 as pdfium
from PIL import Image

from opb.builder.scanner import Wear, turned, wear
from sample.source import Page, enclose


@dataclass(frozen=True)
class Device(Wear):
    format: str
    mode: str = "L"
    dpi: int = 150
    turn: float = 0  # degrees, anticlockwise


DEVICES = {
    "clean": Device("pdf", mode="1", dpi=250, turn=0.3),
    "sideways": Device("png", mode="1", dpi=220, turn=90),
    "fax": Device("png", mode="1", dpi=170, turn=-0.7, blur=0.5, noise=34),
    "worn": Device("pdf", dpi=120, turn=1.4, blur=0.95, noise=6, shade=0.3, fade=0.35),
    "empty": Device("pdf", dpi=100, blur=0.5, noise=2.5, shade=0.08),
    "camera": Device("pdf", dpi=170, turn=-1.8, blur=0.6, noise=2.5, shade=0.25, fade=0.15),
    "screen": Device("png", mode="RGB", dpi=108),
}


def scan(page: Page, pdf: bytes, kind: str) -> tuple[bytes, str]:
    """Return the image file and its suffix, and move the page's boxes to where the image has them."""
    device = DEVICES[kind]
    upright = pdfium.PdfDocument(pdf)[0].render(scale=device.dpi / 72).to_pil().convert("RGB")
    image = upright.rotate(device.turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    for block in page.blocks:
        block.lines = [enclose([turned(line, device.turn, upright.size, image.size)]) for line in block.lines]
    if device.mode != "RGB":
        image = wear(image.convert("L"), device, seed=zlib.crc32(page.id.encode()))
    image = image.convert(device.mode, dither=Image.Dither.NONE)

    file = io.BytesIO()
    dpi = (device.dpi, device.dpi)
    if device.format == "pdf":
        image.save(file, "PDF", dpi=dpi, creationDate=None, modDate=None)
    else:
        image.save(file, "PNG", dpi=dpi, optimize=True)
    return file.getvalue(), device.format
