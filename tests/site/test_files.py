import json
import math
import random

import pytest
from analysis.made_up_runs import make_dataset, make_run, write_site

from opb.analysis.field import Field, grade_field
from opb.analysis.leaderboard import rank
from opb.cli import main
from opb.dataset.manifest import Row
from opb.dataset.sources import open_dataset
from opb.errors import OpbError
from opb.grading.ensure import ensure_graded
from opb.runs.folder import Origin
from opb.runs.opening import open_folder
from opb.runs.outputs import Source
from opb.runs.run import Settings
from opb.site.outputs import shown
from opb.site.report import write_report
from opb.util.files import write_json


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    monkeypatch.setenv("OPB_CACHE", str(tmp_path / "cache"))
    return make_dataset(tmp_path / "harbour", pages=4)


def pictures(out):
    return list(out.glob("opb-report/pictures/*"))


def test_nothing_private_is_published(dataset, tmp_path):
    image = f'<img src="{tmp_path}/figure.png"><img src=https://files.example/x?signature=SECRET>'
    folder = make_run(tmp_path / "vendor", dataset, lambda page: [image], graded=False)
    opened = open_dataset(str(dataset))
    origin = Origin("harbour", str(dataset), None, None)
    settings = Settings("vendor-1", "vendor", {}, ["html", "blocks"], origin, opened.page_hashes(opened.rows), {})
    write_json(folder / "settings.json", settings)
    for row in opened.rows:
        error = {"cause": "outage", "message": "http://intranet.example/v1?key=SECRET"}
        write_json(folder / f"records/{row.page_id}.json", {"page_id": row.page_id, "error": None})
    write_json(folder / "records/p00.json", {"page_id": "p00", "error": error})
    ensure_graded(open_folder(folder), opened)
    ungraded = make_run(tmp_path / "ungraded", dataset, graded=False)
    main(["leaderboard", str(folder), str(ungraded), "--out", str(tmp_path / "out")])
    published = b"".join(file.read_bytes() for file in (tmp_path / "out").rglob("*.*"))
    assert b"the page failed (outage)" in published and b"ungraded" in published
    assert [word for word in (str(tmp_path), "SECRET", ".example") if word.encode() in published] == []


def test_pictures_beyond_the_time_are_counted_and_cached_ones_are_free(dataset, tmp_path):
    cohort, out = grade_field(Field([make_run(tmp_path / "mine", dataset)])), tmp_path / "out"
    for seconds, drawn in [(-1, 0), (math.inf, 4), (-1, 4)]:
        page = write_report(cohort, rank(cohort), out, seconds).read_text()
        assert len(pictures(out)) == drawn and f'"undrawn": {4 - drawn}' in page


def test_a_damaged_page_costs_only_its_picture(dataset, tmp_path):
    (dataset / "pages/p00.png").write_bytes(b"not an image")
    write_site([make_run(tmp_path / "mine", dataset)], tmp_path / "out")
    assert len(pictures(tmp_path / "out")) == 3


def test_a_new_report_replaces_the_old_and_nothing_else(dataset, tmp_path):
    runs, out = [make_run(tmp_path / name, dataset) for name in "ab"], tmp_path / "out"
    write_site(runs, out)
    (out / "notes.txt").write_text("mine")
    write_site(runs[:1], out)
    assert [file.name for file in out.glob("opb-report/run*")] == ["run0-0-50.js"]
    assert [entry["name"] for entry in json.loads((out / "leaderboard.json").read_text())["systems"]] == ["a"]
    (out / "notes.txt").replace(out / "index.html")
    with pytest.raises(OpbError, match="not opb's"):
        write_site(runs, out)
    assert (out / "index.html").read_text() == "mine"
    (out / "index.html").replace(out / "leaderboard.csv")
    with pytest.raises(OpbError, match="not opb's"):
        write_site(runs, out)
    assert (out / "leaderboard.csv").read_text() == "mine"


def test_a_place_marks_the_same_text_once_addresses_are_taken_out(tmp_path):
    chance, pieces = random.Random(0), ["![a](https://x.example/long.png)", "![]()", "<img src=x.example>", "😀", " w "]
    for _ in range(50):
        before, after = ("".join(chance.choices(pieces, k=6)) for _ in "ab")
        (tmp_path / "page.md").write_text(f"{before}HERE{after}", encoding="utf-8")
        place = {"output": "markdown", "start": len(before), "end": len(before) + 4}
        source = Source(Row("page", "page", "", "", "", ()), tmp_path, ("page.md",))
        output = shown(source, {0: {"result": "fail", "place": place}})
        moved = output["verdicts"][0]["place"]
        assert output["markdown"][moved["start"] : moved["end"]] == "HERE" and "x.example" not in str(output)
