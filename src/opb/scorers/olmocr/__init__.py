"""olmOCR-bench's score: opb's own implementation of the rules of the `olmocr` package's scorer."""

from collections.abc import Sequence

from opb.dataset.dataset import Dataset
from opb.dataset.olmocr import TAGS, OlmocrBench
from opb.errors import OpbError
from opb.runs.summary import Summary
from opb.scorers.contract import Case, PageScore, Scorer
from opb.scorers.lines import Line
from opb.util.terminal import percent

FAMILIES = {
    "present": "text",
    "absent": "text",
    "order": "order",
    "table": "tables",
    "math": "math",
    "baseline": "baseline",
}


class Olmocr(Scorer):
    name = "olmocr"
    title = "olmOCR-bench"
    follows = "olmocr 0.4.27"
    code = ("scorers/glyphs", "dataset/olmocr.py", "document/from_html.py")
    imports = ("opb.scorers.olmocr.verdicts",)
    ranked_families = tuple(dict.fromkeys(FAMILIES.values()))
    reads_as_written = True

    def ranks(self, dataset: Dataset) -> bool:
        return isinstance(dataset, OlmocrBench)

    def score_pages(self, cases: Sequence[Case]) -> list[PageScore]:
        return [_score_page(case) for case in cases]

    def describe(self, summary: Summary) -> list[tuple[str, str]]:
        rows = [(self.title, f"{percent(summary['score']):>5}  computed by opb, by the rules of {self.follows}")]
        for name, group in summary["groups"].items():
            rows.append((f"  {name}", f"{percent(group['score']):>5}  {group['passed']}/{group['tests']} tests"))
        return rows


def _score_page(case: Case) -> PageScore:
    """A page that failed, or has no output, counts as an empty one, which passes the `absent` tests."""
    from opb.scorers.olmocr.verdicts import failures

    if not isinstance(case.dataset, OlmocrBench):
        raise OpbError(f"the scorer olmocr needs a dataset in olmOCR-bench's layout, which {case.dataset.name} is not")
    row, page, tests = case.row, case.page, case.dataset.official_tests(case.row)
    lines = [
        Line(
            page_id=row.page_id,
            suite=test.group,
            document=row.document,
            group=test.group,
            test_id=test.id,
            test_type=test.type,
            family=FAMILIES[test.type],
            output_type="html",
            derivation="olmocr_bench",
            tags=TAGS.get(test.group, []),
            result="fail" if why else "pass",
            why=(page.why or why) if why else "",
        )
        for test, why in zip(tests, failures(page.texts or [""], tests), strict=True)
    ]
    fields = {
        "score": sum(line["result"] == "pass" for line in lines) / len(lines),
        "cause": page.cause,
        "tests": {line["test_id"]: line["result"] for line in lines},
    }
    return PageScore(fields, lines)
