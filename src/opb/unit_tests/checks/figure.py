"""Tests of the figure family: the text in figures, and their descriptions."""

from opb.document.fold import INVISIBLE
from opb.unit_tests.checks.base import Check, counted
from opb.unit_tests.checks.text import Present
from opb.unit_tests.page import Page
from opb.unit_tests.reason import Failure, Reason


class FigureText(Present, frozen=True):
    family = "figure"

    def failure(self, page: Page) -> Failure | None:
        return super().failure(page.with_alts)

    def describe(self) -> str:
        return f"{super().describe()}, as text or in an image's description"


class AltText(Check, frozen=True):
    family = "figure"

    def failure(self, page: Page) -> Failure | None:
        alts = page.document.alts
        missing = sum(not INVISIBLE.sub("", alt).strip() for alt in alts)
        return Reason(f"{missing} of {counted(len(alts), 'image')} without a description") if missing else None

    def describe(self) -> str:
        return "describes every image"
