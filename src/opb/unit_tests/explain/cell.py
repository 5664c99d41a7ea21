"""Why no cell is the wanted one, or why its neighbour or heading is not."""

from rapidfuzz import fuzz, process

from opb.document.fold import Fold
from opb.unit_tests.explain.text import difference
from opb.unit_tests.grid import Cell, Table
from opb.unit_tests.match import Stretch, Wanted
from opb.unit_tests.page import Page
from opb.unit_tests.reason import Reason
from opb.unit_tests.text import quote

ALIKE = 60  # percent
MOST_CELLS = 6  # that a reason quotes
WHERE = {
    "up": "above it",
    "down": "below it",
    "left": "to its left",
    "right": "to its right",
    "top_heading": "as its column's heading",
    "left_heading": "as its row's heading",
    "right_heading": "as its row's heading on the right",
    "headings": "as its column's headings",
    "row_groups": "as its row's labels",
    "section": "as its section",
}


def cell_not_found(wanted: Wanted, page: Page, fold: Fold) -> Reason:
    whole, said = page.whole(fold), f"wanted the cell {quote(wanted.written)}"
    text, spans = whole.text, [cell.span for table in page.tables(fold) for cell in table.cells]
    keys = [text.key[start:end] for start, end in spans]
    near = process.extractOne(wanted.key, keys, scorer=fuzz.ratio, score_cutoff=ALIKE)
    holders = (span for span, key in zip(spans, keys, strict=True) if wanted.key in key)
    holder = next((span for span in holders if Stretch(text, *span).literal(wanted)), None)
    if holder:
        return Reason(f"{said}, which is only part of the cell {text.quote(*holder)}", text.spot(*holder))
    as_text = whole.literal(wanted)
    if not spans:
        why = f"{said}, but the output has no table" + "; it has that text outside one" * bool(as_text)
        return Reason(why, as_text and text.spot(*as_text))
    if as_text and (not near or near[1] < 80):
        ends = [any(start <= at < end for start, end in spans) for at in (as_text[0], as_text[1] - 1)]
        return Reason(
            f"{said}, which is {'split over cells' if any(ends) else 'outside the tables'}", text.spot(*as_text)
        )
    if not near:
        return Reason(f"{said}, and no cell is like it")
    span = spans[near[2]]
    how = "it has more in it" if wanted.key in near[0] else difference(wanted, text, span)
    return Reason(f"{said}, nearest {text.quote(*span)}: {how}", text.spot(*span))


def wrong_relation(table: Table, cell: Cell, name: str, wanted: str, others: list[Cell]) -> Reason:
    """`others` are the cells that stand where `wanted` should. The place is theirs, unless they are blank."""
    text, written = table.text, [other for other in others if other.span[0] < other.span[1]][:MOST_CELLS]
    found = ", ".join(text.quote(*other.span) for other in written) or ("a blank" if others else "the table's edge")
    why = f"the cell {text.quote(*cell.span)} has {found} {WHERE[name]}; wanted {wanted}"
    return Reason(why, text.spot(*(written[-1] if written else cell).span))
