"""The stages without DVC, local parsers, grading and the Python interface."""

import json
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pyarrow.parquet
import pytest
from pipeline.support import TEXT, Shell, make_dataset, wait_until, write_gold

import opb as api
from opb.util import paths

SAMPLE = paths.shipped() / "data/sample"


def own_system(name, settings):
    Path("conf/system").mkdir(parents=True)
    Path(f"conf/system/{name}.yaml").write_text(json.dumps({"name": name, **settings}))


def bare_folder(folder, pages=6):
    (folder / "predictions").mkdir(parents=True)
    for number in range(pages):
        (folder / f"predictions/p{number}.json").write_text(json.dumps({"pages": [{"html": TEXT}]}))
    return folder


def test_stages_run_alone_in_any_folder(tmp_path):
    shell = Shell(tmp_path)
    assert "python -m opb.grade" in shell("python", "-m", "opb.predict", "system=liteparse", "rows.sample=5")
    assert "another `system`" in shell("python", "-m", "opb.grade", "system=pdfium", fails=True)
    assert "headline" in shell("python", "-m", "opb.grade")
    assert "index.html" in shell("python", "-m", "opb.report")
    assert shell.summary(shell.summary()["run"])["rows"] == 5


def test_a_crash_a_hang_or_an_error_fails_one_page(opb, dataset):
    own_system("moody", {"_target_": "pipeline.parsers.Moody"})
    opb("run", "system=moody", "dataset=folder", f"dataset.path={dataset}", "timeout=2")
    errors = [json.loads(file.read_text())["error"] for file in sorted(Path("runs/current/records").iterdir())]
    assert [error and error["cause"] for error in errors] == [None, "error", "timeout", "error", None, None]
    assert opb.summary()["headline"] == pytest.approx(2 / 6)


def test_a_dask_cluster_loses_nothing_with_a_worker(opb, tmp_path):
    distributed = pytest.importorskip("distributed")
    dataset, log = make_dataset(tmp_path / "dataset", 12), tmp_path / "log"
    log.touch()
    own_system("logging", {"_target_": "pipeline.parsers.Logging", "log": str(log)})
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:

        def kill_a_worker():
            wait_until(lambda: len(log.read_text().split()) >= 5)
            psutil.Process(cluster.workers[0].pid).kill()

        killer = threading.Thread(target=kill_a_worker)
        killer.start()
        on_dask = ["executor=dask", f"scheduler={cluster.scheduler_address}"]
        opb("run", "system=logging", "dataset=folder", f"dataset.path={dataset}", *on_dask)
        killer.join()
    assert (opb.summary()["coverage"], opb.summary()["headline"]) == (1, 0.5)
    assert len(log.read_text().split()) <= 13  # only the page that the worker held is done again


def test_a_bare_folder_is_graded_alike_by_any_number_of_workers(tmp_path):
    dataset, folder = make_dataset(tmp_path / "dataset", 120), bare_folder(tmp_path / "mine", 120)
    results = []
    for workers in (1, 2):
        assert "50.0" in Shell(tmp_path)("opb", "grade", folder, "--dataset", dataset, "--workers", workers)
        results.append({file.name: file.read_bytes() for file in folder.glob("unit_tests/**/*.*")})
    assert results[0] == results[1]
    table = pyarrow.parquet.read_table(folder / "unit_tests/verdicts.parquet").to_pylist()
    assert table[1] == {"credit": None} | json.loads(results[0]["p1.jsonl"])
    assert api.summarize(line for line in table if line["suite"] == "a")["headline"] == 1


def test_a_missing_or_broken_prediction_fails_its_page(opb, dataset, tmp_path):
    folder = bare_folder(tmp_path / "mine", 5)
    (folder / "predictions/p0.json").write_text('{"pages": [')
    assert "--partial" in opb("grade", folder, "--dataset", dataset, fails=True)
    opb("grade", folder, "--dataset", dataset, "--partial")
    summary = json.loads((folder / "unit_tests/summary.json").read_text())
    assert summary["failed"] == {"system": 0, "unusable": 1, "no_answer": 1, "not_scored": 0}
    assert summary["coverage"] == pytest.approx(4 / 6)


def test_without_blocks_there_is_no_headline(opb, tmp_path):
    (tmp_path / "mine").mkdir()
    for file in SAMPLE.glob("ideal/predictions/*.json"):
        (tmp_path / f"mine/{file.stem}.html").write_bytes(json.loads(file.read_bytes())["pages"][0]["html"].encode())
    opb("grade", tmp_path / "mine", "--dataset", "sample")
    summary = json.loads((tmp_path / "mine/unit_tests/summary.json").read_text())
    assert (summary["headline"], summary["text_tables"], summary["families"]["layout"]["score"]) == (None, 1, None)


