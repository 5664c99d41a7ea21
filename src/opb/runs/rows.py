"""Which of a dataset's pages a run takes."""

from collections import defaultdict
from collections.abc import Sequence

from opb.config.schema import Rows
from opb.dataset.manifest import Row
from opb.errors import OpbError
from opb.util.files import composed
from opb.util.hashing import digest
from opb.util.validate import suggest


def choose(rows: Sequence[Row], choice: Rows) -> list[Row]:
    """`only`, then `sample`, then `limit`; in the manifest's order."""
    if choice.only is not None:
        rows = _only(rows, choice.only if isinstance(choice.only, list) else str(choice.only).split(","))
    if choice.sample:
        rows = _sample(rows, choice.sample)
    if not rows:
        raise OpbError("there are no pages to run: the manifest or rows.only is empty")
    return list(rows[: choice.limit])


def _only(rows: Sequence[Row], names: Sequence[str | int]) -> list[Row]:
    wanted = {composed(str(name)) for name in names}
    known = {composed(name) for row in rows for name in (row.page_id, row.suite)}
    for name in sorted(wanted - known):
        raise OpbError(f"rows.only: no page or suite is named {name}: {suggest(name, known)}")
    return [row for row in rows if composed(row.page_id) in wanted or composed(row.suite) in wanted]


def _sample(rows: Sequence[Row], count: int) -> list[Row]:
    """One page from each suite in turn, by a hash of its id. So a larger sample holds every smaller one."""
    taken: defaultdict[str, int] = defaultdict(int)
    turns = {}
    for row in sorted(rows, key=lambda row: digest(row.page_id)):
        turns[row.page_id] = taken[row.suite]
        taken[row.suite] += 1
    chosen = set(sorted(turns, key=turns.__getitem__)[:count])
    return [row for row in rows if row.page_id in chosen]
