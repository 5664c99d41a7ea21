"""A trial of parsers on a folder: the dataset, a run of each, the report and the recommendation."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from opb.analysis.field import Field, grade_field
from opb.analysis.leaderboard import rank
from opb.builder.documents import NO_DOCUMENTS
from opb.errors import OpbError
from opb.pick.advice import Advice
from opb.pick.building import Recipe, build_dataset
from opb.pick.findings import Findings
from opb.pick.parsers import Parsers, free_parsers
from opb.pick.teaching import teach
from opb.site.report import write_report
from opb.util.files import write_atomic
from opb.util.terminal import printable

FIRST_SAMPLE = 60  # pages
MOST_NOTES = 10
PICTURE_SECONDS = 60


@dataclass
class Pick:
    use: str | None  # None unless one parser clearly leads and reads every kind of page
    sentences: list[str]
    table: list[list[str]]
    report: Path
    stopped: list[str]  # the parsers that did not finish, and so are not compared


def pick(
    folder: Path,
    out: Path | None = None,
    recipe: Recipe | None = None,
    *,
    systems: Sequence[str] = (),
    also: Sequence[str] = (),
    settings: Sequence[str] = (),
    budget_usd: float | None = None,
    layout: bool = False,
) -> Pick:
    """Try `systems`, or else every free parser that is installed, and `also` those. `budget_usd` is for them all.

    Layout is left untested where it would double what a parser costs, unless `layout` asks for it.
    """
    recipe, title = recipe or Recipe(pages=FIRST_SAMPLE), folder.resolve().name
    out = out or Path(f"{title}-pick")
    installed, not_installed = ([], []) if systems else free_parsers()
    candidates = [name for name in [*systems, *installed, *also] if name != recipe.teacher]
    if not candidates:
        raise OpbError("the teacher is kept out of the recommendation: name another parser too")
    parsers = Parsers([*candidates, *filter(None, [recipe.teacher])], settings, budget_usd, recipe.languages)
    recipe = replace(recipe, layout=layout or not parsers.charge_for_boxes())
    _claim(out, folder)
    dataset, runs = out / "dataset", out / "runs"

    built = build_dataset(folder, dataset, recipe)
    parsers.check([parsers.job(name, dataset, runs, title) for name in parsers.names])
    if recipe.teacher:
        built = teach(folder, dataset, recipe, built, parsers)
    _tell(built.notes, out / "skipped.txt")
    if not built.bases:
        raise OpbError(f"{folder}: no page shows writing, so there is nothing to test")

    stopped = []
    for name in parsers.names:
        try:
            parsers.run(parsers.job(name, dataset, runs, title))
        except OpbError as error:
            stopped.append(name)
            print(f"opb: {name}: {error}", file=sys.stderr)
    if set(stopped) >= set(candidates):
        raise OpbError("no parser finished, so there is nothing to recommend")

    cohort = grade_field(Field([runs / name for name in parsers.names if name not in stopped]))
    board = rank(cohort)
    findings = Findings(cohort, board, built)
    hosted = [system.name for system in parsers.systems.values() if system.runs_on != "local"]
    advice = Advice(findings, recipe, hosted, not_installed, stopped)
    sentences = advice.sentences()
    report = write_report(cohort, msgspec.structs.replace(board, statement=sentences), out / "report", PICTURE_SECONDS)
    write_atomic(out / "recommendation.txt", "".join(f"{sentence}\n" for sentence in sentences).encode())
    return Pick(advice.use, sentences, findings.table(), report, stopped)


def _claim(out: Path, folder: Path) -> None:
    """The mark also keeps a later build from taking the report's pictures for documents."""
    if not folder.is_dir():
        raise OpbError(f"{folder}: not a folder")
    if folder.resolve().is_relative_to(out.resolve()):
        raise OpbError(f"{out}: holds the documents; choose another folder with --out")
    if not (out / NO_DOCUMENTS).exists() and any(out.glob("[!.]*")):
        raise OpbError(f"{out}: holds files that `opb pick` did not write; choose a new or empty folder with --out")
    write_atomic(out / NO_DOCUMENTS, b"")


def _tell(notes: Sequence[str], file: Path) -> None:
    file.unlink(missing_ok=True)
    if notes:
        write_atomic(file, "".join(f"{printable(note)}\n" for note in notes).encode())
    more = [f"and {len(notes) - MOST_NOTES:,} more, in {file}"] if len(notes) > MOST_NOTES else []
    for note in [*notes[:MOST_NOTES], *more]:
        print(f"opb: {printable(note)}", file=sys.stderr)
