import pytest

from opb.util import progress
from opb.util.parallel import Workers, map_chunks


@pytest.mark.parametrize("workers", [1, 2])
def test_long_work_says_how_far_it_has_come_and_short_work_says_nothing(monkeypatch, capsys, workers):
    assert list(map_chunks(sum, range(5), Workers(workers), size=2, doing="adding")) == [1, 5, 4]
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    list(map_chunks(sum, range(5), Workers(workers), size=2, doing="adding"))
    lines = capsys.readouterr().err.splitlines()
    assert [line.partition(",")[0] for line in lines] == [f"adding: {done}/5 pages" for done in (2, 4, 5)]
    assert lines[-1].endswith(", 0:00:00 left")
