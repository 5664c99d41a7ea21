"""A config, worked out: the system, the pages, and the key of every answer. Each stage does this anew."""

import re
from functools import cached_property
from pathlib import Path

from opb.config import files as conf_files
from opb.config.schema import Config
from opb.dataset.manifest import Row
from opb.dataset.sources import open_dataset
from opb.errors import OpbError
from opb.inference.keys import PageToAsk, answer_key, identities, requests_for
from opb.runs import rows
from opb.runs.folder import Origin
from opb.runs.opening import CURRENT
from opb.runs.run import Run, Settings
from opb.scorers.catalog import BUILT_IN, default_scorers, load_scorer
from opb.scorers.contract import Scorer
from opb.scorers.function import folder_name
from opb.systems import catalog
from opb.systems.contract import System
from opb.util import paths
from opb.util.hashing import digest
from opb.util.parallel import Workers
from opb.util.validate import suggest

RUNS = Path("runs")
NOT_IN_NAME = ("about", "base_url", "key_env", "price")  # a hosted system's endpoint comes in with its identity


class Job:
    def __init__(
        self, config: Config, out: Path | None = None, *, resuming: Run | None = None, system: System | None = None
    ) -> None:
        """`out` is the folder of runs. `system` stands in for the config's, as one made of a Python callable does."""
        if config.dataset.path is None:
            raise OpbError(f"dataset={config.dataset.name} needs dataset.path=DIR")
        self.config = config
        self.workers = Workers(config.workers, config.scheduler)
        self.folder = (out or RUNS) / CURRENT  # where the run is made
        self.kept_in = out or paths.live_workspace() / RUNS  # even from an experiment's snapshot
        self.kept_as: Path | None = None  # instead of its name in `kept_in`
        self.spent_usd = 0.0  # the most that this invocation's calls may be billed
        self.resuming = resuming
        self.system = system or catalog.build(config.system)
        if resuming:
            self.dataset, self.origin = resuming.dataset(), resuming.settings.dataset
        else:
            self.dataset = open_dataset(str(config.dataset.path), config.dataset.manifest)
            self.origin = self._origin()
        self.rows: list[Row] = rows.choose(self.dataset.rows, config.rows)

    @cached_property
    def page_hashes(self) -> dict[str, str]:
        return self.dataset.page_hashes(self.rows)

    @cached_property
    def identities(self) -> dict[str, str]:
        return identities(catalog.without_secrets(self.system))

    @cached_property
    def former_identities(self) -> dict[str, str]:
        """Release 0.1.0 keyed answers by the values of secrets too. Empty if that makes no difference."""
        return {} if catalog.without_secrets(self.system) is self.system else identities(self.system)

    @cached_property
    def keys(self) -> dict[str, dict[str, str]]:
        """For each page, the key of each of its requests."""
        requests = {outputs: requests_for(self.system, outputs) for outputs in {row.outputs for row in self.rows}}
        return {
            row.page_id: {
                request: answer_key(self.identities[request], self.page_hashes[row.page_id])
                for request in requests[row.outputs]
            }
            for row in self.rows
        }

    @cached_property
    def name(self) -> str:
        options = catalog.without_secrets(self.system).options()
        options = {key: value for key, value in options.items() if key not in NOT_IN_NAME}
        label = re.sub(r"[^\w.+-]+", "-", self.system.name).strip(".-")
        return f"{label}-{digest(options, self.keys, self.origin.name)[:8]}"

    @cached_property
    def row_of(self) -> dict[str, Row]:
        return {row.page_id: row for row in self.rows}

    def to_ask(self, page_id: str) -> PageToAsk:
        file = self.dataset.page_file(self.row_of[page_id])
        return PageToAsk(page_id, file, self.page_hashes[page_id], self.keys[page_id])

    def scorers(self) -> list[Scorer]:
        """The dataset's default scorers, and the config's."""
        config = self.config
        names = [folder_name(target) for target in config.scorers]
        for name in config.scorer_options.keys() - {*names, *BUILT_IN}:
            raise OpbError(f"scorer_options.{name} is for no scorer of this run: {suggest(name, names)}")
        targets = dict.fromkeys([*(scorer.target for scorer in default_scorers(self.dataset)), *config.scorers])
        return [load_scorer(target, config.scorer_options.get(folder_name(target))) for target in targets]

    def _origin(self) -> Origin:
        """The dataset, without this machine's paths where the run lies in the same workspace."""
        dataset, configured = self.dataset, self.config.dataset
        travels = self.kept_in.resolve().parent == paths.live_workspace() and "://" not in dataset.source
        usual = conf_files.load("dataset", configured.name) if configured.name in conf_files.choices("dataset") else {}
        name = configured.name if usual.get("path", configured.path) == configured.path else dataset.name
        if travels:
            return Origin(name, str(configured.path), configured.manifest, dataset.revision)
        return Origin(name, dataset.source, dataset.manifest, dataset.revision)

    def settings(self, answers: str | None = None) -> Settings:
        return Settings(
            name=self.name,
            system=self.system.name,
            about=self.system.options()["about"],
            outputs=list(self.system.gives()),
            dataset=self.origin,
            pages=self.page_hashes,
            identities=self.identities,
            answers=answers,
        )
