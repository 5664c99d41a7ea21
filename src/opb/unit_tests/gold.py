"""Gold files: both published forms load into one model, and a test that cannot be decided fairly is refused."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from opb.document import latex
from opb.errors import OpbError
from opb.unit_tests.checks import cell, figure, formatting, guards, layout, tables, text
from opb.unit_tests.checks.base import Check, Content, Phrase
from opb.unit_tests.page import Box

MAX_TESTS = 10_000  # for one page

TYPES: dict[str, type[Check]] = {
    "present": text.Present,
    "order": text.Order,
    "repeat": text.Repeat,
    "absent": text.Absent,
    "blank_field": text.BlankField,
    "page_near_empty": guards.PageNearEmpty,
    "page_has_text": guards.PageHasText,
    "no_excess_repeats": guards.NoExcessRepeats,
    "no_invented_text": guards.NoInventedText,
    "table_cell": cell.TableCell,
    "max_tables": tables.MaxTables,
    "empty_cell_ratio": tables.EmptyCellRatio,
    "no_block_in_cell": tables.NoBlockInCell,
    "table_shape": tables.TableShape,
    "layout_kind": layout.LayoutKind,
    "layout_absent": layout.LayoutAbsent,
    "format": formatting.Format,
    "heading_levels": formatting.HeadingLevels,
    "list_markers": formatting.ListMarkers,
    "figure_text": figure.FigureText,
    "alt_text": figure.AltText,
}

# What dataset v1.0 calls the values that v1.1 writes as args.
OLD_NAMES = {"expected_count": "count", "max_tables": "max", "max_empty_cell_ratio": "max", "max_chars": "max"}


class Test(msgspec.Struct, frozen=True):
    """One yes/no question about one page. `check` holds the question; the rest says where it belongs."""

    __test__ = False  # pytest would collect a class of this name

    id: str
    page_id: str
    test_type: str
    output_type: str
    derivation: str
    tags: tuple[str, ...]
    blank: bool
    check: Check

    @property
    def family(self) -> str:
        return self.check.family


class _WrittenTest(msgspec.Struct):
    id: str | int
    test_type: str
    output_type: str | None = None
    derivation: str | None = None
    tags: tuple[str, ...] | None = None
    args: dict[str, Any] | None = None
    settings: dict[str, Any] | None = None


class _WrittenGold(msgspec.Struct):
    tests: list[dict[str, Any]]
    blank: bool | None = None


def read_tests(path: Path | str) -> list[Test]:
    """The tests of a gold file, whose stem is the page's id."""
    path = Path(path)
    try:
        return _parse(path.stem, msgspec.json.decode(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        raise OpbError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except (OSError, ValueError, RecursionError) as error:
        raise OpbError(f"{path}: {error}") from error


def parse_tests(page_id: str, gold: Mapping[str, Any]) -> list[Test]:
    """The tests of one page, from what its gold file holds."""
    try:
        return _parse(page_id, gold)
    except ValueError as error:
        raise OpbError(f"gold of page {page_id}: {error}") from error


def _parse(page_id: str, gold: Mapping[str, Any]) -> list[Test]:
    page = msgspec.convert(gold, _WrittenGold)
    if len(page.tests) > MAX_TESTS:
        raise ValueError(f"{len(page.tests):,} tests, and a page may have {MAX_TESTS:,}")
    tests: dict[str, Test] = {}
    for number, written in enumerate(page.tests, 1):
        try:
            test = _parse_test(msgspec.convert(written, _WrittenTest), page_id, bool(page.blank))
        except ValueError as error:
            raise ValueError(f"test {written.get('id', f'number {number}')}: {error}") from error
        if tests.setdefault(test.id, test) is not test:
            raise ValueError(f"test {test.id}: two tests have this id")
    return list(tests.values())


def _parse_test(written: _WrittenTest, page_id: str, blank: bool) -> Test:
    test_type, fields = _one_form(written)
    if test_type not in TYPES:
        raise ValueError(f"unknown test type {test_type!r}; the types are {', '.join(TYPES)}")
    check = msgspec.convert(fields, TYPES[test_type], strict=False)  # people type "2" for 2
    output_type = written.output_type or check.reads[0]
    if output_type not in check.reads:
        raise ValueError(f"{test_type} reads {' or '.join(check.reads)}, not {output_type!r}")
    derivation = written.derivation or "authored"
    return Test(str(written.id), page_id, test_type, output_type, derivation, written.tags or (), blank, check)


def _one_form(written: _WrittenTest) -> tuple[str, dict[str, Any]]:
    """A test's type and its check's fields, whether values were written as args or as settings."""
    fields = {
        name: arg["value"] if isinstance(arg, dict) and list(arg) == ["value"] else arg
        for name, arg in (written.args or {}).items()
    }
    for name, value in (written.settings or {}).items():
        if fields.setdefault(OLD_NAMES.get(name, name), value) != value:
            raise ValueError(f"the setting {name} contradicts an arg")
    if written.test_type == "table_cell":
        fields = {name: {"edge": True} if arg == {"end": True} else arg for name, arg in fields.items()}
    if written.test_type == "present":
        if fields.pop("blank_after", False):
            return "blank_field", {"label" if name == "content" else name: arg for name, arg in fields.items()}
        if fields.pop("absent", False):
            return "absent", fields
    return written.test_type, fields


def check_tests(tests: Iterable[Test]) -> list[str]:
    """One line for each test whose LaTeX cannot be matched. This starts KaTeX, so pass many pages' tests at once."""
    phrases = [(test, arg) for test in tests for arg in test.check.args() if isinstance(arg, Phrase)]
    latex.render_all(arg.latex for _, arg in phrases if isinstance(arg, Content) and arg.latex is not None)
    problems = []
    for test, arg in phrases:
        try:
            arg.check_rendered()
        except ValueError as error:
            problems.append(f"gold of page {test.page_id}: test {test.id}: {error}")
    return problems


def canonical(tests: Iterable[Test]) -> bytes:
    """What the tests ask, as bytes that do not depend on how their file was written."""
    ordered = sorted(tests, key=lambda test: (test.page_id, test.id))
    return msgspec.json.encode(
        [msgspec.structs.replace(test, tags=tuple(sorted(set(test.tags)))) for test in ordered], order="sorted"
    )


def describe(test: Test) -> str:
    """What the test wants, in one plain line."""
    return test.check.describe()


def places(test: Test) -> list[Box]:
    """The boxes on the page that the test is about, if its gold gives any."""
    return [box for arg in test.check.args() for box in arg.place]
