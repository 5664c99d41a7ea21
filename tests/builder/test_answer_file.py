"""Transcripts, Markdown and HTML kept beside a page."""

import io
import random

import pytest
from builder.folders import Folders, image
from builder.pdfs import OTHER_PROSE, PROSE, pdf, text

from opb import pages
from opb.document.markdown import to_html

MARKDOWN = r"""# Tides of the eastern ports

Spring tides follow the new moon by about two days.

$$h = a_0 + \frac{a_1}{2} \cos(\omega t)$$

| Port | High | Low |
|---|---|---|
| Leith | 5.6 | 0.8 |
| Wick | 3.5 | 0.6 |

Pilots charge $40 to $55 for each vessel brought in.
"""
MERGED = """<table><tr><th rowspan=2>Port<th colspan=2>Spring<tr><th>High<th>Low
<tr><td>Leith<td>5.6<td>0.8<tr><td>Wick<td>3.5<td>0.6</table><script>never to be shown on a page</script>"""


def test_markdown_gives_text_cells_and_equations(tmp_path):
    page = Folders(tmp_path, {"scan.png": image(), "scan.md": MARKDOWN})
    assert {test["derivation"] for test in page.tests()} == {"markdown"}
    assert page.wanted("latex") == [r"h = a_0 + \frac{a_1}{2} \cos(\omega t)"]
    assert "Pilots charge $40 to $55 for each vessel brought in" in page.wanted()
    assert page.failed_types(to_html(MARKDOWN)) == set()
    assert page.failed_types(to_html(MARKDOWN.replace("5.6 | 0.8", "0.8 | 5.6"))) == {"table_cell"}
    assert page.failed_types(to_html(MARKDOWN.replace("a_1", "a_2"))) == {"present"}


def test_html_tables_are_tested_under_their_merged_headings(tmp_path):
    page = Folders(tmp_path, {"scan.png": image(), "scan.html": MERGED})
    cells = {test["args"]["cell"]["text"]: test["args"] for test in page.tests("table_cell")}
    assert [heading["text"] for heading in cells["5.6"]["headings"]] == ["Spring", "High"]
    assert "never" not in page.gold_file().read_text() + page.transcript_file().read_text()


@pytest.mark.parametrize(
    ("name", "encoding", "line_end"), [("SCAN.TXT", "utf-8-sig", "\r\n"), ("scan.png.txt", "utf-8", "\r")]
)
def test_a_transcript_is_read_however_it_was_saved(tmp_path, name, encoding, line_end):
    clean = Folders(tmp_path / "clean", {"scan.png": image(), "scan.txt": "\n".join(PROSE)})
    saved = Folders(tmp_path / "saved", {"scan.png": image(), name: line_end.join(PROSE).encode(encoding)})
    assert PROSE[0] in clean.wanted()
    assert saved.tests() == clean.tests()


def test_accents_may_be_composed_or_not(tmp_path):
    page = Folders(tmp_path, {"scan.png": image(), "scan.txt": "Un e\u0301te\u0301 sur la jete\u0301e"})
    assert page.wanted() == ["Un été sur la jetée"]


def test_an_answer_takes_its_tags_from_its_script_and_its_page(tmp_path):
    page = Folders(
        tmp_path, {"a.pdf": pdf(text(PROSE), page="/Rotate 90"), "a.txt": "市立図書館利用案内\n館内の端末で検索します"}
    )
    assert [test["tags"] for test in page.tests() if test["derivation"] == "transcript"] == [["Jpan", "rotated"]] * 2


def test_a_transcript_is_text_and_not_markup(tmp_path):
    page = Folders(tmp_path, {"scan.png": image(), "scan.txt": "Write to <office> before noon"})
    assert page.wanted() == ["Write to <office> before noon"]


def test_an_answer_in_another_encoding_is_named(tmp_path):
    page = Folders(tmp_path, {"scan.png": image(), "scan.txt": "Un été à la mer".encode("cp1252")})
    assert "scan.txt: not UTF-8" in page.notes
    assert page.tests() == []


