"""What the five stages share: how one is started, from DVC or with Hydra overrides."""

import argparse
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from opb.config import loader as config
from opb.errors import OpbError, exit_on_error
from opb.pipeline.job import RUNS, Job
from opb.pipeline.keeping import locked
from opb.runs.folder import Run

DECIDE_ANSWERS = ("system", "dataset", "rows")


def main(stage: Callable[[Job], None], *, alone: Callable[[Job], None] | None = None, of_run: bool = False) -> None:
    """Run `stage`. Without DVC, run `alone` instead if there is one; a stage `of_run` starts from the run's config."""
    parser = argparse.ArgumentParser(description=sys.modules[stage.__module__].__doc__)
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as system=tesseract rows.sample=5")
    parser.add_argument("--params", type=Path, help="read a composed config instead, as under DVC")
    args = parser.parse_args()
    if args.params and args.overrides:
        parser.error("give --params or overrides, not both")
    current = Run(RUNS / "current")
    with exit_on_error(), working_on(current):
        if not args.params:
            settings = _run_config(current, args.overrides) if of_run else config.from_overrides(args.overrides)
            return (alone or stage)(Job(settings))
        try:
            stage(Job(config.from_params(args.params)))
        except BaseException:
            if stage.__name__ != "report":
                current.clear_grades()  # DVC would leave the last run's scores beside this run's params
            raise


@contextmanager
def working_on(run: Run) -> Iterator[None]:
    """Hold the run folder, and make being terminated as gentle as Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with locked(run.path):
        yield


def _run_config(run: Run, overrides: list[str]) -> config.Config:
    """The run's own config, with what the overrides say of grading. They may repeat its system, but not change it."""
    if run.settings() is None:
        raise OpbError(f"{run.path} has no answers yet: run `python -m opb.predict` first")
    own = config.from_file(run.path / "config.yaml")
    if not overrides:
        return own
    asked = config.from_overrides(overrides)
    keys = {override.lstrip("+~").replace("=", ".").partition(".")[0] for override in overrides}
    for key in keys.intersection(DECIDE_ANSWERS):
        if getattr(asked, key) != getattr(own, key):
            raise OpbError(f"{run.path} was made with another `{key}`: run `python -m opb.predict` with it first")
    return msgspec.structs.replace(own, **{key: getattr(asked, key) for key in keys})
