import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from samehand import pipeline, transforms
from samehand.pipeline.cli.main import _parse
from samehand.pipeline.jobs.demo import demo_files
from samehand.pipeline.runners.options import parse_options

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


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
