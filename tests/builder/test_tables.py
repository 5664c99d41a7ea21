"""Table and structure tests from a PDF alone."""

import pytest
from builder.folders import Folders
from builder.pdfs import OTHER_PROSE, PROSE, pdf, text

from opb.unit_tests.gold import places, read_tests

DUES = [
    ["Port", "Vessels", "Dues paid"],
    ["Leith", "1,204", "56,310"],
    ["Wick", "318", "9,870"],
    ["Oban", "742", "21,455"],
    ["Dover", "2,950", "88,062"],
]
DUTIES = [
    ["Post", "Watch", "Duty"],
    ["Pilot", "Morning", "Guides each vessel through the\nchannel to her berth"],
    ["Mate", "Noon", "Keeps the log"],
    ["Bosun", "Evening", "Sees that the heavy crates are\nlashed down"],
]
EDGES = [50, 150, 250, 420]


def table(rows, rules, top=600, padding=6, edges=EDGES):
    content, heights = "", [top]
    for row in rows:
        for x, cell in zip(edges, row, strict=False):
            content += text(cell.split("\n"), x + 5, heights[-1] - 8 - padding, font="Bold" if row is rows[0] else "F")
        heights.append(heights[-1] - padding - 14.3 * max(cell.count("\n") + 1 for cell in row))
    across = {"grid": heights, "rows": heights, "head": [*heights[:2], heights[-1]], "none": []}[rules]
    content += "".join(f"{edges[0]} {y} m {edges[-1]} {y} l S " for y in across)
    return content + "".join(f"{x} {top} m {x} {heights[-1]} l S " for x in edges if rules == "grid")


