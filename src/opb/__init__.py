"""opb: which parser handles documents like yours? The public names are imported when they are first used."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opb.api import run as run
    from opb.api import system as system
    from opb.errors import OpbError as OpbError
    from opb.reward import unit_test_reward as unit_test_reward
    from opb.scorers.lines import lines as lines
    from opb.scorers.lines import summarize as summarize
    from opb.systems.contract import Reading as Reading
    from opb.systems.contract import System as System
    from opb.unit_tests.gold import parse_tests as parse_tests
    from opb.unit_tests.gold import read_tests as read_tests
    from opb.unit_tests.score import score as score

_HOMES = {
    "OpbError": "opb.errors",
    "parse_tests": "opb.unit_tests.gold",
    "read_tests": "opb.unit_tests.gold",
    "score": "opb.unit_tests.score",
    "lines": "opb.scorers.lines",
    "summarize": "opb.scorers.lines",
    "run": "opb.api",
    "system": "opb.api",
    "unit_test_reward": "opb.reward",
    "Reading": "opb.systems.contract",
    "System": "opb.systems.contract",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'opb' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
