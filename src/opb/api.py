"""Parsers from Python: a whole run, or one page, by the same store and rules as on the command line."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opb import pages
from opb.config import files as conf_files
from opb.config.schema import Config, Retry
from opb.errors import OpbError
from opb.inference.asker import Asker
from opb.inference.budget import Budget, unknown_price
from opb.inference.keys import PageToAsk, answer_key, identities, requests_for
from opb.inference.loop import ask_page
from opb.inference.missing_fonts import withdraw_if_unseen
from opb.inference.replies import page_entries, read_answer, requests_to_ask
from opb.inference.reuse import Reuse
from opb.runs.records import Answer
from opb.systems import catalog
from opb.systems.contract import System
from opb.util.hashing import digest, file_hashes

if TYPE_CHECKING:
    from opb.pipeline.result import Result


def system(source: str | Callable[..., Any], /, **options: Any) -> "Parser":
    """The system of `conf/system/<name>.yaml` with some options changed, or a function that parses a page."""
    if isinstance(source, str):
        return Parser(catalog.system(source, **options), conf_files.merge(conf_files.load("system", source), options))
    if not callable(source):
        raise OpbError(f"expected a system's name or a function, not {source!r:.80}")
    from opb.systems.function import LiveFunction  # slow to import, and a named system has no need of it

    live = LiveFunction.of(source, options)
    return Parser(live, {"_target_": f"{LiveFunction.__module__}.LiveFunction", **live.options()})


def run(
    parser: "str | Parser | Callable[..., Any]",
    /,
    dataset: str | os.PathLike[str] | dict[str, Any] = "sample",
    *,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> "Result":
    """Score a system on a dataset, and keep the run, as `opb run` does.

    `settings` are those of conf/config.yaml, such as `rows={"sample": 5}`, or else the system's options.
    """
    from opb.config import loader  # these are slow to import, and `predict` has no need of them
    from opb.pipeline.job import Job
    from opb.pipeline.result import Result
    from opb.pipeline.steps import run_all

    options = {key: settings.pop(key) for key in list(settings) if key not in Config.__struct_fields__}
    if not isinstance(parser, Parser):
        parser = system(parser, **options)
    elif options:
        raise OpbError(f"`{min(options)}` is no setting of a run; a system's options go to opb.system()")
    if not isinstance(dataset, dict) and dataset not in conf_files.names("dataset"):
        dataset = conf_files.load("dataset", "folder") | {"path": os.fspath(dataset)}
    config = loader.from_settings(settings | {"system": parser.as_configured, "dataset": dataset})
    job = Job(config, Path(out) if out else None, system=parser.system)
    return Result(run_all(job, quiet=True))


class Parser:
    """A system that can be given pages. Its options, such as `name`, read as attributes."""

    def __init__(self, system: System, settings: dict[str, Any]) -> None:
        self.system, self.as_configured = system, settings

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "system"), name)

    def __repr__(self) -> str:
        return f"opb.system({self.system.name!r})"

    def predict(
        self,
        page: str | Path,
        outputs: Collection[str] | None = None,
        *,
        timeout: float = 900,
        budget_usd: float = 1,
        allow_unknown_price: bool = False,
        retry_failed: Retry = False,
        ask_again: bool | None = None,
    ) -> Answer:
        """One page's answer: from the store if a run would take it from there."""
        system, file = self.system, Path(page).absolute()
        pages.check_page(Path(page))
        requests = requests_for(system, outputs or system.gives())
        if not requests:
            raise OpbError(f"{system.name} gives only {' and '.join(system.gives())}")
        (page_hash,) = file_hashes([file])
        identity_of = identities(catalog.without_secrets(system))
        keys = {request: answer_key(identity_of[request], page_hash) for request in requests}
        retry_failed = "all" if system.runs_on == "local" else retry_failed  # it is free, and may have been mended
        run_id = os.urandom(16).hex() if system.is_free() else digest(keys)  # a job that is paid for must resume
        reuse = Reuse(system, keys.values(), ask_again, run_id, [Path("runs")])
        try:
            with reuse.opened() as store:
                to_ask = PageToAsk(file.stem, file, page_hash, keys)
                entries = withdraw_if_unseen(store, system, to_ask, page_entries(store, system, keys))
                if wanted := requests_to_ask(system, entries, retry_failed):
                    bought = (request for request in wanted if entries[request].job is None)
                    if None in map(system.estimate, bought) and not allow_unknown_price:
                        raise OpbError(
                            f"{unknown_price(system.name)}. Nothing was bought. To go on, {system.price_advice()}, "
                            "or allow_unknown_price=True (--allow-unknown-price)"
                        )
                    asker = Asker(system, store, Budget(budget_usd), timeout, retry_failed, watch=reuse.watch)
                    ask_page(asker, to_ask)
                    entries = store.get_all(keys)
                reuse.finish()
        finally:
            if system.is_free():
                reuse.discard()
        for entry in entries.values():
            entry.settled = bool(entry.attempts)  # a failure is reported, even where it is not kept
        return read_answer(system, file.stem, entries, conf_files.root()["usd_per_hour"])
