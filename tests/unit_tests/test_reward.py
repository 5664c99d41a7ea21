import json
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from unit_tests.helpers import written

from opb.errors import OpbError
from opb.reward import unit_test_reward
from opb.unit_tests.gold import parse_tests

PAGE = "The harbour closed at noon on the first day of the storm.\n\nFerries ran again by $t^2$ on Monday evening."
TESTS = [
    written("present", content="closed at noon"),
    written("present", content={"latex": "t^2"}),
    written("order", before="The harbour", after="Ferries ran"),
    written("absent", {"last_n": 20}, content="Page 9"),
]
GOLD = {"tests": [{"id": f"t{number}"} | test for number, test in enumerate(TESTS)]}


def reward(completion, gold=GOLD, **columns):
    return unit_test_reward(prompts=["Read it."], completions=[completion], tests=[gold], **columns)[0]


def test_gold_and_completions_come_in_the_forms_that_trainers_have(tmp_path):
    (tmp_path / "page.json").write_text(json.dumps(GOLD))
    with_nulls = [test | {"args": {"cell": None} | test["args"]} for test in GOLD["tests"]]
    golds = [json.dumps(GOLD), with_nulls, tmp_path / "page.json", str(tmp_path / "page.json"), parse_tests("p", GOLD)]
    assert [reward(PAGE, gold) for gold in golds] == [1] * 5
    assert reward([{"role": "assistant", "content": [{"type": "text", "text": PAGE}]}]) == 1
    assert reward(PAGE + "\n\nPage 9") == 0.75


def test_no_trick_earns_more_than_an_honest_reading():
    first, second = PAGE.split("\n\n")
    honest = f"{second}\n\n{first}\n\nPage 9"  # out of order, and with the footer
    tricks = [
        "",
        "a",
        honest + " on" * 2000,
        f"{honest}\n\n{honest}",
        honest + "\n\nSome words to push the footer away.",
    ]
    assert all(reward(trick) <= reward(honest) for trick in tricks) and reward(honest) > 0
    assert [reward(trick) for trick in tricks[:3]] == [0, 0, 0]
    guesses = PAGE + " ".join(map(str, range(300)))
    assert reward(guesses, transcript=[PAGE]) < 0.2 and reward(PAGE, transcript=[PAGE]) == 1


def test_a_page_whose_tests_only_forbid():
    forbidding = {"tests": GOLD["tests"][3:]}
    assert reward("", forbidding) == reward(PAGE, forbidding) == 0
    assert [reward(text, forbidding, transcript=[PAGE]) for text in ("", PAGE)] == [0, 1]
    assert reward("", forbidding | {"blank": True}) == 1


@pytest.mark.parametrize(
    "completion", [None, [], [{"content": None}], "\ud800", "<div>" * 9999, "a b" * 400_000], ids=range(6)
)
def test_no_completion_raises(completion):
    assert reward(completion) == 0


def test_faulty_gold_is_named():
    with pytest.raises(OpbError, match="unknown test type"):
        reward(PAGE, [{"id": "t", "test_type": "presnt"}])


def test_the_first_call_may_come_from_a_thread():
    """The process once crashed as it ended, when the main thread closed an engine that another had started."""
    call = f"unit_test_reward(['$x$'], [{json.dumps(GOLD)!r}])"
    program = "from concurrent.futures import ThreadPoolExecutor; from opb.reward import unit_test_reward\n"
    program += f"ThreadPoolExecutor().submit(lambda: {call}).result()"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def with_new_math(number):
    return reward(rf"{PAGE} $\frac{{x_{{{number}}}}}{{2}}$")


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_a_fork_among_them():
    with ThreadPoolExecutor(4) as threads:
        running = threads.map(with_new_math, range(60))
        with_new_math(-1)
        with multiprocessing.get_context("fork").Pool(1) as workers:
            assert workers.map_async(with_new_math, range(100, 105)).get(60) == [1] * 5
        assert list(running) == [1] * 60


def test_equations_outlast_the_callers_event_loop():
    """As in a notebook, where the first equation is read while a loop runs."""
    script = """
import asyncio
from opb.document.latex import rendered
async def first(): rendered("a+b")
asyncio.run(first())
print(rendered("c+d"))
"""
    assert "c+d" in subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60)
