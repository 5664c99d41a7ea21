"""The words that a PDF page really shows, from its text layer."""

import ctypes
import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import regex
from numpy.typing import NDArray
from pypdfium2 import raw

from opb.pages import open_page

MAX_CHARACTERS = 100_000
LONG_EDGE = 1400  # pixels, for the two drawings of a page
CONTRAST = 40  # grey levels
LINE_END_HYPHEN = "\x02"  # how pdfium reports one
_MATH_FONT = regex.compile(rb"(?i)math|symbol|cm(mi|sy|ex|bsy)|ms[ab]m|mt(mi|sy|ex)|[tp]x(mi|sy|ex)|dings|dingbat")
_OCR_FONT = regex.compile(rb"Fd\d+-Identity")  # Acrobat's ClearScan: traced letter shapes, named by OCR

Pixels = NDArray[np.int16]


class Style(NamedTuple):
    size: float  # points
    angle: int  # degrees anticlockwise, on the page as it is shown
    font: bytes
    math: bool
    trusted: bool  # not what OCR leaves behind


@dataclass
class Word:
    """Positions are in points, along and across the word's own line, so that rotated text reads like any other."""

    text: str
    style: Style
    start: float
    end: float
    baseline: float
    plain: bool  # set in one size on one baseline, in no math font


Placed = list[tuple[Word, list[tuple[float, ...]]]]  # with each character's box on the unrotated page


class Layer(NamedTuple):
    words: list[Word]
    undrawn: float  # the ink that is not from the layer but could be writing, as a number of characters


def read_layer(path: Path) -> Layer:
    with open_page(path) as page:
        has_form = bool(page.pdf.formenv)
        characters = page.get_textpage()
        if not 0 < characters.count_chars() <= MAX_CHARACTERS:
            return Layer([], 0)
        placed, trusted = _place(characters, page.get_rotation())
        if not placed:
            return Layer([], 0)
        # Text is visible if the page looks different without it. That rules out OCR layers under or over a scan,
        # white or covered text, and whatever is cropped away.
        with_text, to_pixels = _draw(page)
        for drawn in trusted:
            raw.FPDFTextObj_SetTextRenderMode(drawn, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        without_text, _ = _draw(page)
        changed = abs(with_text - without_text) > CONTRAST
        words = []
        for word, boxes in placed:
            seen = [_shows(changed, to_pixels, box) for box in (boxes[0], boxes[len(boxes) // 2], boxes[-1])]
            if any(seen):
                word.plain &= seen[0] and seen[1] and (seen[2] or not word.text[-1].isalnum())
                words.append(word)
    other_ink = _corners(without_text)
    ink_a_character = max(1, _corners(with_text) - other_ink) / max(1, sum(len(word.text) for word in words))
    return Layer(words, math.inf if has_form else other_ink / ink_a_character)  # fields are not in the layer


def _place(characters: pypdfium2.PdfTextPage, rotation: int) -> tuple[Placed, list[Any]]:
    """The words, and pdfium's objects that draw them."""
    placed: Placed = []
    objects = {}
    tails: defaultdict[bytes, str] = defaultdict(str)  # by font, the characters that reach below the line
    styles: dict[bytes, Style] = {}
    x, y, word = ctypes.c_double(), ctypes.c_double(), None
    for index in range(characters.count_chars()):
        code = raw.FPDFText_GetUnicode(characters, index)
        if code <= 0x10FFFF and chr(code).isspace():
            word = None
            continue
        unknown = code > 0x10FFFF or 0xD800 <= code <= 0xDFFF or raw.FPDFText_HasUnicodeMapError(characters, index)
        drawn = raw.FPDFText_GetTextObject(characters, index)
        style = styles.get(bytes(drawn)) or styles.setdefault(bytes(drawn), _style(characters, index, drawn, rotation))
        if not style.trusted:
            continue
        objects[bytes(drawn)] = drawn
        left, bottom, right, top = box = characters.get_charbox(index)
        raw.FPDFText_GetCharOrigin(characters, index, x, y)
        turn = math.radians(style.angle + rotation)
        cos, sin = math.cos(turn), math.sin(turn)
        baseline = y.value * cos - x.value * sin
        if word is None:
            word = Word("", style, x.value * cos + y.value * sin, 0, baseline, plain=True)
            placed.append((word, []))
        word.text += "\ufffd" if unknown else chr(code)
        word.end = max(left * cos, right * cos) + max(bottom * sin, top * sin)
        level = abs(baseline - word.baseline) + abs(style.size - word.style.size) < 0.1 * style.size
        word.plain &= level and not style.math
        placed[-1][1].append(box)
        if min(bottom * cos, top * cos) - max(left * sin, right * sin) < baseline - 0.12 * style.size:
            tails[style.font] += word.text[-1] if style.angle % 90 == 0 else ""
        if word.text[-1] == LINE_END_HYPHEN:
            word = None
    misread = {font for font, drawn_with_tails in tails.items() if _misnamed(drawn_with_tails)}
    for word, _ in placed:
        word.text = "\ufffd" * len(word.text) if word.style.font in misread else word.text
    return placed, list(objects.values())


def _misnamed(drawn_with_tails: str) -> bool:
    """Whether a font's codes name other letters than it draws: an `a` or an `m` has no tail."""
    named = regex.findall("[a-zA-Z]", drawn_with_tails)
    return len(named) >= 5 and sum(letter in "fgjpqyJQ" for letter in named) < len(named) / 2


def _style(characters: pypdfium2.PdfTextPage, index: int, drawn: Any, rotation: int) -> Style:
    matrix, font = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(characters, index, matrix)
    raw.FPDFText_GetFontInfo(characters, index, font, len(font), None)
    invisible = raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    return Style(
        size=abs(raw.FPDFText_GetFontSize(characters, index)) * math.hypot(matrix.c, matrix.d),
        angle=round(math.degrees(math.atan2(matrix.b, matrix.a)) - rotation) % 360,
        font=font.value,
        math=bool(_MATH_FONT.search(font.value)),
        trusted=not invisible and not _OCR_FONT.search(font.value),
    )


def _draw(page: pypdfium2.PdfPage) -> tuple[Pixels, pypdfium2.PdfPosConv]:
    bitmap = page.render(scale=LONG_EDGE / max(page.get_size()))
    return np.asarray(bitmap.to_pil().convert("L"), dtype=np.int16), bitmap.get_posconv(page)


def _shows(changed: NDArray[np.bool_], to_pixels: pypdfium2.PdfPosConv, box: tuple[float, ...]) -> bool:
    (x0, y0), (x1, y1) = to_pixels.to_bitmap(*box[:2]), to_pixels.to_bitmap(*box[2:])
    rows, columns = (slice(max(0, min(ends)), max(0, max(ends) + 1)) for ends in ((y0, y1), (x0, x1)))
    return bool(changed[rows, columns].any())


def _corners(grey: Pixels) -> int:
    """Pixels with an edge both ways. Writing has many; rules and plain fills have almost none."""
    inner = grey[1:, 1:]
    return int(((abs(inner - grey[:-1, 1:]) > CONTRAST) & (abs(inner - grey[1:, :-1]) > CONTRAST)).sum())
