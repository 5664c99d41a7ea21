"""`opb params`: compose params.yaml for `dvc repro`, as `dvc exp run` does for itself."""

import argparse
from pathlib import Path

from omegaconf import OmegaConf

from opb.config import loader as config
from opb.errors import OpbError
from opb.systems import catalog
from opb.util.files import write_atomic


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as system=tesseract rows.sample=5")


def run(args: argparse.Namespace) -> None:
    pipeline = Path("dvc.yaml")
    if not (pipeline.is_file() and b"opb.predict" in pipeline.read_bytes()):
        raise OpbError(f"{Path.cwd()} is no opb workspace: go to where its dvc.yaml is, or make one with `opb new DIR`")
    write_params(args.overrides)
    print("Wrote params.yaml. Next: dvc repro")


def write_params(overrides: list[str]) -> None:
    settings = config.compose(overrides)
    catalog.build(config.from_settings(settings).system)
    write_atomic(Path("params.yaml"), OmegaConf.to_yaml(settings).encode())
