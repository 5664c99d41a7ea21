"""The benchmark version follows the code that decides verdicts, and only that."""

import ast
import shutil

import pytest

from opb.scorers.catalog import BUILT_IN, load_scorer
from opb.scorers.contract import SHARED_CODE
from opb.util import code

# What deciding code may import from outside the version: records, plumbing, and what is hashed by its results.
NO_RULES = ("opb.errors", "opb.util", "opb.dataset", "opb.runs", "opb.scorers.contract", "opb.systems", "opb.pages")
NO_RULES += ("opb.fonts", "opb.document.javascript")


@pytest.fixture
def version_after(tmp_path, monkeypatch):
    package = shutil.copytree(code.PACKAGE, tmp_path / "opb", ignore=shutil.ignore_patterns("__pycache__", "fonts"))
    monkeypatch.setattr(code, "PACKAGE", package)

    def edit(name, change):
        (package / name).write_bytes(change((package / name).read_text("utf-8")).encode())
        return load_scorer("unit_tests").version

    return edit


def test_comments_docstrings_layout_and_other_code_leave_it(version_after):
    first = load_scorer("unit_tests").version
    assert version_after("unit_tests/score.py", lambda text: f'"""Other words."""\n# a note\n{text}') == first
    assert version_after("unit_tests/score.py", lambda text: ast.unparse(ast.parse(text))) == first
    assert (
        version_after("document/katex/flatten.js", lambda text: f"// a note\n\n{text}".replace("\n", "\r\n")) == first
    )
    assert version_after("analysis/tables.py", lambda text: f"{text}\nX = 1") == first


@pytest.mark.parametrize(
    "name",
    ["runs/outputs.py", "runs/predictions.py", "unit_tests/score.py", "scorers/lines.py", "document/katex/flatten.js"],
)
def test_code_between_a_prediction_and_its_score_changes_it(version_after, name):
    assert load_scorer("unit_tests").version != version_after(name, lambda text: f"{text}\nX = 1\n")


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_scorer_names_all_the_code_that_it_decides_by(name):
    files = [file for file in load_scorer(name).code_files() if file.suffix == ".py"]
    modules = {".".join(file.relative_to(code.PACKAGE.parent).with_suffix("").parts) for file in files}
    modules |= {module.removesuffix(".__init__") for module in modules}
    own = set(files) - set(code.source_files([*SHARED_CODE, "dataset"]))  # each scorer uses only a part of these
    nodes = (node for file in own for node in ast.walk(ast.parse(file.read_bytes())))
    imports = {(node.module, node.names[0].name) for node in nodes if isinstance(node, ast.ImportFrom)}
    outside = {f"{module}.{first}" for module, first in imports if not {module, f"{module}.{first}"} & modules}
    assert [each for each in outside if each.startswith("opb.") and not each.startswith(NO_RULES)] == []


def test_the_hash_of_code_is_the_same_on_every_python(tmp_path):
    (tmp_path / "rule.py").write_text('class A:\n    def f(self, x: int = 0): return f"{x!r:>{x}} é {x:.1f}"[::2]')
    assert code.code_digest([tmp_path / "rule.py"])[:12] == "f2ccc3bb454f"