def test_the_version_follows_content_and_nothing_else(opb, dataset, tmp_path):
    folder = bare_folder(tmp_path / "mine")

    def version_on(source):
        opb("grade", folder, "--dataset", source)
        return json.loads((folder / "unit_tests/summary.json").read_text())["benchmark_version"]

    first = version_on(dataset)
    moved = shutil.move(dataset, tmp_path / "moved")
    write_gold(moved, "p0", TEXT, indent=4, sort_keys=True)
    assert version_on(moved) == first
    write_gold(moved, "p0", "harbour dues")
    assert version_on(moved) != first


def test_regrade_brings_kept_runs_up_to_date(opb, paid, server, dataset):
    opb("run", *paid)
    name = opb.summary()["run"]
    write_gold(dataset, "p1", TEXT)
    assert f"was {opb.summary()['benchmark_version']}" in opb("regrade")
    assert opb.summary(name)["headline"] == pytest.approx(4 / 6)
    assert server.calls == 6


def test_a_users_scorer_stands_beside_the_ranking(opb, paid):
    opb("run", *paid, "scorers=[unit_tests,pipeline.parsers.length]", "scorer_options.length.times=2")
    summary = json.loads(Path("runs", opb.summary()["run"], "length/summary.json").read_text())
    assert (summary["pages"], summary["parts"]) == (6, {"characters": 2 * len(f"<p>{TEXT}</p>")})
    assert opb.summary()["headline"] == 0.5


def test_predict_prints_one_record_and_buys_once(opb, paid, server, dataset):
    command = ["predict", "--system", "gemini", "--page", dataset / "pages/p0.png", "--outputs", "html"]
    for _ in range(2):
        record = json.loads(opb(*command, "--options", json.dumps({"base_url": server.url})))
    assert (record["outputs"], record["cost_usd"], server.calls) == ({"html": f"<p>{TEXT}</p>"}, 0.01, 1)


def test_python_needs_neither_hydra_nor_dvc_nor_a_main_guard(tmp_path):
    page = sorted(SAMPLE.glob("pages/*.pdf"))[0]
    script = f"""
import sys, opb
tests = opb.read_tests({str(SAMPLE / "gold" / f"{page.stem}.json")!r})
answer = opb.system("pdfium").predict({str(page)!r})
summary = opb.summarize(opb.lines(tests, opb.score(answer.outputs, tests)))
print(len(answer.outputs["html"]) > 0, "families" in summary, {{"hydra", "dvc"}} & set(sys.modules))
"""
    (tmp_path / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "True True set()\n"


def test_a_users_files_are_never_overwritten(opb, dataset, tmp_path):
    folder = bare_folder(Path("runs/current"))
    (folder / "unit_tests").mkdir()
    for file in (folder / "unit_tests/test_mine.py", Path("params.yaml")):
        file.write_text("mine")
    assert "would be overwritten" in opb("grade", folder, "--dataset", dataset, fails=True)
    assert "would be overwritten" in opb("run", "rows.limit=1", fails=True)
    assert "no opb workspace" in opb("params", fails=True)
    assert (folder / "unit_tests/test_mine.py").read_text() == Path("params.yaml").read_text() == "mine"


@pytest.mark.parametrize("key", ["dataset", "dataset.path"])
def test_a_folder_goes_by_its_own_name(opb, dataset, key):
    Path("c.yaml").write_text("system: tesseract")
    assert "pdfium on dataset" in opb("run", f"{key}={dataset}", "--config", "c.yaml", "system=pdfium", "rows.limit=1")


def test_a_parser_that_was_not_set_up_is_tried_again(opb, dataset, tmp_path):
    program = f"print(open({str(tmp_path / 'model')!r}).read())"
    own_system("mine", {"defaults": ["command", "_self_"], "command": [sys.executable, "-c", program]})
    assert "FileNotFoundError" in opb("run", "system=mine", f"dataset={dataset}", "rows.limit=2", fails=True)
    (tmp_path / "model").write_text(TEXT)
    opb("run", "system=mine", f"dataset={dataset}", "rows.limit=2")
    assert opb.summary()["coverage"] == 1


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_a_hung_parser_ends_with_its_run(opb, dataset, stop):
    own_system("moody", {"_target_": "pipeline.parsers.Moody"})
    process = Shell(".").start("opb", "run", "system=moody", f"dataset={dataset}", "rows.only=[p0,p2]", "workers=1")
    wait_until(Path("runs/current/records/p0.json").exists)
    time.sleep(0.3)
    getattr(process, stop)()
    process.communicate(timeout=30)  # returns once every process that shares its output has ended
    assert not Path("runs/current/records/p2.json").exists()
