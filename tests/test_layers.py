"""Imports point down the layers and down each layer's folders, and only two layers know Beam."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from samehand import pipeline

ROOT = Path(__file__).parents[1]
LAYERS = ("app", "pipeline", "transforms", "formats", "stylometry", "configs")
# Lowest first. A folder that is not listed may stand anywhere, as long as it closes no circle.
FOLDERS = {
    "pipeline": "runners config case jobs api cli",
    "transforms": "beam_internals stage io reference verify attribute reevaluation",
    "formats": "storage parsing messages documents inputs persistence reports outputs",
    "stylometry": "kernel core text filtering model features methods verifier "
    "evaluation explanation training estimators tasks",
}
STARTS_THE_APP = ROOT / "pipeline/cli/app.py", "samehand.app.server.serve"


def imports(layer):
    """Each file with each full name that it imports, inside functions too."""
    paths = sorted((ROOT / layer).rglob("*.py"))
    assert paths
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path}: import by the full name"
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    barred = [f"samehand.{above}." for above in LAYERS[: LAYERS.index(layer)]]
    # Without the namespace, these are found in a checkout but not once installed.
    barred += [f"{each}." for each in LAYERS]
    if layer not in ("pipeline", "transforms"):
        barred.append("apache_beam.")
    upward = [found for found in imports(layer) if f"{found[1]}.".startswith(tuple(barred))]
    assert upward == ([STARTS_THE_APP] if layer == "pipeline" else [])


def test_the_app_calls_only_the_public_api():
    public = {"samehand.pipeline", *(f"samehand.pipeline.{name}" for name in pipeline.__all__)}
    used = {name for _, name in imports("app") if re.match(r"samehand\.(?!app\b)", name)}
    for path in (ROOT / "app").rglob("*.py"):
        names = re.findall(r"(?<![\w.])pipeline\.(\w+)", path.read_text("utf-8"))
        used |= {f"samehand.pipeline.{name}" for name in names}
    assert "samehand.pipeline.screen" in used and used <= public


@pytest.mark.parametrize("layer", FOLDERS)
def test_imports_point_down_inside_a_layer(layer):
    order, uses, upward = FOLDERS[layer].split(), defaultdict(set), []
    for path, name in imports(layer):
        if not name.startswith(f"samehand.{layer}."):
            continue
        file = path.relative_to(ROOT)
        own, used = file.parts[1].removesuffix(".py"), name.split(".")[2]
        if own != used:
            uses[own].add(used)
            if own in order and used in order and order.index(used) > order.index(own):
                upward.append(f"{file} imports {name}")
    assert upward == []
    TopologicalSorter(uses).prepare()  # Raises on a circle.


def test_the_core_and_the_verifier_name_no_method():
    for folder in ("core", "verifier"):
        for path in (ROOT / "stylometry" / folder).rglob("*.py"):
            assert not re.search("cohort|background|knn", path.read_text("utf-8"), re.I), path


def test_only_three_files_touch_beams_private_names():
    not_beams = {"_asdict", "_replace", "_make", "_exit", "_option_string_actions"}
    found = set()
    for path in (*(ROOT / "pipeline").rglob("*.py"), *(ROOT / "transforms").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            is_private = isinstance(node, ast.Attribute) and re.match("_[A-Za-z]", node.attr)
            if is_private and node.attr not in not_beams and ast.unparse(node.value) != "self":
                found.add(path.relative_to(ROOT).as_posix())
    assert found == {
        "pipeline/runners/local.py",
        "transforms/beam_internals.py",
        "transforms/io/bigquery.py",
    }
