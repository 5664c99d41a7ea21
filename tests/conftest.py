import compileall
import os
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the test processes already share the cores


def pytest_sessionstart(session):
    """The tests start opb hundreds of times. Where Python may not write bytecode, each start would compile it."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(Path(__file__).parents[1] / "src", quiet=1)


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test sees the user's keys, answers or caches, and no library calls home."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.endswith(("_API_KEY", "_TOKEN")) or name.startswith(("AWS_", "DVC_", "OPB_")):
                patch.delenv(name)
        patch.setenv("OPB_STORE", str(home / "store"))
        patch.setenv("OPB_CACHE", str(home / "cache"))
        patch.setenv("DVC_NO_ANALYTICS", "1")
        patch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)  # for parsers that tests define
        patch.setenv("DVC_SITE_CACHE_DIR", str(home / "dvc"))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield


@pytest.fixture(autouse=True)
def empty_store(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("OPB_STORE", str(tmp_path_factory.mktemp("store")))
