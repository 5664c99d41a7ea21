import random
from pathlib import Path

import pytest
import yaml

from opb import OpbError
from opb.config import files as conf_files
from opb.config import loader as config
from opb.config.schema import Rows
from opb.dataset.manifest import Row
from opb.dataset.sources import open_dataset
from opb.runs.rows import choose
from opb.systems import catalog
from opb.util import paths


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("rows.smaple=5", "did you mean rows.sample?"),
        ("timout=5", "did you mean timeout?"),
        ("rows.sample=abc", "rows.sample: Expected `int | null`, got `str`"),
        ("rows.sample=0", "rows.sample: Expected `int` >= 1"),
        ("system=tesseact", "did you mean tesseract?"),
        ("dataset=smaple", "did you mean sample?"),
        ("executor=dsak", "did you mean dask?"),
        ("executor=dask", "scheduler=ADDRESS"),
        ("system.ocr_langage=eng", "did you mean system.ocr_language?"),
        ("dataset=folder", "needs dataset.path"),
        ("scorers=[transcirpt]", "did you mean transcript?"),
        ("rows.only=[nowhere]", "no page or suite is named nowhere"),
        ("tesseract", "expected KEY=VALUE"),
    ],
)
def test_a_wrong_setting_is_refused_in_one_line(opb, override, message):
    error = opb("run", override, fails=True)
    assert message in error
    assert "\n" not in error


@pytest.mark.parametrize("path", ["my pages/été (2), final", "2024", "C:\\data\\pages\\", "it's"])
def test_a_path_needs_no_quoting(path):
    assert config.from_overrides(["dataset=folder", f"dataset.path={path}"]).dataset.path == path


def test_the_checkouts_params_were_composed_from_its_conf():
    assert config.from_params(paths.shipped() / "params.yaml").scorers


def test_every_system_is_named_after_its_file():
    assert [name for name in conf_files.names("system") if catalog.system(name).name != name] == []


@pytest.mark.parametrize("name", ["gemini", "datalab-fast", "surya-ocr-2.5", "liteparse-ocr"])
def test_python_and_hydra_compose_alike(name):
    assert conf_files.load("system", name) == config.compose([f"system={name}"])["system"]


@pytest.mark.parametrize("defaults", ["[sample]", "[sample, _self_]", "[_self_, sample.yaml]"])
def test_a_users_config_is_read_alike_by_every_command(opb, monkeypatch, defaults):
    monkeypatch.setenv("NAME", "from-env")
    Path("conf/dataset").mkdir(parents=True)
    Path("conf/dataset/mine.yaml").write_text(f"defaults: {defaults}\nname: ${{oc.env:NAME}}")
    composed = config.from_overrides(["dataset=mine"]).dataset
    assert open_dataset("mine").name == composed.name == ("sample" if "[_self_" in defaults else "from-env")
    assert catalog.system("liteparse", ocr_language="${oc.env:NAME}").ocr_language == "from-env"


def test_another_projects_conf_folder_is_left_alone(opb):
    Path("conf").mkdir()
    Path("conf/config.yaml").write_text("learning_rate: 3")
    assert config.from_overrides([]).system["name"] == "liteparse"


def test_a_users_config_hides_the_shipped_one(opb):
    Path("conf/dataset").mkdir(parents=True)
    Path("conf/dataset/sample.yaml").write_text("name: sample\npath: mine")
    assert config.from_overrides([]).dataset.path == "mine"


def test_params_notice_only_the_files_that_were_composed(workspace, monkeypatch):
    monkeypatch.chdir(workspace.folder)
    with Path("conf/system/tesseract.yaml").open("a") as other, Path("conf/system/liteparse.yaml").open("a") as own:
        other.write("\nextra: 1\n")
        own.write("\n# a comment\n")
    config.from_params(Path("params.yaml"))
    with Path("conf/system/liteparse.yaml").open("a") as own:
        own.write("extra: 1\n")
    with pytest.raises(OpbError, match="opb params system=liteparse dataset=sample"):
        config.from_params(Path("params.yaml"))


def test_init_prints_a_config_that_runs(opb, paid, server, dataset):
    Path("c.yaml").write_text("\ufeff" + opb("init", "gemini"), encoding="utf-8", newline="\r\n")
    changes = [f"system.base_url={server.url}", f"dataset.path={dataset}", "rows.sample=2"]
    opb("run", "--config", "c.yaml", *(f"--set={change}" for change in changes), "--out", "elsewhere")
    assert server.calls == 2
    assert len(list(Path("elsewhere").glob("gemini-*/unit_tests/summary.json"))) == 1


def test_a_config_of_the_reference_gets_directions(opb):
    Path("c.yaml").write_text(yaml.safe_dump({"dataset": "x", "system": {"name": "datalab", "options": {}}}))
    assert "opb init SYSTEM" in opb("run", "--config", "c.yaml", fails=True)


@pytest.mark.parametrize("seed", range(20))
def test_a_sample_is_spread_nested_and_blind_to_order(seed):
    chance = random.Random(seed)
    rows = [Row(f"p{n}", "d", "abc"[n % 3], "", "", ()) for n in range(30)]
    count = chance.randint(1, 29)
    small = choose(rows, Rows(None, count, None))
    per_suite = [sum(row.suite == suite for row in small) for suite in "abc"]
    assert sum(per_suite) == count
    assert max(per_suite) - min(per_suite) <= 1
    assert set(small) < set(choose(chance.sample(rows, len(rows)), Rows(None, count + 1, None)))


def test_only_takes_ids_that_look_like_numbers_and_suites():
    rows = [Row(name, "d", suite, "", "", ()) for name, suite in [("7", "a"), ("8", "a"), ("9", "b"), ("10", "b")]]
    assert [row.page_id for row in choose(rows, Rows([7, "b"], None, 2))] == ["7", "9"]


def test_a_partial_config_in_any_folder_counts(opb):
    Path("conf").mkdir()
    Path("conf/config.yaml").write_text("budget_usd: 0\ntimeout: 1e3\nrows: {only: [007]}\nscorers: unit_tests")
    settings = config.from_overrides([])
    assert (settings.budget_usd, settings.timeout, settings.rows.only) == (0, 1000, ["007"])


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("mine.yaml", b"name: mine\ndefaults: [mine, _self_]", "lead back to itself"),
        ("mine.yaml", b"name: mine\ndefaults: pdfium", "must be a list"),
        ("mine.yaml", b"name: caf\xe9", "not valid YAML"),
        ("mine.yaml", b"defaults: [pdfium, _self_]", "name: mine"),
        ("mine.yml", b"name: mine", "end in .yaml"),
    ],
)
def test_a_faulty_system_file_is_named(opb, file, content, message):
    Path("conf/system").mkdir(parents=True)
    Path("conf/system", file).write_bytes(content)
    error = opb("run", "system=mine", fails=True)
    assert file in error
    assert message in error


@pytest.mark.parametrize(
    "start", ["", "# Every night\n# @package _global_\n", "---\n# @package _global_\n", "\ufeff# @package _global_\n"]
)
def test_a_preset_without_its_first_line_is_told_what_it_lacks(opb, start):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/nightly.yaml").write_text(f"{start}workers: 2\n", encoding="utf-8")
    assert "nightly.yaml: its first line must be `# @package _global_`" in opb("run", "+experiment=nightly", fails=True)
