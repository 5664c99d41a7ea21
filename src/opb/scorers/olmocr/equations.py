"""The `math` test: some equation of the output has the test's source, its MathML, or its glyphs in their places."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
from rapidfuzz import fuzz, process

from opb.dataset.olmocr import OfficialTest
from opb.scorers import glyphs
from opb.util.cached import cached

DELIMITERS = (("\\(", "\\)"), ("\\[", "\\]"))
DOLLARS = (("$$", "$$"), ("$", "$"))
MAX_RENDERED = 100_000  # characters of an output's distinct equations; later ones count only if written as the test is
MAX_STEPS = 100_000  # in placing one test's glyphs
NOT_SLASH = "\ue020"  # the stroke of `\ne`, a private character of KaTeX's font
SCRIPTS = (Path(__file__).with_name("widths.js"), Path(__file__).with_name("browser.js"))


class Rendering(msgspec.Struct, dict=True):
    mathml: str
    glyphs: str  # a character each
    neighbours: list[list[int]]  # for up, down, left and right: each glyph's nearest that way, or -1

    @cached
    def counts(self) -> Counter[str]:
        return Counter(self.glyphs)

    @cached
    def places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, character in enumerate(self.glyphs):
            places[character].append(place)
        return places


class Equations:
    """An output's equations, each rendered at most once for all its tests."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self._rendered: dict[str, Rendering | None] = {}

    def check(self, test: OfficialTest) -> str | None:
        """Why the test fails, or None."""
        sources = self._without_dollars if test.ignore_dollar_delimited else self._all
        if not sources:
            return f"the output has no equation in {'' if test.ignore_dollar_delimited else '$ $, '}\\( \\) or \\[ \\]"
        if test.math in sources:
            return None
        renderable = list(_within_limit(sources))
        likeliest = [source for source, _, _ in process.extract(test.math, renderable, scorer=fuzz.ratio, limit=2)]
        why = self._failure(test.math, likeliest) and self._failure(test.math, renderable)
        skipped = len(sources) - len(renderable)
        return f"{why}; {skipped:,} were past the limit of length, and not rendered" if why and skipped else why

    def _failure(self, math: str, sources: Sequence[str]) -> str | None:
        wanted, *others = self._render([math, *sources])
        if wanted is None or not wanted.glyphs:  # there is nothing to look for, and any equation will do
            return None
        equations = [equation for equation in others if equation]
        if any(wanted.mathml in equation.mathml for equation in equations):
            return None
        candidates = [equation for equation in equations if _has_glyphs(equation, wanted)]
        search = _Search(wanted)
        if any(map(search.fits, candidates)):
            return None
        if search.steps_left < 0:
            return "an equation has all its symbols, but too many alike to try every way of placing them"
        if candidates:
            return "an equation has all its symbols, but not in the same places"
        reason = "no equation has all its symbols"
        if equations:
            nearest = max(equations, key=lambda equation: _shared(equation, wanted))
            lacking = "".join((wanted.counts - nearest.counts).elements()).replace(NOT_SLASH, "/")
            reason += f": the nearest lacks {' '.join(lacking[:12])}{' ...' if lacking[12:] else ''}"
        unparsed = len(others) - len(equations)
        return reason + (f" (KaTeX cannot parse {unparsed} of the output's {len(others)})" if unparsed else "")

    def _render(self, sources: Sequence[str]) -> list[Rendering | None]:
        if new := [source for source in dict.fromkeys(sources) if source not in self._rendered]:
            renderings = msgspec.convert(glyphs.render(SCRIPTS, "renderingOf", new), list[Rendering | None])
            self._rendered.update(zip(new, renderings, strict=True))
        return [self._rendered[source] for source in sources]

    @cached
    def _all(self) -> list[str]:
        return cut_out(self.raw, DELIMITERS + DOLLARS)

    @cached
    def _without_dollars(self) -> list[str]:
        return cut_out(self.raw, DELIMITERS)


def cut_out(text: str, delimiters: Iterable[tuple[str, str]]) -> list[str]:
    """The distinct equations. Each kind of delimiter is looked for in what the kinds before it have left."""
    equations = []
    for opening, closing in delimiters:
        rest, done = [], 0
        while (start := text.find(opening, done)) >= 0 and (end := text.find(closing, start + len(opening) + 1)) >= 0:
            rest.append(text[done:start])
            equations.append(text[start + len(opening) : end].strip())
            done = end + len(closing)
        text = "".join(rest) + text[done:]
    return list(dict.fromkeys(equations))


def _within_limit(sources: Iterable[str]) -> Iterator[str]:
    left = MAX_RENDERED
    for source in sources:
        if len(source) <= min(left, glyphs.MAX_LATEX):
            left -= len(source)
            yield source


def _has_glyphs(equation: Rendering, wanted: Rendering) -> bool:
    return len(equation.glyphs) >= len(wanted.glyphs) and equation.counts >= wanted.counts


def _shared(equation: Rendering, wanted: Rendering) -> tuple[int, int]:
    return (equation.counts & wanted.counts).total(), -len(equation.glyphs)


class _Search:
    """Gives each of the test's glyphs a partner of its own in an equation, with the same character and neighbours."""

    def __init__(self, wanted: Rendering) -> None:
        self.wanted = wanted
        self.steps_left = MAX_STEPS

    def fits(self, equation: Rendering) -> bool:
        options: list[list[int]] = []
        links: list[list[tuple[list[int], int]]] = []  # to earlier glyphs, whose partners must be the neighbours
        for place, character in enumerate(self.wanted.glyphs):
            around = [
                (theirs, ours[place])
                for ours, theirs in zip(self.wanted.neighbours, equation.neighbours, strict=True)
                if ours[place] >= 0
            ]
            partners = equation.places[character]
            for theirs, neighbour in around:
                sign = self.wanted.glyphs[neighbour]
                partners = [at for at in partners if theirs[at] >= 0 and equation.glyphs[theirs[at]] == sign]
            if not partners:
                return False
            options.append(partners)
            links.append([(theirs, neighbour) for theirs, neighbour in around if neighbour < place])
        return self._backtrack(options, links)

    def _backtrack(self, options: list[list[int]], links: list[list[tuple[list[int], int]]]) -> bool:
        chosen: list[int] = []
        taken: set[int] = set()
        untried = [iter(partners) for partners in options[:1]]
        while untried and self.steps_left >= 0:
            for partner in untried[-1]:
                self.steps_left -= 1
                is_linked = all(theirs[partner] == chosen[other] for theirs, other in links[len(chosen)])
                if is_linked and partner not in taken:
                    chosen.append(partner)
                    taken.add(partner)
                    if len(chosen) == len(options):
                        return True
                    untried.append(iter(options[len(chosen)]))
                    break
            else:
                untried.pop()
                if chosen:
                    taken.remove(chosen.pop())
        return not options
