"""What a page holds, found once for all systems: its lines, and which of them lie in pictures."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import msgspec
import numpy as np

from opb.ocr import pixels, readers, writing
from opb.ocr.pixels import Pixels
from opb.ocr.readers import Lines, Reader, Words
from opb.unit_tests.derive.places import squeezed
from opb.unit_tests.page import Box
from opb.util.hashing import digest, file_sha256, save_to_cache
from opb.util.paths import cache_dir

VERSION = 2  # of the cached readings: raise it with any change here or in `readers`
LONG_EDGE = 2200
SURE = {"rapidocr": 0.9, "tesseract": 0.8}  # the confidence from which each reader is seldom wrong
SHORT = 25  # characters: labels and cells are mostly shorter, and lines of prose longer


class Line(msgspec.Struct):
    box: list[float]  # left, top, right, bottom, in pixels of the upright page
    text: str
    letters: str
    doubted: list[int]  # places in `letters`
    unread: float  # characters that its ink holds beyond those read, as in a script that the reader lacks
    in_picture: bool
    framed: bool  # within rules or a drawing
    place: Box = (0, 0, 1, 1)  # in fractions of the page as it is shown


class Reading(msgspec.Struct):
    lines: list[Line]
    ink_characters: float  # what the page's ink would hold, estimated without a reader

    @property
    def legible(self) -> float:
        """The share of the text that the reader is sure of."""
        total = sum(len(line.letters) + line.unread for line in self.lines)
        return sum(len(line.letters) - len(line.doubted) for line in self.lines) / total if total else 1


def read_page(page_file: Path, reader: Reader, languages: str) -> Reading:
    sha256 = file_sha256(page_file)
    key = digest(sha256, reader, readers.version(reader, languages), VERSION)
    cached = cache_dir() / "readings" / key[:2] / key
    with suppress(OSError, ValueError):
        return msgspec.msgpack.decode(cached.read_bytes(), type=Reading)
    found = _find_lines(page_file, sha256)
    lines = survey(found, readers.read_lines(found.pictures, reader, languages), SURE[reader])
    reading = Reading(lines, writing.characters(page_file))
    save_to_cache(cached, msgspec.msgpack.encode(reading))
    return reading


@lru_cache(maxsize=1)
def _find_lines(page_file: Path, sha256: str) -> Lines:
    """Kept for the second reader."""
    return readers.find_lines(pixels.page_pixels(page_file, LONG_EDGE, "RGB"))


def survey(found: Lines, read: list[Words], sure: float) -> list[Line]:
    page, _, boxes, pictures = found
    if not pictures:
        return []
    grey = cv2.cvtColor(page, cv2.COLOR_RGB2GRAY)
    pictures = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures]
    lengths = np.array([max(1, round(2 * line.shape[1] / line.shape[0])) for line in pictures])  # about, in characters
    framed, in_picture = _regions(grey, boxes, pictures, lengths)
    lines = []
    for index, words in enumerate(read):
        text = " ".join(word for word, _ in words)
        confidences = [confidence for word, confidence in words for _ in squeezed(word)]
        unread = _unread(pictures[index], text)
        doubted = [place for place, confidence in enumerate(confidences) if confidence < sure or unread]
        flags = bool(in_picture[index]), bool(framed[index])
        lines.append(Line(boxes[index].tolist(), text, squeezed(text), doubted, unread, *flags, _place(found, index)))
    return lines


def _place(found: Lines, index: int) -> Box:
    left, top, right, bottom = (found.boxes[index] / (found.page.shape[1::-1] * 2)).clip(0, 1).tolist()
    for _ in range(found.turns):
        left, top, right, bottom = 1 - bottom, left, 1 - top, right
    return round(left, 4), round(top, 4), round(right, 4), round(bottom, 4)


def _unread(line: Pixels, text: str) -> float:
    """No script's characters are much wider than high, so a line holds at least one for each square of its ink."""
    marks = cv2.threshold(line, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    marks = cv2.connectedComponentsWithStats(marks if marks.mean() < 0.5 else 1 - marks)[2][1:]
    covered = np.zeros(line.shape[1], bool)
    glyphs = marks[(marks[:, 3] > len(line) / 4) & (marks[:, 2] < 4 * len(line))]
    for left, _, width, *_ in glyphs:
        covered[left : left + width] = True
    least = covered.sum() / glyphs[:, 3].max() if len(glyphs) else 0
    read = len("".join(text.split()))
    return float(1.3 * least - len(squeezed(text))) if least > read + 2 else 0


def _regions(grey: Pixels, boxes: Pixels, lines: list[Pixels], lengths: Pixels) -> tuple[Pixels, Pixels]:
    """Which lines lie in a region that frames or drawings mark out, and which in a region that is a picture.

    A picture's words are short, and either fainter and smaller than the page's own (a screenshot) or smaller and
    among curves (a chart). A table's words are like the page's.
    """
    sizes = np.array([len(line) for line in lines])
    sharpness = np.array([np.percentile(np.abs(np.diff(line.astype(np.int16))), 98) + 1 for line in lines])
    size = int(np.median(np.repeat(sizes, lengths)) / 2) + 1
    edges = (cv2.morphologyEx(pixels.halved(grey), cv2.MORPH_GRADIENT, np.ones((2, 2))) > 12).astype(np.uint8)
    for left, top, right, bottom in (boxes / 2).astype(int):
        edges[top : bottom + 2, left : right + 2] = 0
    rules = np.maximum(*(cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones(s)) for s in [(1, 2 * size), (2 * size, 1)]))
    curves = edges > pixels.near(rules, 1)
    regions = np.zeros_like(edges)
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(pixels.near(edges, 1))[2][1:]:
        regions[top : top + height, left : left + width] |= min(width, height) > 3 * size
    labels = cv2.connectedComponents(pixels.near(regions, size))[1]
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 4).astype(int).T
    region_of = labels[np.minimum(y, len(labels) - 1), np.minimum(x, labels.shape[1] - 1)]
    found, outside = np.zeros(len(lines), bool), region_of == 0
    for region in set(region_of) - {0} if outside.any() else ():
        inside = region_of == region
        smaller, fainter = (
            np.median(np.repeat(values[inside], lengths[inside]))
            / np.median(np.repeat(values[outside], lengths[outside]))
            for values in (sizes, sharpness)
        )
        drawn = curves[labels == region].sum() / (lengths[inside].sum() * size**2)
        if lengths[inside].mean() < SHORT and (smaller * fainter < 0.62 or (smaller < 0.85 and drawn > 0.04)):
            found |= inside
    return ~outside, found
