"""Bring a workspace that an earlier opb made up to this one. Your own edits stay. Example: opb migrate"""

import argparse

from opb.pipeline.current import require_workspace
from opb.pipeline.workspace import migrate


def arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> None:
    require_workspace()
    changed = " ".join(map(str, migrate()))
    print(f"Next: dvc repro && git add {changed} && git commit" if changed else "The workspace is up to date.")
