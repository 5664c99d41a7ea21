"""Table tests from a PDF alone. Two finders report only the cells and relations that the page leaves in no doubt."""

from collections.abc import Sequence

from opb.builder.chunks import Chunk, chunks_of, passage
from opb.builder.tables import aligned, ruled
from opb.builder.tables.model import Table
from opb.builder.words import Layer
from opb.unit_tests.checks.layout import area

MAX_CHUNKS = 3000  # each is compared with all others


def find(chunks: Sequence[Chunk], layer: Layer) -> list[Table]:
    if not 4 <= len(chunks) <= MAX_CHUNKS:
        return []
    tables = ruled.find(chunks, layer.rules)
    taken = {chunk for table in tables for chunk in table.chunks}
    tables += aligned.find([chunk for chunk in chunks if chunk not in taken], layer.rules)
    return sorted((table for table in tables if not _is_chart(table, layer)), key=lambda table: table.chunks[0].y)


def find_turned(layer: Layer) -> list[Table]:
    """Tables that lie at an angle to the rest of the page's text."""
    tables = []
    for _ in range(3):
        layer = layer.turned()
        tables += find(chunks_of(layer), layer)
    return tables


def _is_chart(table: Table, layer: Layer) -> bool:
    """Labels can line up as cells do. But they are sparse, and there is drawing all around them."""
    [box] = passage(table.chunks).place
    written = sum(area(word.box) for chunk in table.chunks for word in chunk.words)
    if written < 0.06 * area(box):
        return layer.drawn_share(box) > 0.15
    return (written < 0.12 * area(box) or len(table.chunks) < 20) and layer.drawn_share(box) > 0.3
