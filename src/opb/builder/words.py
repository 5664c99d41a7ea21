"""One reading of a PDF page, for all that is derived from it: the words that it really shows, and its other ink."""

import ctypes
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import regex
from numpy.typing import NDArray
from pypdfium2 import raw

from opb.builder import rules
from opb.builder.rules import Floats, Rules
from opb.pages import open_page
from opb.unit_tests.page import Box

MAX_CHARACTERS = 100_000
LONG_EDGE = 1400  # pixels, for the two drawings of a page
CONTRAST = 40  # grey levels
LINE_END_HYPHEN = "\x02"  # how pdfium reports one
_MATH_FONT = regex.compile(rb"(?i)math|symbol|cm(mi|sy|ex|bsy)|ms[ab]m|mt(mi|sy|ex)|[tp]x(mi|sy|ex)|dings|dingbat")
_BOLD_FONT = regex.compile(
    rb"(?i)bold|black|heavy|demi|-medi\b|mediital|cmb(x|\d)|sfbx|cmssbx|[-.,]bd?(it?|cn)?$|gothicb"
)
_TYPEWRITER_FONT = regex.compile(
    rb"(?i)mono(?!type)|monl|courier|consol|menlo|typewriter|(cm|sf|tx|t1x|cmsl|sfs)tt|code"
)
_OCR_FONT = regex.compile(rb"Fd\d+-Identity")  # Acrobat's ClearScan: traced letter shapes, named by OCR

Pixels = NDArray[np.uint8]


class Style(NamedTuple):
    size: float  # points
    angle: int  # degrees anticlockwise, on the page as it is shown
    font: bytes
    math: bool
    bold: bool
    typewriter: bool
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
    two_fonts: bool = False  # a digit is in another font than its first character
    loose: bool = False  # it shows a space after a comma or point in a number, as a typewriter's font does
    faint_end: bool = False  # it ends in a sign that may be unseen, such as a white bracket that aligns a number
    box: Box = (0, 0, 0, 0)  # in fractions of the page as it is shown


Placed = list[tuple[Word, list[Box]]]  # with each character's box on the unrotated page


class Layer(NamedTuple):
    words: list[Word]
    undrawn: float  # the ink that is not from the layer but could be writing, as a number of characters
    angle: int  # of most of the text, to the nearest quarter turn
    rules: Rules  # as they lie to that text
    drawings: NDArray[np.bool_]  # the pixels of ink other than text, rules and plain fills

    def turned(self) -> "Layer":
        """The page as it lies to text that is a quarter turn further anticlockwise."""
        return self._replace(angle=(self.angle + 90) % 360, rules=self.rules.turned())

    def drawn_share(self, box: Box) -> float:
        """The share of a box's rows of pixels, or of its columns if that is less, with a drawing or picture in them."""
        height, width = self.drawings.shape
        left, top, right, bottom = (
            int(max(0, edge) * size) for edge, size in zip(box, (width, height) * 2, strict=True)
        )
        inside = self.drawings[top:bottom, left:right]
        return float(min(inside.any(axis=0).mean(), inside.any(axis=1).mean())) if inside.size else 0


def read_layer(path: Path) -> Layer | None:
    with open_page(path) as page:
        has_form, rotation = bool(page.pdf.formenv), page.get_rotation()
        characters = page.get_textpage()
        if not 0 < characters.count_chars() <= MAX_CHARACTERS:
            return None
        placed, trusted = _place(characters, rotation)
        if not placed:
            return None
        # Text is visible if the page looks different without it. That rules out OCR layers under or over a scan,
        # white or covered text, and whatever is cropped away.
        with_text, to_page = _draw(page)
        for drawn in trusted:
            raw.FPDFTextObj_SetTextRenderMode(drawn, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        without_text, _ = _draw(page)
    words = _visible(placed, _difference(with_text, without_text) > CONTRAST, to_page)
    if not words:
        return None
    steps = _steps(without_text)
    drawings = _corners(*steps)
    other_ink = int(np.count_nonzero(drawings))
    text_ink = max(1, int(np.count_nonzero(_corners(*_steps(with_text)))) - other_ink)
    undrawn = other_ink * sum(len(word.text) for word in words) / text_ink
    [(angle, _)] = Counter(round(word.style.angle / 90) % 4 * 90 for word in words).most_common(1)
    cos, sin = _turn(angle + rotation)
    found = rules.find(*steps, np.array([[cos, sin, 0], [sin, -cos, 0]]) @ to_page)
    return Layer(words, math.inf if has_form else undrawn, angle, found, drawings)  # fields are not in the layer


def _turn(degrees: int) -> tuple[float, float]:
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))


