"""A page as an array."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from opb import pages

Pixels = NDArray[Any]


def near(ink: Pixels, tolerance: float) -> Pixels:
    side = 2 * round(tolerance) + 1
    return cv2.dilate(ink, np.ones((side, side), np.uint8))


def page_pixels(page_file: Path, long_edge: int, mode: str) -> Pixels:
    # OpenCV shrinks an image several times faster than `pages.render` does.
    page = pages.render(page_file, long_edge=long_edge if pages.is_pdf(page_file) else None)
    return resized(page.convert(mode), long_edge)


def resized(image: Image.Image, long_edge: int) -> Pixels:
    scale = long_edge / max(image.size)
    size = [max(32, round(side * scale)) for side in image.size]
    return cv2.resize(np.asarray(image), size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def halved(grey: Pixels) -> Pixels:
    return np.asarray(Image.fromarray(grey).reduce(2))
