"""The wheel, used outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig

import pytest
from pipeline.support import Shell

from opb.util import paths


@pytest.mark.skipif(not shutil.which("uv"), reason="builds with uv")
def test_the_wheel_makes_a_workspace_that_reproduces(tmp_path):
    """The new environment has only the wheel, and borrows this one's libraries so that nothing is downloaded."""
    subprocess.run(
        ["uv", "build", "--wheel", "--no-build-isolation", "--python", sys.executable, "-o", tmp_path],
        cwd=paths.shipped(),
        check=True,
    )
    environment = tmp_path / "env"
    subprocess.run(["uv", "venv", "--python", sys.executable, environment], check=True)
    subprocess.run(
        ["uv", "pip", "install", "--no-deps", "--python", environment, *tmp_path.glob("*.whl")],
        check=True,
        cwd=tmp_path,
    )
    (site_packages,) = environment.glob("**/site-packages")
    (site_packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    (scripts,) = {file.parent for file in environment.glob("*/opb*")}

    shell = Shell(tmp_path, programs=scripts)
    assert str(environment) in shell("python", "-c", "from opb.util import paths; print(paths.shipped())")
    assert "headline" in shell("opb", "run", "rows.sample=2")
    shell("opb", "new", "my wörk")
    assert "headline" in Shell(tmp_path / "my wörk", programs=scripts)(
        "python", "-m", "dvc", "exp", "run", "-S", "rows.sample=3"
    )
