"""Say whether the committed results are current; the exit status is 0 if they are, and 1 if not. Example: opb status"""

import argparse
import sys

from opb.pipeline.current import require_workspace
from opb.pipeline.status import problems


def arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> None:
    require_workspace()
    found = list(problems())
    print("\n".join(found) or "The committed results are current.")
    if found:
        sys.exit(1)
