"""The public functions document their parameters and results, and every example holds."""

import doctest
import importlib
import inspect
import re
from pathlib import Path

import pytest

from samehand import pipeline

FUNCTIONS = [name for name in pipeline.__all__ if inspect.isfunction(getattr(pipeline, name))]


@pytest.mark.parametrize("name", [*FUNCTIONS, "Execution", "Verifier"])
def test_each_parameter_is_described(name):
    member = getattr(pipeline, name)
    section = re.search(r"Parameters\n-+\n(.*?)\n\n", inspect.getdoc(member), re.DOTALL)[1]
    headings = " ".join(line for line in section.splitlines() if not line.startswith(" "))
    assert set(re.findall(r"\w+", headings)) == set(inspect.signature(member).parameters)


@pytest.mark.parametrize("name", [*FUNCTIONS, "Execution", "Verifier"])
def test_there_is_an_example_and_it_holds_unless_it_needs_files(name):
    member = getattr(pipeline, name)
    assert name not in FUNCTIONS or "Returns\n---" in inspect.getdoc(member)
    names = vars(inspect.getmodule(member))
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(member), names, name, None, None)
    assert test.examples
    for example in test.examples:
        compile(example.source, name, "exec")
    assert doctest.DocTestRunner().run(test).failed == 0


def test_the_examples_in_the_source_hold():
    root, attempted = Path(__file__).parents[1], 0
    for layer in ("app", "pipeline", "transforms", "formats", "stylometry"):
        for path in (root / layer).rglob("*.py"):
            if ">>> " in path.read_text("utf-8"):
                parts = path.relative_to(root).with_suffix("").parts
                result = doctest.testmod(importlib.import_module(".".join(["samehand", *parts])))
                assert result.failed == 0, path
                attempted += result.attempted
    assert attempted > 50
