"""Evidence for a scan: the phrases and numbers that RapidOCR and Tesseract both read, letter for letter."""

import shutil
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import groupby
from typing import TYPE_CHECKING

import regex
from rapidfuzz.distance import Indel

from opb.builder import ink
from opb.builder.source import SourcePage
from opb.dataset import makers
from opb.errors import OpbError
from opb.unit_tests.derive.evidence import UNSPACED, Evidence, Passage, as_html, letters
from opb.unit_tests.page import Box

if TYPE_CHECKING:
    from opb.ocr.reading import Line

DERIVATION = makers.derivation(makers.OCR, "rapidocr", "tesseract")
MARGIN = 0.08  # of the page's height. A line that lies there may be a running head, which a parser may leave out.
# A test of a long run allows a wrong letter, which covers a slip that both engines make. Short runs only fill up.
LONG, ENOUGH_LONG = 25, 12
_ORDINARY = regex.compile(r"[\p{L}\p{N}\p{Sc}.,;:()%'’/&?!、，。-]*[\p{L}\p{N}][\p{Sc}.,;:()%'’?!]*|[、，。]")
_UNIT = regex.compile(rf"{UNSPACED.pattern}|[、，。]|(?:(?!{UNSPACED.pattern})[^\s、，。])+")


def missing() -> list[str]:
    """The engines that are not installed."""
    found = {"rapidocr": find_spec("rapidocr") and find_spec("onnxruntime"), "tesseract": shutil.which("tesseract")}
    return [engine for engine, installed in found.items() if not installed]


def read(page: SourcePage, known: Sequence[Evidence], languages: str = "eng") -> Evidence | None:
    if not ink.unread(page, known):
        return None
    try:
        from opb.ocr.reading import read_page
    except ImportError as error:  # as when OpenCV lacks a system library
        raise OpbError(f"RapidOCR cannot be loaded ({error})") from error

    lines, others = (read_page(page.path, reader, languages).lines for reader in ("rapidocr", "tesseract"))
    broken = [line.box for line in [*lines, *others] if line.text.endswith(("-", "¬"))]
    passages: list[Passage] = []
    numbers: list[Passage] = []
    for line, other in zip(lines, others, strict=True):  # both were shown the same lines
        if not (line.in_picture or line.unread or in_margin(line.place)):
            runs = [Passage(run) for run in _agreed(line, other, _follows_any(line.box, broken))]
            passages += runs
            # A number is certain only if its whole line is, and one that stands alone may be a chart's label.
            if [run.text for run in runs] == [line.text] and (letters(line.text) > 2 or _has_words_beside(line, lines)):
                numbers += runs
    if not passages:
        return None
    long = [passage for passage in passages if len(passage.text) >= LONG]
    return Evidence(
        DERIVATION,
        html=as_html("\n\n".join(passage.text for passage in passages)),
        text="\n".join(line.text for line in lines),
        whole=False,
        passages=long if len(long) >= ENOUGH_LONG else passages,
        numbers=numbers,
        words=[Passage(word, place=(line.place,)) for line in lines for word in line.text.split()],
    )


def _agreed(line: "Line", other: "Line", starts_mid_word: bool) -> Iterator[str]:
    """Runs of words, or of characters in a script without spaces. Formulas and words broken over a line end a run."""
    units = list(_UNIT.finditer(line.text))
    edits = Indel.opcodes([unit[0] for unit in units], _UNIT.findall(other.text))
    for edit in edits:
        places = range(edit.src_start, edit.src_end) if edit.tag == "equal" else ()
        for plain, run in groupby(places, lambda n: _is_plain(units[n][0]) and not (n == 0 and starts_mid_word)):
            if plain:
                kept = [units[n] for n in run]
                yield line.text[kept[0].start() : kept[-1].end()]


def _is_plain(word: str) -> bool:
    """A lone letter is often a symbol, and digits that end a word are often a footnote's mark."""
    return bool(_ORDINARY.fullmatch(word)) and not regex.search(r"^\(?[b-zB-HJ-Z]\W*$|\p{Ll}[.,]?\d+\W*$", word)


def _follows_any(box: list[float], lines_above: list[list[float]]) -> bool:
    left, top, right, bottom = box
    return any(
        0 < top - above[1] < 2 * (bottom - top) and above[0] < right and left < above[2] for above in lines_above
    )


def in_margin(place: Box) -> bool:
    return place[3] < MARGIN or place[1] > 1 - MARGIN


def _has_words_beside(line: "Line", lines: "list[Line]") -> bool:
    middle = (line.box[1] + line.box[3]) / 2
    return any(other.box[1] < middle < other.box[3] and letters(other.text) > 2 for other in lines)
