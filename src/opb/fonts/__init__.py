"""Fonts that a PDF names but does not embed: a shipped stand-in, and a check that no text is lost."""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

STAND_IN = Path(__file__).with_name("wqy-microhei.ttc")  # Chinese, Japanese, Korean, Latin, Greek and Cyrillic
MAX_BLANK_LETTERS = 2  # a symbol can count as a letter
MAX_UNNAMED_GLYPHS = 20  # bullets often have no name
_CJK = (
    raw.FXFONT_SHIFTJIS_CHARSET,
    raw.FXFONT_HANGEUL_CHARSET,
    raw.FXFONT_GB2312_CHARSET,
    raw.FXFONT_CHINESEBIG5_CHARSET,
)
_SUBSTITUTES = ("Chrome", "WenQuanYi")  # the families of pdfium's own fonts and of the stand-in
_INVISIBLE = raw.FPDF_TEXTRENDERMODE_INVISIBLE
_HANDLE = 1  # what pdfium calls the stand-in. Its own handles are addresses, so none is 1.


class _WithStandIn(pypdfium2.PdfSysfontBase):  # type: ignore[misc]
    """The machine's fonts, but always the shipped one for CJK, so that a page looks the same everywhere."""

    for_all_text = False
    was_asked = False

    def MapFont(self, this: Any, weight: int, italic: int, charset: int, *rest: Any) -> Any:
        _WithStandIn.was_asked = True
        if self.for_all_text or charset in _CJK:
            return _HANDLE
        return super().MapFont(this, weight, italic, charset, *rest)

    def GetFontData(self, this: Any, font: int, table: int, buffer: Any, size: int) -> Any:
        if font != _HANDLE:
            return super().GetFontData(this, font, table, buffer, size)
        if table:  # 0 asks for the whole file
            return 0
        if buffer:
            ctypes.memmove(buffer, _stand_in(), min(size, len(_stand_in())))
        return len(_stand_in())

    def GetFaceName(self, this: Any, font: int, buffer: Any, size: int) -> Any:
        if font != _HANDLE:
            return super().GetFaceName(this, font, buffer, size)
        name = STAND_IN.stem.encode() + b"\0"
        if buffer and size >= len(name):
            ctypes.memmove(buffer, name, len(name))
        return len(name)

    def GetFontCharset(self, this: Any, font: int) -> Any:
        return _CJK[0] if font == _HANDLE else super().GetFontCharset(this, font)

    def DeleteFont(self, this: Any, font: int) -> None:
        if font != _HANDLE:
            super().DeleteFont(this, font)


@cache
def _stand_in() -> bytes:
    return STAND_IN.read_bytes()


@cache
def install() -> None:
    _WithStandIn().setup()


@contextmanager
def standing_in(*, for_all_text: bool) -> Iterator[None]:
    """Load a page within this. `for_all_text` serves where pdfium's own fonts do not: they have little but Latin."""
    _WithStandIn.for_all_text, _WithStandIn.was_asked = for_all_text, False
    try:
        yield
    finally:
        _WithStandIn.for_all_text = False


def lacking(page: pypdfium2.PdfPage) -> list[str]:
    """The fonts, not embedded, whose text would be drawn blank or as other signs."""
    if not _WithStandIn.was_asked:  # all are embedded
        return []
    borrowed = {}
    edges = [ctypes.c_float() for _ in range(4)]
    for drawn in _text_objects(page, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject):
        font = raw.FPDFTextObj_GetFont(drawn)
        if raw.FPDFFont_GetIsEmbedded(font) or raw.FPDFTextObj_GetTextRenderMode(drawn) == _INVISIBLE:
            continue
        borrowed[bytes(drawn)] = font
        raw.FPDFPageObj_GetBounds(drawn, *edges)
        if edges[0].value == edges[2].value:  # pdfium lists no text without a width, and an outline gives it one
            raw.FPDFTextObj_SetTextRenderMode(drawn, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, 0, 0)
    if not borrowed:
        return []
    lost: defaultdict[str, float] = defaultdict(float)  # by font, as a share of what is tolerated
    with closing(page.get_textpage()) as text:
        handle = text.raw  # much quicker to pass than `text`
        for index in range(text.count_chars()):
            code, unnamed = raw.FPDFText_GetUnicode(handle, index), raw.FPDFText_HasUnicodeMapError(handle, index)
            letter = code > 0xFF and (0xD800 <= code < 0xDC00 or chr(min(code, 0x10FFFF)).isalpha())
            font = (letter or unnamed) and borrowed.get(bytes(raw.FPDFText_GetTextObject(handle, index)))
            if not font:
                continue
            left, bottom, right, top = text.get_charbox(index)
            if unnamed and _name(font, raw.FPDFFont_GetFamilyName).startswith(_SUBSTITUTES):
                lost[_name(font, raw.FPDFFont_GetBaseFontName)] += 1 / MAX_UNNAMED_GLYPHS  # numbered as in another font
            elif min(right - left, top - bottom) < 0.02:
                lost[_name(font, raw.FPDFFont_GetBaseFontName)] += 1 / MAX_BLANK_LETTERS
    return sorted(lost) if sum(lost.values()) > 1.01 else []


def borrowed_letters(page: pypdfium2.PdfPage) -> set[str]:
    """The letters, Latin ones aside, that the page shows only in fonts that it does not embed."""
    if not _WithStandIn.was_asked:
        return set()
    letters: tuple[set[str], set[str]] = set(), set()
    with closing(page.get_textpage()) as text:
        for index in range(text.count_chars()):
            code, drawn = raw.FPDFText_GetUnicode(text, index), raw.FPDFText_GetTextObject(text, index)
            is_letter = 0x36F < code < 0x10000 and chr(code).isalpha()
            if is_letter and raw.FPDFTextObj_GetTextRenderMode(drawn) != _INVISIBLE:
                letters[bool(raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(drawn)))].add(chr(code))
    return letters[False] - letters[True]


def _text_objects(holder: Any, count: Callable[..., int], get: Callable[..., Any]) -> Iterator[Any]:
    for index in range(count(holder)):
        drawn = get(holder, index)
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            yield drawn
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            yield from _text_objects(drawn, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)


def _name(font: Any, ask: Callable[..., int]) -> str:
    name = ctypes.create_string_buffer(256)
    ask(font, name, len(name))
    return name.value.decode(errors="replace")
