"""Writing the report. `index.html` holds the leaderboard; the browser loads all else from `FILES` when it is needed."""

import json
import shlex
import shutil
from pathlib import Path

import msgspec
from msgspec.structs import replace

from opb.analysis import tables
from opb.analysis.bootstrap import THIN
from opb.analysis.field import Cohort, public_path
from opb.analysis.leaderboard import MEASURES, OPENINGS, TIER_RULE, Leaderboard
from opb.analysis.verdicts import HARD
from opb.errors import OpbError
from opb.runs.folder import REPORT_ASSETS
from opb.runs.opening import CURRENT
from opb.site.data import PAGES_A_FILE, Json, ReportData, script, write_chunks
from opb.site.pictures import add_pictures
from opb.util.files import replacing_folder, write_atomic, write_json

PICTURE_SECONDS = 2  # what a pipeline spends on page pictures that are not in the cache yet
FILES = "opb-report"
TOP_FILES = ("index.html", "leaderboard.json", "leaderboard.md", "leaderboard.csv")
ASSETS = Path(__file__).with_name("assets")
KATEX = Path(__file__).parents[1] / "document" / "katex"
_OURS = b'<meta name="generator" content="opb">'


def write_report(cohort: Cohort, board: Leaderboard, out: Path, picture_seconds: float) -> Path:
    """Replaces an earlier report in `out`, and leaves other files there alone."""
    index = out / "index.html"
    if not (index.exists() and _OURS in index.read_bytes()):
        if taken := next((out / name for name in TOP_FILES if (out / name).exists()), None):
            raise OpbError(f"{taken} is not opb's, and would be overwritten: give another --out")
        write_atomic(index, _OURS + b"This report was not finished.")  # by which the next try knows the rest as ours
    write_json(out / "leaderboard.json", board)
    write_atomic(out / "leaderboard.md", tables.as_markdown(board).encode())
    write_atomic(out / "leaderboard.csv", tables.as_csv(board).encode())
    undrawn = 0
    with replacing_folder(out / FILES, REPORT_ASSETS.fullmatch) as folder:
        for name, file in assets().items():
            shutil.copyfile(file, folder / name)
        if cohort.runs:
            data = ReportData(cohort)
            write_chunks(data, folder)
            pictures, undrawn = add_pictures(data, folder, picture_seconds)
            (folder / "index.js").write_bytes(script("index", data.index(pictures)))
    write_atomic(index, front_page(settings(cohort, board) | {"undrawn": undrawn}))
    return index


def assets() -> dict[str, Path]:
    """The files that every report has, by their names in it."""
    files = [*ASSETS.glob("*.js"), *ASSETS.glob("*.css"), KATEX / "katex.min.js", KATEX / "mhchem.min.js"]
    return {file.name: file for file in files} | {"katex.LICENSE.txt": KATEX / "LICENSE"}


def settings(cohort: Cohort, board: Leaderboard) -> Json:
    """What the browser knows as `REPORT`. It works out the slices itself, since they follow the chosen tags."""
    folders = [
        f"runs/{r.folder.name}" if r.folder.path.name == CURRENT else public_path(r.folder.path) for r in cohort.runs
    ]
    return {
        "board": msgspec.to_builtins(replace(board, systems=[replace(each, slices={}) for each in board.systems])),
        "names": cohort.names(),  # in the order of the data files
        "runs": shlex.join(folders),
        "measures": MEASURES,
        "openings": OPENINGS,
        "tierRule": TIER_RULE,
        "hard": HARD,
        "thin": THIN,
        "pagesAFile": PAGES_A_FILE,
    }


def front_page(report: Json) -> bytes:
    embedded = json.dumps(report).replace("<", "\\u003c")  # so that no name can close the script
    return (ASSETS / "index.html").read_bytes().replace(b'"REPORT"', embedded.encode())
