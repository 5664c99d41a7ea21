"""Writing the report. `index.html` holds the leaderboard; the browser loads all else from `FILES` when it is needed."""

import json
import shlex
import shutil
from pathlib import Path

import msgspec

from opb.analysis import tables
from opb.analysis.bootstrap import THIN
from opb.analysis.field import Cohort, public_path
from opb.analysis.leaderboard import MEASURES, TIER_RULE, Leaderboard
from opb.analysis.verdicts import HARD
from opb.errors import OpbError
from opb.runs.opening import CURRENT
from opb.site.data import PAGES_A_FILE, write_data
from opb.util.files import replacing_folder, write_atomic, write_json

PICTURE_SECONDS = 2  # what a pipeline spends on page pictures that are not in the cache yet
FILES = "opb-report"
ASSETS = Path(__file__).with_name("assets")
KATEX = Path(__file__).parents[1] / "document" / "katex"
_OURS = b'<meta name="generator" content="opb">'


def write_report(cohort: Cohort, board: Leaderboard, out: Path, picture_seconds: float) -> Path:
    """Replaces an earlier report in `out`, and leaves other files there alone."""
    index = out / "index.html"
    if index.exists() and _OURS not in index.read_bytes():
        raise OpbError(f"{index} is not opb's, and would be overwritten: give another --out")
    write_json(out / "leaderboard.json", board)
    write_atomic(out / "leaderboard.md", tables.as_markdown(board).encode())
    write_atomic(out / "leaderboard.csv", tables.as_csv(board).encode())
    with replacing_folder(out / FILES) as folder:
        for asset in [*ASSETS.glob("*.js"), *ASSETS.glob("*.css"), KATEX / "katex.min.js"]:
            shutil.copyfile(asset, folder / asset.name)
        shutil.copyfile(KATEX / "LICENSE", folder / "katex.LICENSE.txt")
        undrawn = write_data(cohort, folder, picture_seconds) if cohort.runs else 0
    folders = [
        f"runs/{r.folder.name}" if r.folder.path.name == CURRENT else public_path(r.folder.path) for r in cohort.runs
    ]
    report = {
        "board": msgspec.to_builtins(board),
        "names": cohort.names(),  # in the order of the data files
        "measures": MEASURES,
        "tierRule": TIER_RULE,
        "hard": HARD,
        "thin": THIN,
        "pagesAFile": PAGES_A_FILE,
        "undrawn": undrawn,
        "command": f"opb leaderboard {shlex.join(folders)} --out DIR",
    }
    embedded = json.dumps(report).replace("<", "\\u003c")  # so that no name can close the script
    write_atomic(index, (ASSETS / "index.html").read_bytes().replace(b'"REPORT"', embedded.encode()))
    return index
