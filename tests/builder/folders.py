"""A source folder and its dataset."""

import io
import json

from PIL import Image

from opb.builder import answer_file, text_layer
from opb.builder.builder import build
from opb.unit_tests.gold import read_tests
from opb.unit_tests.score import score


def image(format="PNG", **options):
    file = io.BytesIO()
    Image.new("L", (60, 80), 200).save(file, format, **options)
    return file.getvalue()


class Folders:
    def __init__(self, root, files, sources=(text_layer.read, answer_file.read)):
        self.sources = sources
        self.source, self.out = root / "documents", root / "dataset"
        self.build(files)

    def build(self, files=None):
        for name, content in (files or {}).items():
            (self.source / name).parent.mkdir(parents=True, exist_ok=True)
            (self.source / name).write_bytes(content.encode() if isinstance(content, str) else content)
        self.built = build(self.source, self.out, sources=self.sources)
        self.rows, self.notes = self.built.rows, "\n".join(self.built.notes)

    def gold_file(self, page=0):
        return self.out / self.rows[page].gt_path

    def transcript_file(self, page=0):
        return self.out / "transcripts" / f"{self.rows[page].page_id}.txt"

    def tests(self, test_type=None, page=0):
        tests = json.loads(self.gold_file(page).read_bytes())["tests"]
        return [test for test in tests if test_type in (None, test["test_type"])]

    def wanted(self, kind="text", page=0):
        return [found for test in self.tests("present", page) if (found := test["args"]["content"].get(kind))]

    def failed_types(self, html):
        tests = [test for test in read_tests(self.gold_file()) if test.output_type == "html"]
        verdicts = score({"html": html}, tests)
        return {test.test_type for test, verdict in zip(tests, verdicts, strict=True) if verdict.result != "pass"}

    def files(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}
