"""Hydra's `--multirun`: `system=a,b rows.sample=5,10` stands for four runs."""

import re
from collections.abc import Sequence
from itertools import islice, product

from opb.config import files as conf_files
from opb.errors import OpbError

MOST_RUNS = 1_000


def expand(overrides: Sequence[str]) -> list[list[str]]:
    """The overrides of each run, the last one varying fastest."""
    runs: list[list[str]] = []
    for run in product(*map(_choices, overrides)):
        runs.append(list(run))
        if len(runs) > MOST_RUNS:
            raise OpbError(f"a sweep may have at most {MOST_RUNS:,} runs")
    return runs


def labels(runs: Sequence[Sequence[str]]) -> list[str]:
    """For each run, what sets its system's options apart, such as `step-400` for `system.model=ckpt/step-400`."""
    columns = [column for column in zip(*runs, strict=True) if len(set(column)) > 1]
    keys = [column[0].lstrip("+").partition("=")[0] for column in columns]
    parts = [_differences(column) for key, column in zip(keys, columns, strict=True) if key.startswith("system.")]
    if not parts or "system.name" in keys:
        return [""] * len(runs)
    return ["-".join(each) for each in zip(*parts, strict=True)]


def _differences(overrides: Sequence[str]) -> list[str]:
    """Each value without the words and folders that all begin or end with."""
    words = [re.findall(r"[\w.+-]+", override.partition("=")[2]) for override in overrides]
    for edge in (0, -1):
        while all(len(each) > 1 and each[edge] == words[0][edge] for each in words):
            for each in words:
                del each[edge]
    return ["-".join(each) for each in words]


def _choices(override: str) -> list[str]:
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.core.override_parser.types import Glob
    from hydra.errors import HydraException

    key, _, value = override.partition("=")
    try:
        parsed = OverridesParser.create().parse_override(override)
    except HydraException:  # text that Hydra would want in quotes, such as a path with an accent
        values = [value] if value.startswith(("[", "{", "'", '"')) else re.split(r",(?![^{]*\})", value)
        return [f"{key}={each}" for each in values]
    if not parsed.is_sweep_override():
        return [override]
    if isinstance(pattern := parsed.value(), Glob):
        return [f"{key}={name}" for name in pattern.filter(conf_files.names(key.lstrip("+")))]
    if not parsed.is_discrete_sweep():
        raise OpbError(f"{override}: a sweep takes a list of values, such as a,b or range(1,4)")
    choices = islice(zip(parsed.sweep_iterator(), parsed.sweep_string_iterator(), strict=True), MOST_RUNS + 1)
    return [f"{key}={choice if isinstance(choice, str) else spelt}" for choice, spelt in choices]