def html(rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"


def built(tmp_path, *contents, **options):
    return Folders(tmp_path, {"page.pdf": pdf(*contents, **options)})


def labelled(page, kind, number=0):
    tests = page.tests("layout_kind", number)
    return [test["args"]["content"]["text"] for test in tests if test["args"]["kind"]["value"] == kind]


@pytest.mark.parametrize("rules", ["grid", "rows", "head", "none"])
@pytest.mark.parametrize("rows", [DUES, DUTIES], ids=["numbers", "text"])
def test_a_table_gives_tests_that_damage_fails(tmp_path, rows, rules):
    page = built(tmp_path, table(rows, rules))
    tests = page.tests("table_cell")
    assert len(tests) >= 3
    assert any("headings" in test["args"] for test in tests)
    assert "table_cell" not in page.failed_types(html(rows))
    shifted = [rows[0], *([row[0], rows[at][1], row[2]] for at, row in enumerate(rows[1:]))]
    for damaged in (html(shifted), html([rows[0][::-1], *rows[1:]]), " ".join(map(" ".join, rows))):
        assert "table_cell" in page.failed_types(damaged)


def test_a_table_on_its_side_is_read(tmp_path):
    page = built(tmp_path, text(PROSE + OTHER_PROSE) + f"q 0 1 -1 0 800 0 cm {table(DUES, 'grid')} Q")
    assert {"rotated" in test["tags"] for test in page.tests("table_cell")} == {True}
    assert "table_cell" not in page.failed_types(html(DUES))


def test_a_blank_column_parts_its_neighbours(tmp_path):
    rows = [["Port", "Note", "Dues paid"], *([port, "", dues] for port, _, dues in DUES[1:])]
    page = built(tmp_path, table(rows, "head"))
    assert page.tests("table_cell")
    assert "table_cell" not in page.failed_types(html(rows))


def test_line_numbers_beside_a_table_are_no_column_of_it(tmp_path):
    numbers = "".join(text([str(11 + row)], x=20, y=586 - 20.3 * row) for row in range(5))
    page = built(tmp_path, numbers + table(DUES, "head") + "50 600 m 50 498 l S ")
    assert page.tests("table_cell")
    assert "table_cell" not in page.failed_types(html(DUES))


def test_a_white_bracket_is_not_asked_for(tmp_path):
    rows = [DUES[0], ["Leith", "1,204", r"56,310) Tj 1 g (\)"], *DUES[2:]]
    assert "table_cell" not in built(tmp_path, table(rows, "head")).failed_types(html(DUES))


def test_a_first_row_like_the_others_is_no_heading(tmp_path):
    rows = [*DUTIES[1:], ["Cook", "Night", "Feeds the watch"]]
    page = built(tmp_path, table(rows, "rows").replace("/Bold", "/F"))
    assert {"headings" in test["args"] for test in page.tests("table_cell")} == {False}
    assert "table_cell" not in page.failed_types(html(rows))


def test_a_word_in_a_list_of_properties_is_no_heading(tmp_path):
    rows = [["Home port", "Leith"], ["Length", "61.5"], ["Beam", "11.2"], ["Tonnage", "2,140"], ["Crew", "18"]]
    rows += [["Draught", "4.75"], ["Speed", "14.5"], ["Berths", "120"]]
    page = built(tmp_path, table(rows, "none").replace("/Bold", "/F"))
    assert {"headings" in test["args"] for test in page.tests("table_cell")} == {False}


def test_a_heading_whose_last_line_looks_like_numbers_is_not_asked_for_in_part(tmp_path):
    head = [["", "Less than", "From", "More than"], ["In millions", "1 yr", "1-5", "five years"]]
    rows = [["Leases", "1,204", "56,310", "7,118"], ["Loans", "318", "9,870", "4,406"]]
    rows += [["Bonds", "742", "21,455", "9,731"], ["Fuel", "2,950", "88,062", "1,367"]]
    page = built(tmp_path, table(head + rows, "none"))
    assert page.tests("table_cell")
    assert "table_cell" not in page.failed_types(html([[f"{a} {b}" for a, b in zip(*head, strict=True)], *rows]))


def test_rows_under_one_label_are_tested(tmp_path):
    rows = [["Port", "Trade", "Vessels", "Dues"], ["Leith", "Coal", "1,204", "56,310"]]
    rows += [["", "Grain", "318", "9,870"], ["", "Timber", "742", "21,455"], ["Wick", "Fish", "2,950", "88,062"]]
    page = built(tmp_path, table(rows, "none"))
    assert "9,870" in str(page.tests("table_cell"))
    assert "table_cell" not in page.failed_types(html(rows))


def test_a_label_opens_a_row_with_no_gap_above_it(tmp_path):
    rows = [*DUTIES[:2], DUTIES[3], ["Cook", "Night", "Feeds the watch and keeps the\ngalley stove alight"]]
    page = built(tmp_path, table(rows, "head", padding=0))
    assert "Evening" in str(page.tests("table_cell"))
    assert "table_cell" not in page.failed_types(html(rows))


def test_a_number_that_wraps_is_not_taken_for_two(tmp_path):
    rows = [DUES[0], *([port, vessels, f"{dues},31\n0.50"] for port, vessels, dues in DUES[1:])]
    page = built(tmp_path, table(rows, "grid", edges=[50, 150, 250, 310]))
    assert page.tests("table_cell")
    assert "table_cell" not in page.failed_types(html(rows).replace("\n", ""))


def centred(lines, x):
    return "".join(
        text([line], x - 2.6 * len(line), 700 - 16 * at, font="F" if at else "Bold") for at, line in enumerate(lines)
    )


AUTHOR = ["First Author", "School of Navigation and Trade", "Harbour Road", "Leith", "Scotland, United Kingdom"]
NO_TABLE = {
    "authors": "".join(centred(AUTHOR, x) for x in (110, 300, 490)),
    "two columns": text(PROSE) + text(OTHER_PROSE, x=320),
    "a numbered list": text(["1.", "2.", "3.", "4."]) + text(OTHER_PROSE, x=75),
    "numbered lines": text(PROSE) + text(["5", "10", "15", "20"], x=330),
    "contents": text(["Ports", "Tides", "Dues", "Pilots"]) + text(["3", "7", "12", "31"], x=300),
    "an index": text(["Dues", "Pilots", "Ports", "Tides"]) + text(["12", "31", "3", "7"], x=300),
}


@pytest.mark.parametrize("content", NO_TABLE.values(), ids=NO_TABLE)
def test_other_things_that_line_up_are_no_table(tmp_path, content):
    assert built(tmp_path, content).tests("table_cell") == []


def test_headings_and_captions_are_labelled_and_every_test_has_its_place(tmp_path):
    content = text(["2 Harbour dues"], y=660, size=14, font="Bold") + text(OTHER_PROSE, y=635)
    page = built(tmp_path, content + text(["Table 1: Dues by port"], y=520) + table(DUES, "grid", top=505))
    assert labelled(page, "heading") == ["2 Harbour dues"]
    assert labelled(page, "caption") == ["Table 1: Dues by port"]
    assert "heading_levels" in page.failed_types("<p>2 Harbour dues</p>")
    assert "heading_levels" not in page.failed_types("<h3>2 Harbour dues</h3>")
    assert all(map(places, read_tests(page.gold_file())))
    [box] = next(test for test in page.tests("present") if OTHER_PROSE[0] in str(test))["args"]["content"]["place"]
    assert box == pytest.approx([50 / 600, 157 / 800, 270 / 600, 167 / 800], abs=0.01)


def test_a_running_head_may_be_dropped_or_kept(tmp_path):
    head, foot = "Annual report of the harbour board", "Printed for the trustees in 12,345 copies"
    margins = text([head], y=760, size=9) + text([foot], y=40, size=9)
    page = built(tmp_path, margins + text(PROSE, y=600), margins + text(OTHER_PROSE, y=600))
    assert labelled(page, "page_furniture") == [head, foot]
    assert page.failed_types(" ".join(PROSE)) == set()
    assert page.failed_types(" ".join([head, *PROSE, foot])) == set()


def test_a_written_cell_is_placed_in_its_own_row(tmp_path):
    rows = [*DUES[:4], ["Dover", "1,204", "88,062"]]
    page = Folders(tmp_path, {"page.pdf": pdf(table(rows, "none")), "page.html": html(rows)})
    written = [test["args"] for test in page.tests("table_cell") if test["derivation"] == "html"]
    beside = [(args["cell"], label) for args in written for label in args.get("row_groups", [])]
    assert len(beside) >= 8
    assert all(abs(cell["place"][0][1] - label["place"][0][1]) < 0.005 for cell, label in beside)
