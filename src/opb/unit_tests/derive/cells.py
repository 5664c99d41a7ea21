"""Tests of tables that are known to be right. They ask what a reader needs: a value's headings and its row."""

import re
from collections import Counter

from opb.document.fold import Fold
from opb.document.marks import CLOSE, MARK, OPEN
from opb.unit_tests.derive.evidence import Json, Passage, Question, arg, edits_allowed, scripts, spread
from opb.unit_tests.grid import Cell, Table
from opb.unit_tests.page import Page

TESTS = 30  # for a page
LONGEST_CELL = 200  # characters
LETTERS_AN_EDIT = 5  # in a heading or a neighbour, which only has to be recognised
_CELL = re.compile(f"{OPEN['cell']}([^{OPEN['cell']}{CLOSE['cell']}]*)")
_TAGS = {ord(marks[kind]): f"<{slash}{kind}>" for kind in ("sup", "sub") for marks, slash in ((OPEN, ""), (CLOSE, "/"))}
_NUMBER = re.compile(r"\W*\d[\d\W]*(?:[eE][-+−]?\d+)?")
_SAYS_SOMETHING = re.compile(r"[^-–—−_.…\s]")
_YEAR = re.compile(r"(?:19|20)\d\d")


def questions(page: Page) -> list[Question]:
    written = [" ".join(MARK.sub("", cell.translate(_TAGS)).split()) for cell in _CELL.findall(page.document.marked)]
    found = []
    for table, rows in zip(page.tables(Fold()), page.document.tables, strict=True):
        texts = dict(zip(table.cells, (written[cell.index] for row in rows for cell in row), strict=True))
        texts = {
            cell: text for cell, text in texts.items() if _SAYS_SOMETHING.search(text) and len(text) <= LONGEST_CELL
        }
        reader = _Reader(table, texts)
        found += [(reader, cell) for cell in texts if cell.rows.start >= reader.head_rows]
    asked = (reader.question(cell, turn) for turn, (reader, cell) in enumerate(spread(found, TESTS)))
    return [question for question in asked if question]


class _Reader:
    """One table. `texts` has the cells that are not blank."""

    def __init__(self, table: Table, texts: dict[Cell, str]) -> None:
        self.table, self.texts, self.all_texts = table, texts, list(set(texts.values()))
        self.head_rows = next(row for row in range(table.height + 1) if not self._is_head_row(row))

    def _is_head_row(self, row: int) -> bool:
        """People do not always write `th`. The first row counts too, and any that divides a heading above it."""
        if row >= self.table.height - 1:
            return False
        cells = [cell for cell in self.table.by_row[row] if cell in self.texts and cell.rows.start == row]
        if all(cell.header for cell in cells):
            return True
        above = Counter(self.table.grid[row - 1].get(cell.columns.start) for cell in cells)
        divides = not row or any(over in self.texts and count > 1 for over, count in above.items())
        under_stub = row > 0 and all(cell.columns.start for cell in cells)  # numbers may head columns there
        return divides and (under_stub or not any(_is_number(self.texts[cell]) for cell in cells))

    def question(self, cell: Cell, turn: int) -> Question | None:
        """Headings and labels are asked for as paths, which an added row or a blank column does not break.

        Tests take turns to leave out one or the other, so that one fault in a head or a label does not fail them all.
        """
        column, row = self.table.by_column[cell.columns.start], self.table.by_row[cell.rows.start]
        above = [one for one in column if one.rows.start < self.head_rows and len(one.columns) < self.table.width]
        above = [one for one in above if one in self.texts]
        before = [one for one in row if one.columns.start < cell.columns.start and one in self.texts]
        relations: Json = {}
        if before:
            labels = before[-1:] if turn % 2 else dict.fromkeys([before[0], before[-1]])
            relations["row_groups"] = [self._arg(one) for one in labels]
        for side in ("up",) if before or above else ("up", "right"):
            others = [one for one in self.table.neighbours(cell, side) if one in self.texts]
            if others and others[0].rows.start >= self.head_rows and len(others[0].rows) * len(others[0].columns) == 1:
                relations[side] = self._arg(others[0])
        if above and (turn % 3 < 2 or "up" not in relations):
            relations["headings"] = [word for one in above for word in self._words(one)]
        if not relations:
            return None
        if any("," in self.texts[one] for one in (cell, *above, *before)):
            relations["equiv"] = [[",", ", "]]
        args = {"cell": self._arg(cell, 2 * LETTERS_AN_EDIT), **relations}
        return Question("table_cell", args, {"table", *scripts(self.texts[cell])})

    def _arg(self, cell: Cell, letters_an_edit: int = LETTERS_AN_EDIT) -> Json:
        text = self.texts[cell]
        typed_subscripts = 0 if "$" in text else len(re.findall(r"\b[^\W_]{1,3}_[^\W_]", text))  # as in t_max
        return arg(Passage(text), edits_allowed(text, self.all_texts, letters_an_edit) + typed_subscripts)

    def _words(self, heading: Cell) -> list[Json]:
        """A heading word by word, since a right reading may break it over two rows at any space."""
        text = self.texts[heading].rstrip(":")
        words = [] if re.search(r"[<$\\]", text) else text.split()
        args = [arg(Passage(word)) for word in words or [text]]
        longest = max(args, key=lambda word: len(word["text"]))
        longest["max_diffs"] = min(self._arg(heading)["max_diffs"], len(longest["text"]) - 1)
        return args


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) and not _YEAR.fullmatch(text)
