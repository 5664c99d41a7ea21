"""The recommendation, in plain sentences."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from opb.analysis.leads import listed
from opb.builder import ink, ocr_agreement
from opb.pick.building import Recipe
from opb.pick.findings import NOTABLE, Findings
from opb.util.terminal import count_of, dollars, percent

MOST_LOSSES = 2
POOR = 0.7  # a share of table tests below which even the best parser needs a warning
FEW_DOCUMENTS = 6  # fewer can all lean one way by chance
OUT_OF_REACH = 5_000  # documents
LEAST_SAVING = 0.01  # dollars for 1,000 pages
ENGINES = {"rapidocr": "opb's extra `rapidocr`", "tesseract": "the program Tesseract"}


@dataclass
class Advice:
    found: Findings
    recipe: Recipe
    hosted: Sequence[str]  # the parsers tried that are not local
    not_installed: Sequence[str]
    stopped: Sequence[str]

    @cached_property
    def level(self) -> list[str]:
        """The parser that scores highest, and those that the evidence does not separate from it."""
        return [self.found.lead.leader, *self.found.lead.rivals, *self.found.flattered_over]

    @property
    def _ways_to_read(self) -> list[Callable[[str], bool]]:
        """Where some scans defeat every parser, as handwriting does, one that reads the rest is still the better."""
        return [self.found.reads_scans, self.found.reads_most_scans]

    @cached_property
    def contenders(self) -> list[str]:
        """Of those, the ones that read the scans, if any does. Layout breaks the tie, if all of them give boxes."""
        readers = (list(filter(reads, self.level)) for reads in self._ways_to_read)
        names, fullest = next(filter(None, readers), self.level), self.found.board.leads[-1].scores
        return [name for name in fullest if name in names] if fullest.keys() >= set(names) else names

    @property
    def first(self) -> str:
        return self.contenders[0]

    @cached_property
    def scan_reader(self) -> str | None:
        """The parser for the scans, if the first does not read them and another does."""
        best = self.found.best_on(self.found.scans & self.found.ranked)
        is_better = (reads(best) and not reads(self.first) for reads in self._ways_to_read)
        return best if any(is_better) else None

    @property
    def use(self) -> str | None:
        is_clear = self.found.lead.gaps and len(self.contenders) == 1 and self.found.reads_scans(self.first)
        return self.first if is_clear else None

    def sentences(self) -> list[str]:
        """Each holds one topic, and may be more than one sentence."""
        topics = [self._choice(), self._lead(), self._losses(), self._cost(), self._basis(), self._untested()]
        topics += [self._to_separate()] if len(self.contenders) > 1 else []
        return [text for topic in topics if (text := " ".join(topic))]

    def _choice(self) -> Iterator[str]:
        found, first = self.found, self.first
        if found.scans.all() and not found.reads_most_scans(first) and not self.scan_reader:
            yield f"Use none of these parsers: your pages are scans, and none reads them. {self._get_a_reader()}"
            return
        if not found.lead.gaps:
            yield f"Only {first} was tried, so there is nothing to compare it with."
        elif len(self.contenders) > 1:
            yield f"There is no clear winner: the evidence cannot separate {listed(self.contenders)}."
            cheaper = "" if self._cheapest() == first else f", or {self._cheapest()}, which costs the least"
            by_layout = first != next(name for name in self.level if name in self.contenders)
            why = "is ahead once layout counts" if by_layout else "none of them outscores"
            yield f"If you must choose now, take {first}, which {why}{cheaper}."
        else:
            yield f"Use {first}." if found.reads_most_scans(first) else f"Use {first} for digital pages."
        for name in [name for name in self.level if name not in self.contenders][:1]:
            yield f"{name} scores about the same, but {self._unread(name)}."
        if self.scan_reader:
            yield f"{first} {self._unread(first)}: use {self.scan_reader} for scans."
        elif not found.reads_scans(first):
            yield f"{first} {self._unread(first)}, and no other parser here reads them. {self._get_a_reader()}"

    def _unread(self, name: str) -> str:
        scans = count_of(self.found.pages(self.found.scans), "scan")
        return f"read little or nothing on {self.found.unread_scans(name):,} of {scans}"

    def _get_a_reader(self) -> str:
        if "tesseract" in ocr_agreement.missing():
            free = "Install Tesseract and run again"
        else:
            free = "Check --languages" if "liteparse-ocr" in self.found.entries else "Try --also liteparse-ocr"
        return f"{free}, or add a parser with strong OCR, as with --also mistral."

    def _cheapest(self) -> str:
        """The first contender, unless another costs less than half as much, and the saving is worth having."""
        prices = {name: self.found.entries[name].usd_per_1000_pages for name in self.contenders}
        known = {name: price for name, price in prices.items() if price is not None}
        cheapest = min(known, key=known.__getitem__, default=self.first)
        is_saving = known.get(self.first, 0) > 2 * known.get(cheapest, 0) + LEAST_SAVING
        return cheapest if is_saving else self.first

    def _lead(self) -> Iterator[str]:
        yield from self.found.board.statement
        if flattered := self.found.flattered_over:
            yield f"But {self.level[0]} leads {listed(flattered)} only with the tests that it helped to make (★)."

    def _losses(self) -> Iterator[str]:
        found, leader = self.found, self.first
        losses = found.losses(leader)[:MOST_LOSSES]
        for kind, winner, gap in losses:
            verb = "loses" if gap.excludes_zero else "may lose"
            scores = f"{percent(gap.b)} against {percent(gap.a)}, on {count_of(gap.pages, 'page')}"
            yield f"{leader} {verb} to {winner} on {kind} ({scores})."
        if found.lead.gaps and not losses and not self.scan_reader:
            yield f"No other parser beats {leader} by 5 points on any kind of test."
        tables = found.slice("family:tables") & ~found.scans
        if tables.any() and (best := found.share(found.best_on(tables), tables) or 0) < POOR:
            pages = count_of(found.pages(tables), "page")
            yield f"No parser did well on tables: the best passed {best:.0%} of the tests on {pages}."
        empty = found.entries[leader].empty
        if empty > (0 if found.reads_scans(leader) else found.unread_scans(leader)) + found.built.counts["untested"]:
            yield f"{leader} returned nothing on {empty:,} of {count_of(found.board.pages, 'page')}."

    def _cost(self) -> Iterator[str]:
        for name in dict.fromkeys(filter(None, [self.first, self._cheapest(), self.scan_reader])):
            entry = self.found.entries[name]
            price = None if entry.usd_per_1000_pages is None else f"${dollars(entry.usd_per_1000_pages)}"
            if entry.cpu_seconds is not None:
                worth = f", worth about {price}," if price else ""
                memory = f" and {entry.peak_memory_mb:,} MB of memory" if entry.peak_memory_mb else ""
                cost = f"take {_duration(1000 * entry.cpu_seconds)} of one CPU core{worth}{memory}".rstrip(",")
            else:
                cost = f"cost {'about ' * entry.cost_estimated}{price}" if price else "have no known price"
                cost += f" and take {_duration(1000 * entry.latency)}, one at a time" if entry.latency else ""
            yield f"With {name}, 1,000 pages {cost}."

    def _basis(self) -> Iterator[str]:
        built, score = self.found.built, self.found.lead.scores[self.first]
        sample = f", on a sample of the folder's {built.found:,} pages" if self._unused_pages() else ""
        bases = listed([f"{words} on {count_of(count, 'page')}" for count, words in built.evidence()], most=9)
        yield f"This rests on {count_of(score.tests, 'test')} in {count_of(score.documents, 'document')}{sample}."
        yield f"They come from {bases}."
        for family in self.found.board.families:
            documents = self.found.documents(self.found.slice(f"family:{family}") & self.found.ranked)
            if 0 < documents < min(FEW_DOCUMENTS, score.documents / 2):
                share, few = "half" if len(self.found.parts) == 2 else "a third", count_of(documents, "document")
                yield f"The tests of {family} make {share} of each score, but come from only {few}."
        if any(entry.made_tests and not entry.is_teacher for entry in self.found.board.systems):
            yield "★ marks a parser whose OCR engine helped to make tests, which it passes more easily."
        if self.recipe.teacher:
            yield f"The teacher, {self.recipe.teacher}, is kept out of the recommendation."

    def _untested(self) -> Iterator[str]:
        found, built = self.found, self.found.built
        tables, gaps = found.slice("family:tables"), []
        if not tables.any():
            gaps.append("tables (none was found with certainty)")
        elif found.scans.any() and not (tables & found.scans).any():
            gaps.append("tables on scans")
        if not self.recipe.layout:
            gaps.append("layout (--layout pays for a second request a page)")
        if not found.slice("tag:math").any():
            gaps.append("formulas")
        if by_ink := sum(built.bases[page] == ink.DERIVATION for page in built.scans & built.bases.keys()):
            wanted = listed([ENGINES[name] for name in missing]) if (missing := ocr_agreement.missing()) else None
            remedy = f"install {wanted}" if wanted else "check --languages, or use --teacher"
            remedy = remedy if self.recipe.ocr else "leave out --no-ocr"
            gaps.append(f"whether the text read from {count_of(by_ink, 'scan')} is right ({remedy})")
        if not found.scans.any():
            gaps.append("OCR (--scans adds a scanned twin of each page)")
        if untested := built.counts["untested"]:
            gaps.append(f"{count_of(untested, 'page')} on which no writing was found")
        if unreadable := built.counts["unreadable"]:
            gaps.append(f"{count_of(unreadable, 'file or page', 'files or pages')} that could not be opened")
        if gaps:
            yield f"Not tested: {'; '.join(gaps)}."
        absent = [f"{listed(self.stopped, 9)}, which did not finish"] if self.stopped else []
        absent += [f"{listed(self.not_installed, 9)} (not installed)"] if self.not_installed else []
        absent += [] if self.hosted else ["hosted parsers (add one with --also)"]
        if absent:
            yield f"Not compared: {'; '.join(absent)}."

    def _to_separate(self) -> Iterator[str]:
        found, rival = self.found, self.contenders[1]
        gap, pair = found.gap(self.first, rival, found.parts), f"{self.first} and {rival}"
        assert gap
        harder = ["--scans"] * (not self.recipe.scans and not found.scans.all())
        harder += ["--teacher SYSTEM"] * (not self.recipe.teacher)
        evidence = f"harder evidence: {', '.join([*harder, 'answer files beside a few pages'])}"
        if rival in found.flattered_over:
            yield f"To separate {pair}, put answer files beside some scans, or use --scans on digital pages."
            return
        if found.agree_on_every_test(self.first, rival):
            yield f"{pair} pass and fail the same tests. To separate them, try {evidence}."
            return
        # An interval narrows with the root of the number of documents.
        margin, outcome = gap.gap - gap.low, f"separate {pair}, if the gap holds"
        needed = gap.documents * (margin / gap.gap) ** 2 if gap.gap > 1e-9 else math.inf
        if gap.documents < FEW_DOCUMENTS:
            needed = 4 * FEW_DOCUMENTS
        elif needed > OUT_OF_REACH and margin > NOTABLE:
            needed = gap.documents * (margin / NOTABLE) ** 2
            outcome = f"show whether {pair} are within 5 points of each other"
        elif needed > OUT_OF_REACH:
            yield f"{pair} are so close that more pages would hardly separate them. Try {evidence}."
            return
        needed = math.ceil(max(needed, 1.5 * gap.documents) / 10) * 10
        if needed <= found.built.documents:
            how = f"run again with --pages {needed}"
        elif self._unused_pages() and found.built.documents > gap.documents:
            how = f"the folder has {found.built.documents:,}, so run again with --all, or add more"
        else:
            how = "add documents to the folder, since the pages of one count as one"
        yield f"About {needed:,} documents would {outcome}: {how}. Or try {evidence}."

    def _unused_pages(self) -> int:
        built = self.found.built
        return max(0, built.found - self.recipe.pages) if self.recipe.pages else 0


def _duration(seconds: float) -> str:
    unit, size = ("hour", 3600) if seconds >= 5400 else ("minute", 60) if seconds >= 90 else ("second", 1)
    return count_of(max(1, round(seconds / size)), unit)
