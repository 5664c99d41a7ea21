from importlib.util import find_spec

import pytest

from opb.dataset.sources import open_dataset
from opb.runs.opening import open_folder
from opb.runs.outputs import PageOutput
from opb.runs.predictions import read_prediction
from opb.scorers.contract import Case
from opb.scorers.reference_free import ReferenceFree
from opb.util.paths import shipped

if not all(map(find_spec, ["cv2", "latex2mathml", "onnxruntime", "rapidocr", "scipy", "typst"])):
    collect_ignore_glob = ["test_*.py"]  # the extra `reference-free` is not installed

SAMPLE = shipped() / "data" / "sample"


@pytest.fixture(scope="session")
def sample():
    return open_dataset(str(SAMPLE))


@pytest.fixture
def ideal():
    return lambda page_id: read_prediction(SAMPLE / "ideal" / "predictions" / f"{page_id}.json")


@pytest.fixture
def scored(sample, tmp_path):
    def score(page_id, outputs, system="mine", **options):
        (tmp_path / system).mkdir(exist_ok=True)
        row = next(row for row in sample.rows if row.page_id == page_id)
        run, scorer = open_folder(tmp_path / system), ReferenceFree(options)
        scorer.reads(run, sample, [row])
        [found] = scorer.score_pages([Case(run, sample, row, PageOutput(outputs), options)])
        return found and found.fields

    return score