@pytest.mark.parametrize("seed", range(25))
def test_any_markup_gives_tests_that_pass_on_it(tmp_path, seed):
    pieces = [*PROSE, *MARKDOWN.splitlines(), MERGED, "<table><tr><td>", "<td rowspan=0>", "</table>", "<figure>"]
    pieces += [
        "$",
        "$$",
        r"\(x^2 + y^2\)",
        "<sup>",
        "</sup>",
        "<s>",
        "~~",
        "1. ",
        "-3.25",
        "\n",
        "\n\n",
        "\0",
        "図書館",
    ]
    markdown = " ".join(random.Random(seed).choices(pieces, k=40))
    page = Folders(tmp_path, {"scan.png": image(), "scan.md": markdown})
    assert page.tests()
    assert page.failed_types(to_html(markdown)) == set()


def test_latex_that_does_not_render_gives_no_test(tmp_path):
    page = Folders(tmp_path, {"scan.png": image(), "scan.md": r"$$\frac{a}{$$" + "\n\n" + r"$$\quad\quad\quad$$"})
    assert page.tests("present") == []


def test_an_answer_to_a_longer_document_must_name_its_page(tmp_path):
    files = {"report.pdf": pdf("", ""), "report.p02.txt": PROSE[0], "report.md": PROSE[1], "report.p9.txt": PROSE[2]}
    made = Folders(tmp_path, files)
    assert [made.wanted(page=0), made.wanted(page=1)] == [[], [PROSE[0]]]
    assert "report.md: fits no page" in made.notes
    assert "report.p9.txt: fits no page" in made.notes


def test_an_answer_to_part_of_a_page_does_not_forbid_the_rest(tmp_path):
    page = Folders(tmp_path, {"a.pdf": pdf(text(PROSE) + text(OTHER_PROSE, y=300)), "a.txt": "\n".join(PROSE)})
    assert page.failed_types(" ".join(PROSE + OTHER_PROSE)) == set()


def scan_of(tmp_path, content):
    (source := tmp_path / "source.pdf").write_bytes(pdf(content))
    file = io.BytesIO()
    pages.render(source, dpi=100).save(file, "PNG")
    return file.getvalue()


THREE_PARAGRAPHS = text(PROSE) + text(OTHER_PROSE, y=500) + text(PROSE[::-1], y=300)
ALL_OF_IT = " ".join(PROSE + OTHER_PROSE + PROSE[::-1])


@pytest.mark.parametrize("lines", [PROSE, PROSE + OTHER_PROSE[:3]], ids=["a third", "more than half"])
def test_an_answer_to_part_of_a_scan_does_not_forbid_the_rest(tmp_path, lines):
    page = Folders(tmp_path, {"a.png": scan_of(tmp_path, THREE_PARAGRAPHS), "a.txt": "\n".join(lines)})
    assert PROSE[0] in page.wanted()
    assert page.failed_types(ALL_OF_IT) == set()
    assert lines != PROSE or not page.transcript_file().exists()


def test_an_answer_to_all_of_a_scan_still_catches_invention(tmp_path):
    page = Folders(tmp_path, {"a.png": scan_of(tmp_path, THREE_PARAGRAPHS), "a.txt": ALL_OF_IT})
    assert page.transcript_file().read_text() == ALL_OF_IT + "\n"
    assert page.failed_types(ALL_OF_IT) == set()
    assert "no_invented_text" in page.failed_types(f"{ALL_OF_IT} {ALL_OF_IT[::-1]}")


def test_what_a_whole_answer_leaves_out_is_no_invention(tmp_path):
    head = "Minutes of the harbour trustees, as printed for all subscribers"
    page = Folders(tmp_path, {"a.pdf": pdf(text([head], y=770) + THREE_PARAGRAPHS), "a.txt": ALL_OF_IT})
    assert page.transcript_file().read_text() == ALL_OF_IT + "\n"
    assert page.failed_types(f"{head} {ALL_OF_IT}") == page.failed_types(ALL_OF_IT) == set()
    assert all(test["args"]["content"]["place"] for test in page.tests("present"))
