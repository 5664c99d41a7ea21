"""From verdicts to scores. A line is one verdict with all that it can be sliced by."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opb.unit_tests.gold import Test
    from opb.unit_tests.score import Verdict

RANKED = ("text", "tables", "layout")
Line = dict[str, Any]


def lines(
    tests: "Sequence[Test]",
    verdicts: "Sequence[Verdict]",
    *,
    suite: str = "other",
    document: str | None = None,
    group: str | None = None,
) -> list[Line]:
    """A page's lines. Lines that have a `group` are summarized as the mean over groups."""
    return [
        {
            "page_id": test.page_id,
            "suite": suite,
            "document": document or test.page_id,
            "group": group,
            "test_id": test.id,
            "test_type": test.test_type,
            "family": test.family,
            "output_type": test.output_type,
            "derivation": test.derivation,
            "tags": list(test.tags),
            "result": verdict.result,
            "why": verdict.why,
        }
        for test, verdict in zip(tests, verdicts, strict=True)
    ]


class _Tally:
    def __init__(self) -> None:
        self.tests = self.passed = self.unsupported = 0
        self.documents: set[str] = set()

    def add(self, line: Mapping[str, Any]) -> None:
        if line["result"] == "unsupported":
            self.unsupported += 1
        else:
            self.tests += 1
            self.passed += line["result"] == "pass"
            self.documents.add(line["document"])

    def result(self) -> dict[str, Any]:
        return {
            "score": self.passed / self.tests if self.tests else None,
            "tests": self.tests,
            "passed": self.passed,
            "unsupported": self.unsupported,
            "documents": len(self.documents),
        }


def summarize(lines: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The headline and each family's, suite's, type's and tag's share of passes, on any slice of lines."""
    tallies: dict[str, defaultdict[str, _Tally]] = {
        name: defaultdict(_Tally) for name in ("families", "groups", "per_suite", "per_test_type", "per_tag")
    }
    for line in lines:
        tallies["families"][line["family"]].add(line)
        tallies["per_suite"][line["suite"]].add(line)
        tallies["per_test_type"][line["test_type"]].add(line)
        for tag in set(line["tags"]):
            tallies["per_tag"][tag].add(line)
        if line.get("group") and line["family"] in RANKED:
            tallies["groups"][line["group"]].add(line)
    slices = {name: {key: tally[key].result() for key in sorted(tally)} for name, tally in tallies.items()}

    families = {name: family["score"] for name, family in slices["families"].items() if name in RANKED}
    headline = _mean(families.values())
    if headline is not None and slices["groups"]:
        headline = _mean(group["score"] for group in slices["groups"].values())
    text_tables = _mean(score for name, score in families.items() if name != "layout")
    return {"headline": headline, "headline_is": "score", "score": headline, "text_tables": text_tables, **slices}


def _mean(scores: Iterable[float | None]) -> float | None:
    """None if there is nothing to average, or if a part is unsupported."""
    parts = list(scores)
    return fmean(part or 0 for part in parts) if parts and None not in parts else None
