"""`opb collect`: after `dvc exp pull`, which runs no stage, put the experiments' runs under runs/."""

import argparse

from opb.errors import OpbError
from opb.pipeline.shared_runs import collect
from opb.util import paths


def arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> None:
    if not paths.resolve(".dvc").is_dir():
        raise OpbError(f"{paths.workspace()} is no DVC workspace: run this where dvc.yaml is")
    print(
        "\n".join(collect(paths.resolve("runs"))) or "No branch or experiment has a run. Try `dvc exp pull origin -A`."
    )
