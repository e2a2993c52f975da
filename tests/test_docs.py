import os
import re
import runpy
import shlex
import subprocess
import sys
from importlib.metadata import requires
from pathlib import Path

import pytest

from samehand import pipeline, transforms
from samehand.pipeline.cli.main import _parse
from samehand.pipeline.jobs.demo import demo_files
from samehand.pipeline.runners.options import parse_options

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_paths_in_a_page_exist(page):
    layers = "app|benchmarks|configs|formats|pipeline|stylometry|tests|transforms"
    paths = re.findall(rf"`((?:{layers})/[\w./-]*)`", page.read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    names = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [name for name in names if f"({name})" not in readme] == []


def test_the_table_of_keys_is_up_to_date():
    page = (ROOT / "docs/config.md").read_text()
    generate = runpy.run_path(ROOT / ".ci/manual.py")["with_generated"]
    assert page == generate(page), "run python .ci/manual.py"


def test_every_dependency_has_its_licence_listed():
    names = {re.match(r"[\w-]+", each)[0] for each in requires("samehand") if "extra" not in each}
    page = (ROOT / "docs/licences.md").read_text()
    assert [name for name in names if f"`{name.lower()}`" not in page] == []


@pytest.mark.external
def test_the_guides_commands_run(tmp_path):
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    guides = sorted((ROOT / "docs/guides").glob("*.md"))
    assert guides
    demo = "samehand demo\n"  # Each guide begins with it; one run serves them all.
    subprocess.run(demo, shell=True, cwd=tmp_path, env=env, check=True)
    for guide in guides:
        script = "".join(re.findall(r"```sh\n(.*?)```", guide.read_text(), re.DOTALL))
        assert script.startswith(demo)
        subprocess.run(["sh", "-ec", script.removeprefix(demo)], cwd=tmp_path, env=env, check=True)


@pytest.mark.parametrize("package", [pipeline, transforms])
def test_every_public_name_exists_and_is_documented(package):
    manual = "".join(page.read_text() for page in PAGES)
    for name in package.__all__:
        assert callable(getattr(package, name))
        assert re.search(rf"`{name}[`(]", manual), name


def test_every_command_has_flags_and_keys_that_exist():
    blocks = (block for page in PAGES for block in page.read_text().split("```")[1::2])
    lines = "".join(blocks).replace("\\\n", " ").replace("$flags", "")
    commands = re.findall(r"^samehand (.+)", lines, re.MULTILINE)
    assert len(commands) > 20
    for command in commands:
        args = vars(_parse(shlex.split(command, comments=True)))
        parse_options(args.get("beam_args", []))
        config = args.get("config") or "default"
        pipeline.load_config("default" if "/" in config else config, args.get("overrides", []))


def test_the_python_examples_run(tmp_path):
    for name, data in demo_files()[0].items():
        path = tmp_path / "model-written-demo" / name
        os.makedirs(path.parent, exist_ok=True)
        path.write_bytes(data)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    subprocess.run([sys.executable, "-c", "\n".join(examples)], cwd=tmp_path, check=True)
    assert len((tmp_path / "mine-00000-of-00001").read_text().splitlines()) == 18
