"""What the runs of a trial show, beyond who leads: on scans, on each kind of test, and without a parser's own tests."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from opb.analysis.bootstrap import Bootstrap, Gap
from opb.analysis.field import Cohort
from opb.analysis.leaderboard import Entry, Leaderboard
from opb.analysis.verdicts import Mask
from opb.builder.builder import Built
from opb.dataset import makers
from opb.util.terminal import MISSING, dollars, percent

HARDLY = 0.2  # of a page's tests of text; a parser that fails its tables may still have read it
SKIPPED = 0.25  # the share of scans that a parser leaves unread, above which it is no parser for scans
NEAR_THE_MAKERS = 0.75  # on the tests that another parser helped to make, where that one passes nearly all
NOTABLE, FEWEST_TESTS = 0.05, 3  # a loss that is worth a sentence, as a share and in tests
# The kinds of test on which the leader is compared with the others, in the reader's words.
KINDS = {
    "family:tables": "tables",
    "family:text": "text",
    "family:layout": "layout",
    "type:order": "reading order",
    "type:heading_levels": "heading levels",
    "tag:math": "formulas",
    "tag:rotated": "rotated text",
    "tag:tiny": "tiny text",
}


class Loss(NamedTuple):
    kind: str
    winner: str
    gap: Gap  # the winner's score less the leader's


class Findings:
    def __init__(self, cohort: Cohort, board: Leaderboard, built: Built) -> None:
        self.board, self.built, self.verdicts = board, built, cohort.verdicts
        self.lead = board.leads[0]
        self.entries = {entry.name: entry for entry in board.systems}
        self._run = {name: run for run, name in enumerate(cohort.names())}
        self._bootstrap = Bootstrap(self.verdicts, board.resampling)
        self.parts = [
            part & self.verdicts.counted.all(axis=0)
            for part in (self.verdicts.headline_parts() if self.lead.measure == "headline" else [])
            or self.verdicts.text_tables_parts()
        ]
        self.ranked: Mask = np.any(self.parts, axis=0)
        self.scans = self._on_pages(built.scans)

    def slice(self, name: str) -> Mask:
        kind, _, value = name.partition(":")
        return self.verdicts.slices[kind].get(value, np.zeros_like(self.ranked))

    def pages(self, tests: Mask) -> int:
        return len(np.unique(self.verdicts.page[tests]))

    def documents(self, tests: Mask) -> int:
        return len(np.unique(self.verdicts.document[tests]))

    def share(self, name: str, tests: Mask) -> float | None:
        taken = tests & self.verdicts.counted[self._run[name]]
        return float(self.verdicts.passed[self._run[name], taken].mean()) if taken.any() else None

    def unread_scans(self, name: str) -> int:
        """The scans on which it found hardly anything. It may read a stamp, or the hidden OCR layer of a few."""
        wanted = self.scans & (self.slice("type:present") | self.slice("type:page_has_text"))
        pages = self.verdicts.page[wanted]
        asked, passed = np.bincount(pages), np.bincount(pages, self.verdicts.passed[self._run[name], wanted])
        return int(np.count_nonzero((asked > 0) & (passed <= HARDLY * asked)))

    def reads_scans(self, name: str) -> bool:
        return self.unread_scans(name) <= SKIPPED * self.pages(self.scans)

    def reads_most_scans(self, name: str) -> bool:
        return self.unread_scans(name) <= self.pages(self.scans) / 2

    def best_on(self, tests: Mask) -> str:
        return max(self.lead.scores, key=lambda name: self.share(name, tests) or 0)

    def agree_on_every_test(self, one: str, other: str) -> bool:
        ours, theirs = (self.verdicts.passed[self._run[name], self.ranked] for name in (one, other))
        return bool((ours == theirs).all())

    @cached_property
    def flattered_over(self) -> list[str]:
        """The parsers that the leader really leads only with the tests that it helped to make."""
        leader, own = self.lead.leader, self._made_by(self.lead.leader)
        others = [name for name in self.lead.gaps if name not in self.lead.rivals and not self._made_by(name).any()]
        near = [name for name in others if (self.share(name, own & self.slice("family:text")) or 0) >= NEAR_THE_MAKERS]
        gaps = {name: self.gap(leader, name, [part & ~own for part in self.parts]) for name in near}
        return [name for name, gap in gaps.items() if not (gap and gap.low > 0)]

    def losses(self, leader: str) -> list[Loss]:
        """Where another parser does notably better: real losses first, and then the largest."""
        suites = self.verdicts.slices["suite"]
        kinds = {words: self.slice(name) for name, words in KINDS.items()}
        if self.reads_scans(leader):
            kinds["scans"] = self.scans & self.ranked
        else:  # which is said already
            kinds = {words: tests & ~self.scans for words, tests in kinds.items()}
        kinds |= {f"the folder {name}": tests & self.ranked for name, tests in suites.items() if name != "other"}
        found = []
        for kind, tests in kinds.items():
            winner = self.best_on(tests)
            if (gap := self.gap(winner, leader, [tests])) and gap.gap >= max(NOTABLE, FEWEST_TESTS / gap.tests):
                found.append(Loss(kind, winner, gap))
        return sorted(found, key=lambda loss: (not loss.gap.excludes_zero, -loss.gap.gap))

    def table(self) -> list[list[str]]:
        """Every parser on the measure that all can take. A teacher comes last."""
        measure = self.lead.measure
        columns = {name: self.slice(f"family:{name}") & self.ranked for name in self.board.families}
        columns = {
            name: tests for name, tests in (columns | {"scans": self.scans & self.ranked}).items() if tests.any()
        }
        rows = [["parser", "score", "95% interval", *columns, "empty or failed", "$/1,000 pages", "s/page"]]
        for name in dict.fromkeys([*self.lead.scores, *self.entries]):
            entry = self.entries[name]
            if score := entry.scores[measure]:
                interval = f"{percent(score.low)} to {percent(score.high)}"
                shares = [percent(self.share(name, tests)) for tests in columns.values()]
                price = MISSING if entry.usd_per_1000_pages is None else dollars(entry.usd_per_1000_pages)
                seconds = entry.latency if entry.cpu_seconds is None else entry.cpu_seconds
                missed = entry.empty + round((1 - entry.coverage) * self.board.pages)
                cost = [f"{missed:,}", price, MISSING if seconds is None else f"{seconds:.3f}"]
                rows.append([_marked(entry), percent(score.score), interval, *shares, *cost])
        return rows

    def gap(self, one: str, other: str, parts: list[Mask]) -> Gap | None:
        runs = [self._run[one], self._run[other]]
        if not (np.any(parts, axis=0) & self.verdicts.counted[runs].all(axis=0)).any():
            return None
        return self._bootstrap.gaps(parts, runs)(*runs)

    def _made_by(self, name: str) -> Mask:
        made = [tests for each, tests in self.verdicts.labels("derivation").items() if makers.made_tests(name, [each])]
        return np.asarray(np.any([np.zeros_like(self.ranked), *made], axis=0) & self.ranked)

    def _on_pages(self, page_ids: set[str]) -> Mask:
        return np.array([page in page_ids for page in self.verdicts.pages], bool)[self.verdicts.page]


def _marked(entry: Entry) -> str:
    return entry.name + " ★" * entry.made_tests + " (teacher)" * entry.is_teacher
