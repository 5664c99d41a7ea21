"""Who leads, and whether the lead is real, in plain sentences. The terminal, the report and `opb pick` say these."""

from collections.abc import Callable, Mapping, Sequence

import msgspec

from opb.analysis.bootstrap import Gap, Score
from opb.util.terminal import percent

GapBetween = Callable[[str, str], Gap]  # the first system's score less the second's, by their names


class Lead(msgspec.Struct):
    """Some systems compared on one measure."""

    measure: str
    scores: dict[str, Score]  # from the best
    gaps: dict[str, Gap]  # how far the leader is ahead of each of the others

    @property
    def leader(self) -> str:
        return next(iter(self.scores))

    @property
    def rivals(self) -> list[str]:
        """Those that the evidence does not separate from the leader."""
        return [name for name, gap in self.gaps.items() if not gap.excludes_zero]

    def sentences(self) -> list[str]:
        leader, score = self.leader, self.scores[self.leader]
        if not self.gaps:
            return [f"{leader} scores {percent(score.score)} ({percent(score.low)} to {percent(score.high)})."]
        second, gap = next(iter(self.gaps.items()))
        evidence = f"{gap.documents:,} document{'s' * (gap.documents != 1)}"
        if abs(gap.gap) < 1e-9:
            first = f"{leader} and {second} tie at {percent(score.score)}."
        else:
            verdict = "a real lead" if gap.excludes_zero else f"too close to call on {evidence}"
            span = f"{percent(gap.low)} to {percent(gap.high)}"
            first = f"{leader} leads {second} by {percent(gap.gap)} points ({span}): {verdict}."
        others = [name for name in self.rivals if name != second]
        return [first, f"Its lead over {listed(others)} could also be chance."] if others else [first]


def find_lead(measure: str, scores: Mapping[str, Score], gap: GapBetween) -> Lead:
    leader, *others = from_the_best(scores)
    ordered = {name: scores[name] for name in (leader, *others)}
    return Lead(measure, ordered, {name: gap(leader, name) for name in others})


def tiers(scores: Mapping[str, Score], gap: GapBetween) -> dict[str, int]:
    """No system shares a tier with one that really leads it, and equal scores always share one."""
    by_score: dict[float, list[str]] = {}
    for name in from_the_best(scores):
        by_score.setdefault(_level(scores[name]), []).append(name)
    found: list[list[str]] = []
    for equals in by_score.values():
        if not found or any(gap(above, name).excludes_zero for above in found[-1] for name in equals):
            found.append([])
        found[-1] += equals
    return {name: number for number, tier in enumerate(found, 1) for name in tier}


def ranks(scores: Mapping[str, Score]) -> dict[str, int]:
    """Equal scores share a rank."""
    return {name: 1 + sum(_level(other) > _level(score) for other in scores.values()) for name, score in scores.items()}


def from_the_best(scores: Mapping[str, Score]) -> list[str]:
    return sorted(scores, key=lambda name: (-_level(scores[name]), name))


def listed(names: Sequence[str], most: int = 4) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _level(score: Score) -> float:
    """Without the rounding errors by which two equal sums differ."""
    return round(score.score, 9)
