"""`opb serve MODEL`: the launch that the model's Dockerfile makes, without Docker."""

import argparse
import os
import shlex
import shutil

from opb.errors import OpbError
from opb.util import paths


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a served model, as `opb systems` names it")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to the network: set OPB_SERVER_KEY first")
    parser.add_argument("--port", type=int, default=8001)
    parser.add_argument("--print", action="store_true", help="print the commands, and run none")
    parser.add_argument("--engine-flags", type=shlex.split, default=[], help="such as '--tensor-parallel-size 2'")


def run(args: argparse.Namespace) -> None:
    from opb.systems import catalog
    from opb.systems.served.model import ServedModel

    model = catalog.system(args.model)
    if not isinstance(model, ServedModel):
        raise OpbError(f"{args.model} is no served model: run it with `opb run system={args.model}`")
    scripts = [
        root / "serve" / (model.recipe or model.name) / "start.sh" for root in (paths.workspace(), paths.shipped())
    ]
    script = next(filter(os.path.isfile, scripts), None)
    if script is None:
        raise OpbError(f"{scripts[0]} is missing: set `recipe` in {args.model}'s config to a folder under serve/")
    if not 0 < args.port < 65536:
        raise OpbError(f"--port {args.port} is no port: choose one from 1 to 65535")
    if not shutil.which("bash"):
        raise OpbError("opb serve needs bash; serve/README.md shows how to use Docker instead")
    settings = {
        "OPB_STAGE": "print" if args.print else "serve",
        "OPB_HOST": args.host,
        "OPB_PORT": str(args.port),
        "OPB_WEIGHTS": model.weights,
        "OPB_REVISION": model.revision,
        "OPB_CODE": model.code or "",
        "OPB_WORK": str(paths.cache_dir() / "serve" / model.name),
    }
    os.execvpe("bash", ["bash", str(script), *args.engine_flags], os.environ | settings)
