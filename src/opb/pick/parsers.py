"""The parsers of a trial: which to take, with what options, and their runs under one budget."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from opb.config import files as conf_files
from opb.config import loader
from opb.config.schema import DatasetConfig, Rows
from opb.errors import OpbError
from opb.inference.budget import enough_for, unknown_price
from opb.pipeline.job import Job
from opb.pipeline.steps import run_all
from opb.pipeline.unanswered import find_unanswered
from opb.systems import catalog
from opb.systems.contract import System
from opb.systems.local.base import LocalParser

LANGUAGE_OPTIONS = {"tesseract": "language", "liteparse-ocr": "ocr_language"}


def free_parsers() -> tuple[list[str], list[str]]:
    """Those that are installed, and those that are not. A user's own program may cost money, and is left out."""
    installed: list[str] = []
    missing: list[str] = []
    for name in conf_files.names("system"):
        try:
            system = catalog.system(name)
        except OpbError:  # `opb systems` names a broken config
            continue
        if isinstance(system, LocalParser) and not system.only_by_name():
            (installed if _is_ready(system) else missing).append(name)
    return installed, missing


def _is_ready(system: System) -> bool:
    try:
        system.prepare()
    except OpbError:
        return False
    return True


class Parsers:
    """`settings` are overrides for all runs, or for one system where they start with its name."""

    def __init__(self, names: Sequence[str], settings: Sequence[str], budget_usd: float | None, languages: str) -> None:
        self.names = list(dict.fromkeys(names))
        own = {name: [f"system.{option}={languages}"] for name, option in LANGUAGE_OPTIONS.items()}
        shared = [] if budget_usd is None else [f"budget_usd={budget_usd}"]
        for setting in settings:
            if name := max((name for name in names if setting.startswith(f"{name}.")), key=len, default=None):
                own.setdefault(name, []).append(f"system{setting.removeprefix(name)}")
            elif re.match(r"[+~]*(system|dataset|rows)\b", setting):
                raise OpbError(f"--set {setting}: start an option with its system's name, as in tesseract.psm=1")
            else:
                shared.append(setting)
        self._configs = {name: loader.from_overrides([f"system={name}", *own.get(name, ()), *shared]) for name in names}
        self.systems = {name: catalog.build(config.system) for name, config in self._configs.items()}
        self.budget_usd, self.spent_usd = self._configs[names[0]].budget_usd, 0.0

    def charge_for_boxes(self) -> bool:
        """Whether one of them needs a second request for a page's boxes, as chat models do."""
        return any(len(each.requests(each.gives())) > len(each.requests(["html"])) for each in self.systems.values())

    def job(self, name: str, dataset: Path, runs: Path, title: str, only: Sequence[str] | None = None) -> Job:
        """A run that is kept as `runs/<name>`, where a wider one will replace it."""
        rows = Rows(only=None if only is None else list(only), sample=None, limit=None)
        job = Job(replace(self._configs[name], dataset=DatasetConfig(str(dataset.resolve()), title), rows=rows), runs)
        job.kept_as = runs / name
        return job

    def check(self, jobs: Sequence[Job]) -> None:
        """Refuse, before anything is bought, a parser that is not set up and a total that is over the budget."""
        costs, worst_call = {}, 0.0
        for job in jobs:
            system, missing = job.system, find_unanswered(job)
            if missing.pages:
                catalog.require_secrets(system)
                system.prepare()
            if missing.usd is None and not job.config.allow_unknown_price:
                advice = system.price_advice().replace("system.", f"{system.name}.")
                raise OpbError(
                    f"{unknown_price(system.name)}. Nothing was bought. To go on, {advice}, "
                    "or allow_unknown_price=true (each with --set)"
                )
            if missing.usd:
                costs[system.name] = missing.usd
                worst_call = max(worst_call, *(system.worst_case(each) or 0 for each in missing.purchases.values()))
        if costs and (total := sum(costs.values())) + worst_call > self.budget_usd:
            each = ", ".join(f"{name} ${usd:.2f}" for name, usd in costs.items())
            room = f", and a call starts only if ${worst_call:.2f} is left" * (total <= self.budget_usd)
            raise OpbError(
                f"these pages would cost about ${total:.2f} ({each}){room}; the budget is ${self.budget_usd:.2f}. "
                f"Nothing was bought. Take fewer --pages, or add --budget {enough_for(total, worst_call):g}"
            )

    def run(self, job: Job) -> Path:
        job.config.budget_usd = max(0, round(self.budget_usd - self.spent_usd, 6))
        try:
            kept = run_all(job, quiet=True, as_current=False)
        finally:
            self.spent_usd += job.spent_usd
        self._configs[kept.name].ask_again = False  # a teacher runs twice, and must give the same answers
        return kept
