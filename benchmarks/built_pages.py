"""For the benchmarks of derived tests: build a dataset from some PDFs, of which half are kept out of sight."""

import shutil
import tempfile
import zlib
from pathlib import Path

from opb.builder import text_layer
from opb.builder.builder import build
from opb.unit_tests.gold import read_tests


def add_half(parser):
    text = "the rules were worked out on the seen half of the documents"
    parser.add_argument("--half", choices=["seen", "unseen", "both"], default="unseen", help=text)


def in_half(pdf, half):
    """Pages of one document, named DOCUMENT_pgN, are in the same half."""
    return half in ("both", ("seen", "unseen")[zlib.crc32(pdf.name.split("_pg")[0].encode()) % 2])


def derived_tests(pdfs):
    """The tests of each one-page PDF. The build sees the PDFs alone, and uses no OCR."""
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "source"), Path(scratch, "out")
        source.mkdir()
        for number, pdf in enumerate(pdfs):
            shutil.copy(pdf, source / f"{number}.pdf")
        built = build(source, out, sources=[text_layer.read])
        print(*built.notes, sep="\n", end="\n" * bool(built.notes))
        tests = {pdfs[int(Path(row.document).stem)]: read_tests(out / row.gt_path) for row in built.rows}
    return {pdf: tests.get(pdf, []) for pdf in pdfs}


def of_type(tests, test_type):
    return [test for test in tests if test.test_type == test_type]
