"""From verdicts to scores. A line is one verdict with all that it can be sliced by."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict, TypeVar

import msgspec

from opb.runs.summary import Share

if TYPE_CHECKING:
    from opb.unit_tests.gold import Test
    from opb.unit_tests.score import Verdict

RANKED = ("text", "tables", "layout")
TEXT_TABLES = ("text", "tables")  # what a system without boxes is ranked on
SLICES = ("families", "groups", "per_suite", "per_test_type", "per_tag")
Part = TypeVar("Part")


class Line(TypedDict):
    page_id: str
    suite: str
    document: str
    group: str | None
    test_id: str
    test_type: str
    family: str
    output_type: str
    derivation: str
    tags: list[str]
    result: Literal["pass", "fail", "unsupported"]
    why: str
    credit: NotRequired[float]  # from 0 to 1, for a test that can be passed in part; else a pass earns 1


def lines(
    tests: "Sequence[Test]",
    verdicts: "Sequence[Verdict]",
    *,
    suite: str = "other",
    document: str | None = None,
    group: str | None = None,
) -> list[Line]:
    """A page's lines. Lines that have a `group` are summarized as the mean over groups."""
    found = []
    for test, verdict in zip(tests, verdicts, strict=True):
        line = Line(
            page_id=test.page_id,
            suite=suite,
            document=document or test.page_id,
            group=group,
            test_id=test.id,
            test_type=test.test_type,
            family=test.family,
            output_type=test.output_type,
            derivation=test.derivation,
            tags=list(test.tags),
            result=verdict.result,
            why=verdict.why,
        )
        if verdict.result == "fail":  # with what else the verdict says of the failure
            more = msgspec.to_builtins(verdict)
            del more["id"]
            line.update(more)
        found.append(line)
    return found


def headline_parts(
    families: Sequence[Part], groups: Sequence[Part], can_take: Callable[[Part], bool]
) -> Sequence[Part]:
    """The headline is the mean of the scores on these: the groups if the tests have any, else the ranked families.

    A system that can take no test of one of them has no headline, and gets no parts.
    """
    return (groups or families) if all(map(can_take, [*families, *groups])) else []


class _Tally:
    def __init__(self) -> None:
        self.tests = self.unsupported = 0
        self.passed: float = 0
        self.documents: set[str] = set()

    def add(self, line: Line) -> None:
        if line["result"] == "unsupported":
            self.unsupported += 1
        else:
            credit = line.get("credit")
            self.tests += 1
            self.passed += line["result"] == "pass" if credit is None else credit
            self.documents.add(line["document"])

    def merge(self, other: "_Tally") -> None:
        self.tests += other.tests
        self.passed += other.passed
        self.unsupported += other.unsupported
        self.documents |= other.documents

    def share(self) -> Share:
        return _share(self.tests, self.passed, self.unsupported, len(self.documents))


def summarize(lines: Iterable[Line], ranked: Collection[str] = RANKED) -> dict[str, Any]:
    """The headline and each family's, suite's, type's and tag's share of passes, on any slice of lines."""
    alike: defaultdict[tuple[Any, ...], _Tally] = defaultdict(_Tally)
    for line in lines:
        alike[line["family"], line.get("group"), line["suite"], line["test_type"], *line["tags"]].add(line)

    tallies: dict[str, defaultdict[str, _Tally]] = {kind: defaultdict(_Tally) for kind in SLICES}
    for (family, group, suite, test_type, *tags), tally in alike.items():
        members = ([family], [group] if group and family in ranked else [], [suite], [test_type], set(tags))
        for kind, names in zip(SLICES, members, strict=True):
            for name in names:
                tallies[kind][name].merge(tally)
    return _totals(
        {kind: {name: named[name].share() for name in sorted(named)} for kind, named in tallies.items()}, ranked
    )


def revised(
    totals: dict[str, Any], gone: Iterable[Line], come: Iterable[Line], ranked: Collection[str]
) -> dict[str, Any]:
    """What `summarize` gives once all lines of some documents have been replaced. No line may have a `credit`."""
    signed = [(1, totals), (-1, summarize(gone, ranked)), (1, summarize(come, ranked))]
    slices: dict[str, dict[str, Share]] = {kind: {} for kind in SLICES}
    for kind in SLICES:
        for name in sorted({name for _, each in signed for name in each[kind]}):
            tests, passed, unsupported, documents = (
                sum(sign * each[kind][name][count] for sign, each in signed if name in each[kind])
                for count in ("tests", "passed", "unsupported", "documents")
            )
            if tests or unsupported:
                slices[kind][name] = _share(tests, passed, unsupported, documents)
    return _totals(slices, ranked)


def _share(tests: int, passed: float, unsupported: int, documents: int) -> Share:
    score = passed / tests if tests else None
    return Share(score=score, tests=tests, passed=passed, unsupported=unsupported, documents=documents)


def _totals(slices: dict[str, dict[str, Share]], ranked: Collection[str]) -> dict[str, Any]:
    def mean(names: Collection[str], groups: Iterable[Share]) -> float | None:
        families = [share for name, share in slices["families"].items() if name in names]
        parts = headline_parts(families, list(groups), lambda share: share["tests"] > 0)
        return fmean(share["score"] or 0 for share in parts) if parts else None

    headline = mean(ranked, slices["groups"].values())
    text_tables = mean(TEXT_TABLES, []) if "layout" in ranked else None
    return {"headline": headline, "headline_is": "score", "score": headline, "text_tables": text_tables, **slices}
