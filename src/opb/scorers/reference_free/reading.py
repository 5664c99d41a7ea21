"""What a page holds, found once for all systems: its lines, which of them lie in pictures, and which in tables."""

from contextlib import suppress
from pathlib import Path

import cv2
import msgspec
import numpy as np

from opb.scorers.reference_free import ink, readers
from opb.scorers.reference_free.ink import Pixels
from opb.scorers.reference_free.output import letters
from opb.scorers.reference_free.readers import Reader, Words
from opb.util.hashing import digest, file_sha256, save_to_cache
from opb.util.paths import cache_dir

VERSION = 1  # of the cached readings: raise it with any change here or in `readers`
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
    in_table: bool


class Reading(msgspec.Struct):
    lines: list[Line]
    ink_characters: float  # what the page's ink would hold, estimated without a reader

    @property
    def legible(self) -> float:
        """The share of the text that the reader is sure of."""
        total = sum(len(line.letters) + line.unread for line in self.lines)
        return sum(len(line.letters) - len(line.doubted) for line in self.lines) / total if total else 1


def read_page(page_file: Path, reader: Reader, languages: str) -> Reading:
    key = digest(file_sha256(page_file), reader, readers.version(reader, languages), VERSION)
    cached = cache_dir() / "readings" / key[:2] / key
    with suppress(OSError, ValueError):
        return msgspec.msgpack.decode(cached.read_bytes(), type=Reading)
    page, boxes, pictures = readers.find_lines(ink.page_pixels(page_file, LONG_EDGE, "RGB"))
    reading = survey(page, boxes, pictures, readers.read_lines(pictures, reader, languages), SURE[reader])
    save_to_cache(cached, msgspec.msgpack.encode(reading))
    return reading


def survey(page: Pixels, boxes: Pixels, pictures: list[Pixels], read: list[Words], sure: float) -> Reading:
    grey = cv2.cvtColor(page, cv2.COLOR_RGB2GRAY)
    ink_characters = ink.expected_characters(ink.find_ink(grey))
    if not pictures:
        return Reading([], ink_characters)
    pictures = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures]
    lengths = np.array([max(1, round(2 * line.shape[1] / line.shape[0])) for line in pictures])  # about, in characters
    framed, in_picture = _regions(grey, boxes, pictures, lengths)
    in_table = _in_tables(boxes, ~in_picture & (lengths < SHORT), framed)
    lines = []
    for index, words in enumerate(read):
        text = " ".join(word for word, _ in words)
        confidences = [confidence for word, confidence in words for _ in letters(word)]
        unread = _unread(pictures[index], text)
        doubted = [place for place, confidence in enumerate(confidences) if confidence < sure or unread]
        flags = bool(in_picture[index]), bool(in_table[index])
        lines.append(Line(boxes[index].tolist(), text, letters(text), doubted, unread, *flags))
    return Reading(lines, ink_characters)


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
    return float(1.3 * least - len(letters(text))) if least > read + 2 else 0


def _regions(grey: Pixels, boxes: Pixels, lines: list[Pixels], lengths: Pixels) -> tuple[Pixels, Pixels]:
    """Which lines lie in a region that frames or drawings mark out, and which in a region that is a picture.

    A picture's words are short, and either fainter and smaller than the page's own (a screenshot) or smaller and
    among curves (a chart). A table's words are like the page's.
    """
    sizes = np.array([len(line) for line in lines])
    sharpness = np.array([np.percentile(np.abs(np.diff(line.astype(np.int16))), 98) + 1 for line in lines])
    size = int(np.median(np.repeat(sizes, lengths)) / 2) + 1
    edges = (cv2.morphologyEx(ink.halved(grey), cv2.MORPH_GRADIENT, np.ones((2, 2))) > 12).astype(np.uint8)
    for left, top, right, bottom in (boxes / 2).astype(int):
        edges[top : bottom + 2, left : right + 2] = 0
    rules = np.maximum(*(cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones(s)) for s in [(1, 2 * size), (2 * size, 1)]))
    curves = edges > ink.near(rules, 1)
    regions = np.zeros_like(edges)
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(ink.near(edges, 1))[2][1:]:
        regions[top : top + height, left : left + width] |= min(width, height) > 3 * size
    labels = cv2.connectedComponents(ink.near(regions, size))[1]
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


def _in_tables(boxes: Pixels, short: Pixels, framed: Pixels) -> Pixels:
    """Short lines that stand in rows and columns with others. Two columns make a table only within a frame."""
    left, top, right, bottom = boxes.T
    height = np.median(bottom - top)
    down, across = (top + bottom) / 2, (left + right) / 2
    same_row = np.abs(down - down[:, None]) < height / 3
    aligned = np.any([np.abs(edge - edge[:, None]) < height / 2 for edge in (left, across, right)], axis=0)
    same_column = aligned & (np.abs(down - down[:, None]) < 6 * height)
    cells: Pixels = short & (framed | (same_row.sum(axis=1) >= 3))
    for _ in range(3):
        cells = cells & ((same_row & cells).sum(axis=1) >= 2) & ((same_column & cells).sum(axis=1) >= 3)
    return cells
