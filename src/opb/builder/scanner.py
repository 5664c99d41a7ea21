"""Make a clean page look scanned: skewed, blurred, noisy and compressed."""

import io
import math
import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from opb import pages

DPI, LONG_EDGE = 200, 2339  # an A4 sheet's
JPEG_QUALITY = 60
SKEW = 0.4, 1.5  # degrees, either way


@dataclass(frozen=True, kw_only=True)
class Wear:
    blur: float = 0
    noise: float = 0
    shade: float = 0  # how much darker the far corner is
    fade: float = 0  # how much of the ink is lost


OFFICE = Wear(blur=0.7, noise=8, shade=0.12, fade=0.1)


class Scan:
    """One pass of a PDF page through an office scanner. The same `name` gives the same scan."""

    def __init__(self, page_file: Path, name: str) -> None:
        self.page_file, self.seed = page_file, zlib.crc32(name.encode())
        chance = random.Random(self.seed)
        self.degrees = chance.uniform(*SKEW) * chance.choice((-1, 1))
        with pages.open_pdf(page_file) as pdf:
            self.size = pdf[0].get_size()

    def pdf(self) -> bytes:
        upright = pages.render(self.page_file, long_edge=LONG_EDGE).convert("L")
        image = upright.rotate(self.degrees, Image.Resampling.BILINEAR, expand=True, fillcolor="white")
        file = io.BytesIO()
        options = {"dpi": (DPI, DPI), "quality": JPEG_QUALITY, "creationDate": None, "modDate": None}
        wear(image, OFFICE, self.seed).save(file, "PDF", **options)
        return file.getvalue()

    def moved(self, box: Sequence[float]) -> list[float]:
        """Where the scan has a box of the page."""
        width, height = self.size
        cos, sin = math.cos(math.radians(self.degrees)), abs(math.sin(math.radians(self.degrees)))
        after = width * cos + height * sin, height * cos + width * sin
        return [round(min(max(edge, 0), 1), 4) for edge in turned(box, self.degrees, self.size, after)]


def wear(image: Image.Image, how: Wear, seed: int) -> Image.Image:
    grey = np.asarray(image.filter(ImageFilter.GaussianBlur(how.blur)), dtype=float)
    height, width = grey.shape
    distance = np.add.outer(np.linspace(0, 0.4, height), np.linspace(0, 0.6, width))
    grey = (255 - (255 - grey) * (1 - how.fade)) * (1 - how.shade * distance)
    grey += np.random.default_rng(seed).normal(0, how.noise, grey.shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def turned(box: Sequence[float], degrees: float, before: Sequence[float], after: Sequence[float]) -> list[float]:
    """The box around `box` once the image is turned anticlockwise about its centre, and has a new size."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    corners = [((x - 0.5) * before[0], (y - 0.5) * before[1]) for x in box[::2] for y in box[1::2]]
    across = [(x * cos + y * sin) / after[0] + 0.5 for x, y in corners]
    down = [(y * cos - x * sin) / after[1] + 0.5 for x, y in corners]
    return [min(across), min(down), max(across), max(down)]
