"""How much writing a page holds, from its pixels alone and in any script.

The page is cut into narrow strips. In a strip, a line of writing is a band of rows that cross many strokes, with quiet
rows above and below it, on even paper. Photographs, rules and a scanner's grain have no such bands.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from opb import pages

LONG_EDGE = 1600  # pixels
STRIP = 128  # narrow enough for a line to stay level on a skewed page
TALLEST = 48  # of a line's small letters
STROKES_A_CHARACTER = 1.9
FAINTEST = 24  # grey levels from the paper: less is grain
LEAST, LEAST_ON_BARE_PAPER = 60, 8  # characters. A photograph can seem to have a few dozen.


def characters(page_file: Path) -> int:
    """About how many letters and digits the page shows, upright or on its side. 0 if it may have none."""
    grey = pages.render(page_file, long_edge=LONG_EDGE).convert("L")
    sampled = grey.resize((grey.width // 10 + 1, grey.height // 10 + 1), Image.Resampling.NEAREST)
    paper = sampled.filter(ImageFilter.MedianFilter(7)).resize(grey.size, Image.Resampling.BILINEAR)
    contrast = np.abs(np.asarray(grey, np.int16) - np.asarray(paper))
    found = round(max(_strokes(contrast), _strokes(contrast.T)) / STROKES_A_CHARACTER)
    levels = np.asarray(sampled, np.int16)
    is_bare = np.mean(np.abs(levels - np.median(levels)) < FAINTEST) > 0.95
    return found if found >= (LEAST_ON_BARE_PAPER if is_bare else LEAST) else 0


def _strokes(contrast: NDArray[Any]) -> int:
    total = 0
    for left in range(0, contrast.shape[1], STRIP):
        strip = contrast[:, left : left + STRIP]
        darkest = _most_near(strip.max(axis=1), TALLEST // 4)[:, None]
        ink = strip > np.maximum(FAINTEST, 0.45 * darkest)
        crossings = np.count_nonzero(ink[:, 1:] > ink[:, :-1], axis=1)
        calm = (strip < 0.15 * darkest).mean(axis=1)
        busy = (crossings >= 3) & (crossings > _most_near(crossings, 4) / 2)
        for top, bottom in np.flatnonzero(np.diff(busy, prepend=False, append=False)).reshape(-1, 2).tolist():
            height, most = bottom - top, int(crossings[top:bottom].max())
            if 3 <= height <= TALLEST:
                around = slice(max(0, top - height), top + 1), slice(bottom - 1, bottom + height)
                total += most * all(crossings[side].min() < 0.4 * most and calm[side].max() > 0.8 for side in around)
    return total


def _most_near(values: NDArray[Any], reach: int) -> NDArray[Any]:
    most: NDArray[Any] = sliding_window_view(np.pad(values, reach), 2 * reach + 1).max(axis=1)
    return most
