from opb.unit_tests.gold import parse_tests
from opb.unit_tests.score import score


def written(test_type, settings=None, **args):
    """A test as a gold file writes it. A string stands for a text arg."""

    def arg(value):
        if isinstance(value, list):
            return [arg(each) for each in value]
        return {"text": value} if isinstance(value, str) else value

    return {"test_type": test_type, "args": {name: arg(value) for name, value in args.items()}, "settings": settings}


def parsed(*tests, blank=False):
    return parse_tests("page", {"blank": blank, "tests": [{"id": f"t{n}"} | test for n, test in enumerate(tests)]})


def verdict(html, test):
    return score({"html": html}, parsed(test))[0]


def table(*rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"


ONE_OF_EACH = [
    written("present", content={"text": "harbour dues", "max_diffs": 2}),
    written("present", content={"number": "1,250"}),
    written("present", content={"latex": "x^2"}),
    written("order", before="a", after="1"),
    written("repeat", content="a", count={"value": 2}),
    written("blank_field", label="a", stops=["1"]),
    written("table_cell", cell="a", left="b", top_heading="c", headings=["c", "d"], row_groups=["b"], section="e"),
    written("table_cell", cell="1", right={"edge": True}, down={"empty": True}),
    written("table_shape", anchors=["a"], cols={"value": [1, 2]}, rows={"value": [1, 2]}),
    written("format", span="a", marks={"value": {"bold": True}}),
    written("heading_levels", headings=["a", "b"], depths={"value": [0, 1]}),
    written("list_markers", items=["a", "b"]),
    written("figure_text", content="a"),
    written("layout_kind", content={"text": "a", "place": [[0, 0, 1, 1]]}, kind={"value": "text"}),
    written("page_has_text", min={"value": 2}),
]
FORBIDDING = [
    written("absent", content="harbour dues"),
    written("page_near_empty", max={"value": 3}),
    written("no_excess_repeats", content="harbour dues"),
    written("no_invented_text", content="harbour dues"),
    written("max_tables", max={"value": 0}),
    written("empty_cell_ratio", {"min_cells": 2}, max={"value": 0.5}),
    written("no_block_in_cell"),
    written("alt_text"),
    written("layout_absent", kinds={"value": ["table"]}),
]
