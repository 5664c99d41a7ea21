"""Grading one folder of outputs by one scorer. What decides is content, never a file's time."""

import hashlib
import importlib
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from functools import partial as bind
from pathlib import Path
from typing import Any, cast

import msgspec

from opb.config import env
from opb.dataset.dataset import Dataset
from opb.errors import OpbError
from opb.grading import grades, summary
from opb.grading.grades import GradedPage, Inputs
from opb.grading.version import rules_of
from opb.runs.folder import GRADE_FILES, OutputFolder, read_summary
from opb.runs.history import remember_grades
from opb.runs.outputs import Source
from opb.runs.run import Run
from opb.runs.summary import Summary
from opb.scorers.catalog import ranking_scorer
from opb.scorers.contract import Case, PageScore, Scorer
from opb.util.files import replacing_folder, write_file, write_json
from opb.util.hashing import digest, file_sha256, names_in
from opb.util.parallel import Workers, map_chunks

Graded = dict[str, tuple[GradedPage, dict[str, Any] | None]]  # by page id, with the page's line of scores.jsonl
Earlier = tuple[Path, Inputs] | None  # a folder of grades by the same rules, and what they were made from


class Incomplete(OpbError):
    """Some pages have no answer."""


class Grader:
    def __init__(
        self, run: OutputFolder, dataset: Dataset, *, partial: bool, workers: Workers | None, copy: Path | None
    ) -> None:
        self.run, self.dataset, self.partial, self.workers, self.copy = run, dataset, partial, workers, copy
        self.rows = run.rows(dataset)
        self.origin = run.origin(dataset)
        self.ranked_by = ranking_scorer(dataset).name
        dataset.download(self.rows, pages=False)
        self.page_hashes = dataset.version_hashes(self.rows)
        shared = msgspec.json.encode([run.name, self.origin, self.rows, self.page_hashes])
        self._shared_inputs = digest(shared, run.content_hash(dataset))

    def current(self, scorer: Scorer) -> Summary:
        """The scorer's summary, after grading whatever has changed."""
        folder = self.run.path / scorer.name
        reads = scorer.reads(self.run, self.dataset, self.rows)
        rules = rules_of(scorer)
        inputs = digest(self._shared_inputs, rules, msgspec.json.encode(reads))
        stored = read_summary(folder)
        files = [grades.SCORES, *([grades.VERDICTS] if scorer.ranked_families else [])]
        is_current = stored and stored.get("inputs") == inputs and all((folder / name).exists() for name in files)
        if stored and is_current and (stored["complete"] or self.partial):
            return stored
        _refuse_to_overwrite(folder)
        sources = self._sources
        with replacing_folder(folder, GRADE_FILES.fullmatch) as draft:
            earlier = self._earlier(scorer, rules)
            graded, unsupported = self._grade(scorer, sources, reads, earlier, draft)
            known = Inputs(rules, tuple(sorted(unsupported)), {page_id: page for page_id, (page, _) in graded.items()})
            scores = [fields for _, fields in graded.values() if fields]
            totals = self._add_up(scorer, known, scores, earlier, draft)
            head = summary.identity(self.run, self.origin, scorer, known.pages, ranks=scorer.name == self.ranked_by)
            result = head | summary.how_it_went(list(known.pages.values()), scores) | totals | {"inputs": inputs}
            if scorer.counts_passes:
                known.verdicts, known.totals = file_sha256(draft / grades.VERDICTS), totals
            (draft / grades.INPUTS).write_bytes(msgspec.json.encode(known))
            write_json(draft / grades.SUMMARY, result)
            remember_grades(self.run, scorer.name, result["benchmark_version"])
        return cast(Summary, msgspec.to_builtins(result))

    @cached_property
    def _sources(self) -> list[Source]:
        sources = self.run.sources(self.dataset, self.rows)
        missing = [source.row.page_id for source in sources if not source.content]
        if missing and not self.partial:
            seen = self.run.settings.pages if isinstance(self.run, Run) and self.run.settings.answers else None
            if seen and seen[missing[0]] != self.dataset.page_hashes(self.rows)[missing[0]]:
                raise Incomplete(f"{self.run.path}: pages were replaced since this run; `opb update` asks for them")
            listed = ", ".join(missing[:10]) + (", ..." if len(missing) > 10 else "")
            raise Incomplete(
                f"{self.run.path}: {len(missing)} of {len(sources)} pages have no answer ({listed}); "
                f"{self.run.how_to_finish}, or grade it with --partial, which counts them as empty"
            )
        return sources

    def _earlier(self, scorer: Scorer, rules: str) -> Earlier:
        folders = [folder / scorer.name for folder in (self.run.path, self.copy) if folder]
        return next(((each, known) for each in folders if (known := grades.read_inputs(each)).rules == rules), None)

    def _grade(
        self, scorer: Scorer, sources: list[Source], reads: Mapping[str, str], earlier: Earlier, draft: Path
    ) -> tuple[Graded, frozenset[str]]:
        """Every page's grade, and the outputs that were taken to be unsupported."""
        if scorer.ranked_families:
            (draft / grades.DETAILS).mkdir()
        keys = {
            s.row.page_id: _key(s.row, s.content, reads[s.row.page_id], self.page_hashes[s.row.page_id])
            for s in sources
        }

        # A folder of predictions cannot give an output that none of its files has. That is known only once all are
        # read, so grading goes by the first, or by last time, and is repeated in the rare case that this was wrong.
        wanted = frozenset(output for row in self.rows for output in row.outputs if scorer.reads_layout)
        if self.run.gives is not None:
            unsupported = wanted - self.run.gives
        elif earlier:
            unsupported = frozenset(earlier[1].unsupported)
        else:
            unsupported = wanted - set(next(filter(None, (s.read().outputs for s in sources if wanted)), wanted))
        while True:
            graded = _reused(*earlier, keys, draft) if earlier and {*earlier[1].unsupported} == unsupported else {}
            stale = [source for source in sources if source.row.page_id not in graded]
            if scorer.needs_page_files:
                self.dataset.download([source.row for source in stale])
            for module in scorer.imports if stale else ():
                importlib.import_module(module)
            work = bind(self._score, scorer, keys, reads, unsupported, draft.absolute())
            size = scorer.pages_at_once
            doing = f"grading {self.run.name}"
            for chunk in map_chunks(work, stale, self.workers, size=size, worth_sharing=4 * size, doing=doing):
                graded |= chunk
            gives = self.run.gives or {output for page, _ in graded.values() for output in page.gives} or wanted
            if unsupported == wanted - gives:
                return {page_id: graded[page_id] for page_id in keys}, unsupported
            unsupported = wanted - gives
            for file in draft.glob(f"{grades.DETAILS}/*"):
                file.unlink()

    def _score(
        self,
        scorer: Scorer,
        keys: Mapping[str, str],
        reads: Mapping[str, str],
        unsupported: frozenset[str],
        draft: Path,
        sources: Sequence[Source],
    ) -> Graded:
        """In a worker process."""
        outputs = (source.read(as_written=scorer.reads_as_written) for source in sources)
        options = env.revealed(scorer.options)
        cases = [
            Case(self.run, self.dataset, source.row, output, options, unsupported)
            for source, output in zip(sources, outputs, strict=True)
        ]
        graded: Graded = {}
        for case, score in zip(cases, scorer.score_pages(cases), strict=True):
            page_id, page, found = case.row.page_id, case.page, score or PageScore({})
            if found.lines is not None:
                write_file(grades.details_file(draft, page_id), msgspec.json.Encoder().encode_lines(found.lines))
            question = _key(self.page_hashes[page_id], found.asked or reads[page_id], case.row.group)
            fields = {"id": page_id, **score.fields} if score else None
            lines = None if found.lines is None else len(found.lines)
            graded[page_id] = grades.graded_page(keys[page_id], question, page, lines), fields
        return graded

    def _add_up(
        self, scorer: Scorer, known: Inputs, scores: list[dict[str, Any]], earlier: Earlier, draft: Path
    ) -> dict[str, Any]:
        try:
            (draft / grades.SCORES).write_bytes(msgspec.json.Encoder().encode_lines(scores))
        except TypeError as error:
            raise OpbError(f"{scorer.target} returned something that JSON cannot hold: {error}") from None
        if not scorer.ranked_families:
            return scorer.add_up(scores, ())
        from opb.grading import parquet, revision  # pyarrow is slow to import, and starts threads

        is_alike = earlier and earlier[1].unsupported == known.unsupported
        if (
            earlier
            and is_alike
            and (totals := revision.revise(*earlier, self.rows, known.pages, draft, scorer.ranked_families))
        ):
            return {"parts": {}, **totals}
        details = (grades.read_details(draft, page_id) for page_id, page in known.pages.items() if page.lines)
        lines = parquet.write_verdicts(draft / grades.VERDICTS, details)
        totals = scorer.add_up(scores, lines)
        deque(lines, 0)  # the file is whole only once they have all passed
        return totals


def _key(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:32]


def _reused(folder: Path, known: Inputs, keys: Mapping[str, str], draft: Path) -> Graded:
    """The grades in `folder` of the pages that have not changed."""
    reused: Graded = {}
    with suppress(OpbError):
        scores, details = grades.read_scores(folder), set(names_in(folder / grades.DETAILS))
        for page_id, page in known.pages.items():
            if keys.get(page_id) == page.inputs and (page.lines is None or f"{page_id}.jsonl" in details):
                reused[page_id] = page, scores.get(page_id)
    grades.copy_details(folder, draft, (page_id for page_id, (page, _) in reused.items() if page.lines is not None))
    return reused


def _refuse_to_overwrite(folder: Path) -> None:
    """Grades of opb's have its summary or, if that is damaged, its inputs. The reference's have details."""
    is_grades = read_summary(folder) or any((folder / name).exists() for name in (grades.INPUTS, grades.DETAILS))
    if not is_grades and any(folder.glob("*")):
        raise OpbError(f"{folder} holds something other than grades, and would be overwritten: move it")
