"""What an adapter needs to make blocks: `Layout`, and the labels that each vendor adds to the shared table."""

from typing import Any

from opb.document.labels import Labels as Labels
from opb.document.labels import Layout as Layout
from opb.document.labels import table as table

AZURE = table(equation="formulaBlock")
DATALAB = table(text="Handwriting TextInlineMath", table="TableGroup", figure="ComplexRegion FigureGroup PictureGroup")
EXTEND = table(table="table_head table_cell", form="key_value", figure="barcode", caption="legend")
GOOGLE_DOCAI = table(heading="heading-1 heading-2 heading-3 heading-4 heading-5")
LLAMAPARSE = table(text="link", form="key-value-region checkbox-selected checkbox-unselected")
MISTRAL = table(text="references")
REDUCTO = table(text="Comment", form="Key-Value")
TEXTRACT = table(form="KEY_VALUE", footnote="TABLE_FOOTER")


def corners(box: Any, *names: str) -> list[float] | None:
    """`x0 y0 x1 y1` from a mapping that has a left, a top, a width and a height under these names."""
    try:
        left, top, width, height = (float(box[name]) for name in names)
    except (LookupError, TypeError, ValueError):
        return None
    return [left, top, left + width, top + height]
