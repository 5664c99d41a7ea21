"""Small examples of the rules. probes.jsonl has inputs written for this project, with the reference's verdicts."""

import doctest
import json
import re
from pathlib import Path

import pytest
from unit_tests.helpers import parsed, verdict

from opb.unit_tests.gold import TYPES, describe
from opb.unit_tests.score import score

HERE = Path(__file__).parent


def rows(name):
    return [json.loads(line) for line in (HERE / name).read_bytes().splitlines()]


@pytest.mark.parametrize(
    "case", rows("cases.jsonl") + rows("output-cases.jsonl"), ids=lambda case: case.get("rule") or case["kind"]
)
def test_case(case):
    [test] = parsed(case["test"])
    [found] = score(case["pred"], [test])
    assert found.result == case["want"], found.why
    assert bool(found.why) == (found.result == "fail")
    assert "\n" not in describe(test)


def test_each_dialect_is_read_as_a_careful_reader_would():
    """dialects.jsonl has model-written, model-labelled variations on how parsers spell a page."""
    wrong = [
        case
        for case in rows("dialects.jsonl")
        if score({"markdown": case["markdown"]}, parsed(case["test"]))[0].result != case["want"]
    ]
    assert wrong == []


def test_probes_get_the_references_verdicts():
    wrong = [
        (probe["test"], html, want)
        for probe in rows("probes.jsonl")
        for want in ("pass", "fail")
        for html in probe[want]
        if verdict(html, probe["test"]).result != want
    ]
    assert wrong == []


def test_the_examples_in_the_docs():
    page = (HERE.parents[1] / "docs" / "scoring.md").read_text(encoding="utf-8")
    examples = re.findall(r"^\| `(\w+)` \| `(\{.*\})` \| `(.*)` \| (pass|fail)(?:: `(.*)`)? \|$", page, re.MULTILINE)
    assert len(examples) == len(re.findall(r"^\| `\w+` \| `\{", page, re.MULTILINE)) > 20
    for test_type, args, markdown, want, why in examples:
        markdown = markdown.replace("⏎", "\n").replace("\\|", "|")
        [found] = score({"markdown": markdown}, parsed({"test_type": test_type, "args": json.loads(args)}))
        assert found.result == want, (args, markdown, found.why)
        assert found.why == why or not why
    whole_tests = [json.loads(test) for test in re.findall(r"^```json\n(.*)\n```$", page, re.MULTILINE)]
    assert {parsed(test)[0].test_type for test in whole_tests} == set(TYPES)


def test_the_rewards_example():
    page = (HERE.parents[1] / "docs" / "reward.md").read_text(encoding="utf-8")
    example = doctest.DocTestParser().get_doctest(page, {}, "reward.md", None, 0)
    assert doctest.DocTestRunner().run(example) == (0, 4)
