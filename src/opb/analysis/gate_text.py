"""The gate's result in words: for a terminal, and as Markdown for a pull request."""

from collections.abc import Callable

from opb.analysis.gate import Change, Gate
from opb.analysis.leads import listed
from opb.util.terminal import count_of, percent, printable


def as_text(gate: Gate) -> str:
    return _written(gate, heading="{}", quote=printable)


def as_markdown(gate: Gate) -> str:
    """Names and parsers' text stand in code spans, where they cannot be links, mentions or markup."""
    return _written(gate, heading="### {}", quote=lambda text: "`" + printable(text).replace("`", "'") + "`")


def _written(gate: Gate, heading: str, quote: Callable[[str], str]) -> str:
    real = [gate.overall] * gate.overall.is_worse + gate.worse_slices
    by = f" by more than {percent(gate.tolerance)} points" * (gate.tolerance > 0)
    if real:
        where = listed([each.name if each is gate.overall else f"on {quote(each.name)}" for each in real])
        blocks = [heading.format(f"Regression: really worse{by} {where}.")]
    else:
        blocks = [heading.format(f"No regression: nothing is worse{by} beyond what chance explains.")]

    if gate.broke:
        broken = count_of(sum(kind.tests for kind in gate.broke), "test")
        lines = []
        for kind in gate.broke:
            lines.append(f"- {quote(kind.kind)}: {count_of(kind.tests, 'test')} on {count_of(kind.pages, 'page')}")
            lines += [f"  - {quote(test.page_id)}: {quote(test.why or test.test_id)}" for test in kind.examples]
        blocks += [heading.format(f"What broke: {broken} ({gate.fixed:,} got better)"), "\n".join(lines)]

    scores = [f"- {quote(each.name)}: {_movement(each)}" for each in [gate.overall, *gate.worse_slices]]
    blocks += [heading.format(f"Scores, on {count_of(gate.pages, 'tested page')} of both runs"), "\n".join(scores)]
    return "\n\n".join(blocks)


def _movement(change: Change) -> str:
    moved = f"{percent(change.before)} to {percent(change.after)} ({percent(change.after - change.before, '+')})"
    return f"{moved} on {count_of(change.documents, 'document')}" + ", really worse" * change.is_worse
