"""Evidence from a strong parser's output, as far as the text layer or an OCR engine confirms it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from opb.builder.ocr_agreement import in_margin
from opb.builder.source import SourcePage
from opb.dataset import makers
from opb.document.fold import Fold
from opb.document.html import Unreadable
from opb.document.outputs import read_outputs
from opb.errors import OpbError
from opb.runs.predictions import read_prediction
from opb.unit_tests.derive.evidence import UNSPACED, Evidence, Passage, Question
from opb.unit_tests.derive.markup import from_html
from opb.unit_tests.derive.places import Finder, around, squeezed
from opb.unit_tests.page import Box, Page

PIECE = 8  # words that are confirmed together
COPIES = 50  # of one text, among which a cell's neighbours are sought
BESIDE = ("left", "right", "row_groups", "left_heading")  # every other relation of a cell runs up or down


class Outputs(NamedTuple):
    system: str
    files: Mapping[str, Path]  # its predictions, by the name of the page's file

    def of(self, page: SourcePage) -> Mapping[str, Any]:
        return read_outputs(read_prediction(file)) if (file := self.files.get(page.path.name)) else {}


@dataclass(frozen=True)
class Teacher:
    own: Outputs
    second_reader: Outputs | None = None  # for the pages without a text layer

    def __call__(self, page: SourcePage, known: Sequence[Evidence]) -> Evidence | None:
        if not isinstance(html := self.own.of(page).get("html"), str):
            return None
        layer = next((evidence for evidence in known if evidence.derivation == "text_layer"), None)
        second = self.second_reader if self.second_reader and page.path.name in self.second_reader.files else None
        if second:
            blocks = second.of(page).get("blocks") or []
            words = [Passage(word, place=(tuple(each["bbox"]),)) for each in blocks for word in each["text"].split()]
        elif layer:
            words = layer.words
        else:
            return None
        derivation = makers.derivation(makers.TEACHER, self.own.system, *([second.system] if second else []))
        try:
            claimed = from_html(html, derivation)
        except Unreadable as error:
            raise OpbError(f"{page.path}: {self.own.system}'s output cannot be read ({error})") from error
        return claimed and _confirmed(claimed, words, has_text_tests=second is None)


def _confirmed(claimed: Evidence, words: list[Passage], *, has_text_tests: bool) -> Evidence:
    finder = Finder(words)

    def in_order(before: Passage, after: Passage) -> bool:
        return 0 <= finder.key.find(squeezed(before.text)) < finder.key.find(squeezed(after.text))

    pieces = [piece for passage in claimed.passages for piece in _pieces(passage)]
    pieces = [piece for piece in pieces if not all(map(in_margin, _boxes(piece.text, finder)))]
    ends = [(_ending(before), _beginning(after)) for before, after in claimed.orders]
    return Evidence(
        claimed.derivation,
        claimed.html,
        claimed.text,
        whole=False,
        passages=[] if has_text_tests else pieces,
        numbers=[] if has_text_tests else pieces,
        orders=[pair for pair in ends if in_order(*pair)],
        cells=[cell for cell in claimed.cells if _stands_as_claimed(cell, finder)],
        equations=[latex for latex in claimed.equations if _boxes(_symbols(latex), finder)],
        words=words,
    )


def _boxes(text: str, finder: Finder) -> list[Box]:
    """Where the page has just these letters and digits."""
    return [around(lines) for lines in finder.copies(text)[:COPIES]] if squeezed(text) in finder.key else []


def _pieces(passage: Passage) -> Iterator[Passage]:
    unspaced = len(UNSPACED.findall(passage.text)) > len(passage.text) / 2
    units, joint, size = (list(passage.text), "", 2 * PIECE) if unspaced else (passage.text.split(), " ", PIECE)
    for start in range(0, len(units), size):
        yield Passage(joint.join(units[start : start + size]), passage.tags)


def _beginning(passage: Passage) -> Passage:
    return Passage(" ".join(passage.text.split()[:PIECE]), passage.tags)


def _ending(passage: Passage) -> Passage:
    return Passage(" ".join(passage.text.split()[-PIECE:]), passage.tags)


def _symbols(latex: str) -> str:
    return Page({"html": f"<math>{escape(latex)}</math>"}).text(Fold()).chars


def _stands_as_claimed(question: Question, finder: Finder) -> bool:
    """Whether the page has each text of a cell's test, and its neighbours in the cell's own row or column."""
    cell = _boxes(question.args["cell"]["text"], finder)

    def any_in_line(relation: str, others: list[Box]) -> bool:
        start, end = (1, 3) if relation in BESIDE else (0, 2)
        return any(one[start] < other[end] and other[start] < one[end] for one, other in product(cell, others))

    for relation, given in question.args.items():
        found = [
            _boxes(arg["text"], finder) for arg in (given if isinstance(given, list) else [given]) if "text" in arg
        ]
        in_line = [any_in_line(relation, others) for others in found]
        # Of a heading's words, and of the labels of a row, one in line with the cell is enough.
        if found and not (all(found) and any(in_line)):
            return False
    return True
