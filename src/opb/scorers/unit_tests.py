"""The unit tests as a scorer: each page's tests, from its gold file, decided by `opb.unit_tests`."""

from collections import Counter
from collections.abc import Sequence

from opb.dataset.dataset import Dataset
from opb.runs.summary import UNIT_TESTS, Summary
from opb.scorers.contract import Case, PageScore, Scorer
from opb.scorers.lines import RANKED, lines
from opb.util.hashing import digest
from opb.util.terminal import percent


class UnitTests(Scorer):
    name = UNIT_TESTS
    code = ("document", "unit_tests")
    wording = ("unit_tests/explain",)
    imports = ("opb.unit_tests.score",)
    ranked_families = RANKED
    counts_passes = True
    reads_layout = True

    def ranks(self, dataset: Dataset) -> bool:
        return True

    def score_pages(self, cases: Sequence[Case]) -> list[PageScore]:
        from opb.unit_tests.gold import canonical
        from opb.unit_tests.score import Verdict, score_pages

        pages = [(case.outputs, case.dataset.tests(case.row)) for case in cases]
        scores = []
        for case, (_, tests), verdicts in zip(cases, pages, score_pages(pages, cases[0].unsupported), strict=True):
            page, row = case.page, case.row
            if page.cause:  # even the tests that an empty output would pass
                verdicts = [v if v.result == "unsupported" else Verdict(v.id, "fail", page.why) for v in verdicts]
            results = Counter(verdict.result for verdict in verdicts)
            taken = results["pass"] + results["fail"]
            fields = {
                "status": "failed" if page.cause else "scored",
                "cause": page.cause,
                "score": results["pass"] / taken if taken else None,
                "tests": taken,
                "passed": results["pass"],
            }
            page_lines = lines(tests, verdicts, suite=row.suite, document=row.document, group=row.group)
            scores.append(PageScore(fields, page_lines, digest(canonical(tests))))
        return scores

    def describe(self, summary: Summary) -> list[tuple[str, str]]:
        if summary["headline"] is not None:
            name, text = "headline", f"{percent(summary['headline']):>5}"
        elif summary["text_tables"] is not None:
            name, text = "text + tables", f"{percent(summary['text_tables']):>5}  no headline: it gives no boxes"
        else:
            name, text = "headline", " none  these pages have no ranked tests that the system can take"
        aside = f"{text[:5]}  {name}, by opb's own rules, not ranked"
        rows = [(name, text) if summary["ranks"] else (self.name, aside)]
        for name in sorted(summary["families"], key=lambda name: (*RANKED, name).index(name)):
            family, aside = summary["families"][name], "" if name in RANKED else ", not ranked"
            text = f"{percent(family['score']):>5}  {family['passed']}/{family['tests']} tests{aside}"
            rows.append((name if summary["ranks"] else f"  {name}", text if family["tests"] else "unsupported"))
        return rows