def _place(characters: pypdfium2.PdfTextPage, rotation: int) -> tuple[Placed, list[Any]]:
    """The words, and pdfium's objects that draw them. This loop is most of the time that a page takes."""
    placed: Placed = []
    objects = {}
    tails: defaultdict[bytes, str] = defaultdict(str)  # by font, the characters that reach below the line
    styles: dict[bytes, Style] = {}
    letters: dict[tuple[bytes, int], str] = {}
    x, y, x0, y0, x1, y1 = (ctypes.c_double() for _ in range(6))
    text, word, last_key = characters.raw, None, b""
    for index in range(characters.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        if code <= 0x10FFFF and chr(code).isspace():
            word = None
            continue
        if 0xD800 <= code <= 0xDFFF and (code := _joined_halves(text, index)) is None:
            continue
        drawn = raw.FPDFText_GetTextObject(text, index)
        if moved := (key := bytes(drawn)) != last_key:
            style = styles.get(key) or styles.setdefault(key, _style(text, index, drawn, rotation))
            last_key, (cos, sin) = key, _turn(style.angle + rotation)
        if not style.trusted:
            continue
        objects[key] = drawn
        if not (letter := letters.get((style.font, code))):
            unknown = code > 0x10FFFF or 0xD800 <= code <= 0xDFFF or raw.FPDFText_HasUnicodeMapError(text, index)
            letter = letters[style.font, code] = "\ufffd" if unknown else chr(code)
        raw.FPDFText_GetCharBox(text, index, x0, x1, y0, y1)
        left, bottom, right, top = box = x0.value, y0.value, x1.value, y1.value
        end = (right if cos > 0 else left) * cos + (top if sin > 0 else bottom) * sin
        begin = (left if cos > 0 else right) * cos + (bottom if sin > 0 else top) * sin
        if word and abs(begin - word.end) > 1.2 * style.size:  # pdfium may put no space between two cells
            word = None
        if moved or word is None:
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            baseline = y.value * cos - x.value * sin
            if word is None:
                word = Word("", style, x.value * cos + y.value * sin, 0, baseline, plain=True)
                placed.append((word, []))
            level = abs(baseline - word.baseline) + abs(style.size - word.style.size) < 0.1 * style.size
            word.plain &= level and not style.math
            word.two_fonts |= style.font != word.style.font and letter.isdigit()
        if word.text[-1:] in (",", ".") and letter.isdigit():
            word.loose |= begin - word.end > 0.22 * style.size
        word.text += letter
        word.end = end
        placed[-1][1].append(box)
        if (bottom if cos > 0 else top) * cos - (right if sin > 0 else left) * sin < baseline - 0.12 * style.size:
            tails[style.font] += letter if style.angle % 90 == 0 else ""
        if letter == LINE_END_HYPHEN:
            word = None
    misread = {font for font, drawn_with_tails in tails.items() if _misnamed(drawn_with_tails)}
    for word, _ in placed:
        word.text = "\ufffd" * len(word.text) if word.style.font in misread else word.text
    return placed, list(objects.values())


def _joined_halves(text: Any, index: int) -> int | None:
    """pdfium lists a character such as 𝑥 as two halves. It is given at the first, and None at the second."""
    before, half, after = (raw.FPDFText_GetUnicode(text, at) for at in (index - 1, index, index + 1))
    if half >= 0xDC00:
        return None if 0xD800 <= before < 0xDC00 else int(half)
    return int(0x10000 + (half - 0xD800) * 0x400 + after - 0xDC00 if 0xDC00 <= after <= 0xDFFF else half)


def _misnamed(drawn_with_tails: str) -> bool:
    """Whether a font's codes name other letters than it draws: an `a` or an `m` has no tail."""
    named = regex.findall("[a-zA-Z]", drawn_with_tails)
    return len(named) >= 5 and sum(letter in "fgjpqyJQ" for letter in named) < len(named) / 2


def _style(characters: Any, index: int, drawn: Any, rotation: int) -> Style:
    matrix, font = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(characters, index, matrix)
    raw.FPDFText_GetFontInfo(characters, index, font, len(font), None)
    mode = raw.FPDFTextObj_GetTextRenderMode(drawn)
    is_math, is_bold, is_typewriter, is_traced = _kind(font.value)
    return Style(
        size=abs(raw.FPDFText_GetFontSize(characters, index)) * math.hypot(matrix.c, matrix.d),
        angle=round(math.degrees(math.atan2(matrix.b, matrix.a)) - rotation) % 360,
        font=font.value,
        math=is_math,
        bold=is_bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
        typewriter=is_typewriter,
        trusted=mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE and not is_traced,
    )


@lru_cache
def _kind(font: bytes) -> list[bool]:
    return [bool(kind.search(font)) for kind in (_MATH_FONT, _BOLD_FONT, _TYPEWRITER_FONT, _OCR_FONT)]


def _draw(page: pypdfium2.PdfPage) -> tuple[Pixels, Floats]:
    """The page in grey, and the matrix that takes a pixel's x, y and 1 to the unrotated page."""
    bitmap = page.render(scale=LONG_EDGE / max(page.get_size()), grayscale=True)
    convert = bitmap.get_posconv(page).to_page
    origin, right, down = (np.array(convert(*pixel)) for pixel in ((0, 0), (bitmap.width, 0), (0, bitmap.height)))
    steps = np.stack([(right - origin) / bitmap.width, (down - origin) / bitmap.height, origin], axis=1)
    return bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy(), np.vstack([steps, [0, 0, 1]])


def _visible(placed: Placed, changed: NDArray[np.bool_], to_page: Floats) -> list[Word]:
    """The words whose first, middle or last character changes the page. Each is given its box."""
    (height, width), to_pixels = changed.shape, np.linalg.inv(to_page)[:2]
    ends = np.array([box for _, boxes in placed for box in boxes]).reshape(-1, 2, 2) @ to_pixels[:, :2].T
    ends = np.nan_to_num(ends + to_pixels[:, 2])
    low, high = ends.min(axis=1), ends.max(axis=1)
    sizes = np.array([len(boxes) for _, boxes in placed])
    first = np.cumsum(sizes) - sizes
    outer = np.hstack([np.minimum.reduceat(low, first), np.maximum.reduceat(high, first)]) / ((width, height) * 2)
    probed = np.stack([first, first + sizes // 2, first + sizes - 1], axis=1)
    probes = np.concatenate([low[probed], high[probed] + 1], axis=2).round().clip(0, LONG_EDGE + 1).astype(int)
    words = []
    for (word, _), box, three in zip(placed, outer.clip(0, 1).round(4).tolist(), probes.tolist(), strict=True):
        seen = [bool(np.count_nonzero(changed[top:bottom, left:right])) for left, top, right, bottom in three]
        if any(seen):
            word.plain &= seen[0] and seen[1] and (seen[2] or not word.text[-1].isalnum())
            word.box, word.faint_end = tuple(box), not seen[2]
            words.append(word)
    return words


def _difference(one: Pixels, other: Pixels) -> Pixels:
    difference: Pixels = np.maximum(one, other) - np.minimum(one, other)
    return difference


def _steps(grey: Pixels) -> tuple[Pixels, Pixels]:
    """Each pixel's difference from the one below it, and from the one to its right."""
    return _difference(grey[1:], grey[:-1]), _difference(grey[:, 1:], grey[:, :-1])


def _corners(steps_down: Pixels, steps_across: Pixels) -> NDArray[np.bool_]:
    """Pixels with an edge both ways. Writing has many; rules and plain fills have almost none."""
    return (steps_down[:, 1:] > CONTRAST) & (steps_across[1:] > CONTRAST)
