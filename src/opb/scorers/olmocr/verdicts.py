"""A page's verdicts, from its Markdown exactly as written."""

from collections.abc import Sequence

from opb.dataset.olmocr import OfficialTest
from opb.scorers.olmocr import text
from opb.scorers.olmocr.equations import Equations
from opb.scorers.olmocr.tables import Tables
from opb.util.cached import cached

MAX_START, MAX_END = 990_000, 10_000  # characters that are read of an output that is longer than both


class Output:
    def __init__(self, raw: str) -> None:
        if len(raw) > MAX_START + MAX_END:
            raw = raw[:MAX_START] + raw[-MAX_END:]
        self.raw = raw
        self.tables = Tables(raw)
        self.equations = Equations(raw)

    def check(self, test: OfficialTest) -> str | None:
        """Why the test fails, or None."""
        match test.type:
            case "present" | "absent":
                return text.check_presence(test, self._normal)
            case "order":
                return text.check_order(test, self._normal)
            case "table":
                return self.tables.check(test)
            case "math":
                return self.equations.check(test)
            case "baseline":
                return text.check_baseline(test, self.raw)

    @cached
    def _normal(self) -> str:
        return text.normal_form(self.raw)


def failures(repeats: Sequence[str], tests: Sequence[OfficialTest]) -> list[str | None]:
    """For each test, why it fails, or None if more than half of the page's outputs pass it."""
    outputs = [Output(raw) for raw in repeats]
    return [_vote([output.check(test) for output in outputs]) for test in tests]


def _vote(reasons: list[str | None]) -> str | None:
    failed = [reason for reason in reasons if reason]
    if 2 * len(failed) < len(reasons):
        return None
    return failed[0] if len(reasons) == 1 else f"in {len(failed)} of {len(reasons)} repeats: {failed[0]}"
