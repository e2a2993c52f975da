"""MkDocs hooks that generate the manual's reference from the code.

Run as a script, it rewrites the table of keys in docs/config.md, which is also read in a checkout.
"""

import argparse
import json
import re
import shutil
from pathlib import Path

from samehand import pipeline, transforms
from samehand.pipeline.cli.main import COMMANDS, command_parser
from samehand.pipeline.config.loading import config_keys
from samehand.stylometry import estimators

ROOT = Path(__file__).parents[1]
# Pages outside docs/. They go to the top of the site.
OUTSIDE = ("README.md", "CHANGELOG.md", "configs/model/MODEL_CARD.md")
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in escaped)


def commands():
    sections = []
    for name, purpose in COMMANDS.items():
        rows = []
        for action in command_parser(name)._actions:
            if action.dest == "help" or action.help == argparse.SUPPRESS:
                continue
            value = action.metavar or "/".join(map(str, action.choices or [action.dest.upper()]))
            value = " ".join(value) if isinstance(value, tuple) else value
            value = "" if action.nargs == 0 else value + "..." * (action.nargs in ("+", "*"))
            usage = " ".join([*action.option_strings, value]).strip().replace("|", "/")
            required = " (required)" if action.required else ""
            rows.append([f"`{usage}`", (action.help or "") % vars(action) + required])
        heading = f"## {name}\n\n{purpose[0].upper()}{purpose[1:]}."
        sections.append(f"{heading}\n\n{table(['Argument', 'Meaning'], rows)}")
    return "\n\n".join(sections)


def keys():
    rows = []
    for key, field in sorted(config_keys().items(), key=lambda item: item[0].rpartition(".")[0]):
        limits = [
            f"{sign} {getattr(constraint, name)}"
            for constraint in field.metadata
            for name, sign in BOUNDS.items()
            if hasattr(constraint, name)
        ]
        default = json.dumps(field.default).replace('"', "")
        rows.append([f"`{key}`", f"`{default}`", ", ".join(limits), field.description])
    return table(["Key", "Default", "Range", "Meaning"], rows)


def python_api():
    blocks = []
    for package in (pipeline, transforms, estimators):
        blocks.append(f"## {package.__name__}")
        for name in package.__all__:
            member = getattr(package, name)
            blocks.append(f"::: {member.__module__}.{member.__name__}")
    return "\n\n".join(blocks)


def with_generated(markdown):
    """Fills the space between each pair of comments such as ``<!-- keys -->``."""
    for generate in (commands, keys, python_api):
        marker = f"<!-- {generate.__name__} -->"
        if marker in markdown:
            before, _, after = markdown.split(marker)
            markdown = f"{before}{marker}\n\n{generate()}\n\n{marker}{after}"
    return markdown


def on_startup(**_):
    """mkdocstrings cannot follow setup.py's package_dir, so it reads the sources through links."""
    package = ROOT / "build/sources/samehand"
    shutil.rmtree(package, ignore_errors=True)
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    for layer in ("pipeline", "transforms", "formats", "stylometry"):
        (package / layer).symlink_to(ROOT / layer)


def on_files(files, config):
    from mkdocs.structure.files import File

    for path in map(Path, OUTSIDE):
        text = (ROOT / path).read_text("utf-8")
        files.append(File.generated(config, path.name, content=text))
    return files


def on_page_markdown(markdown, page, **_):
    """Adapts the links that were written for a checkout."""
    top = "../" * page.file.src_uri.count("/")
    markdown = re.sub(r"\]\((?:\.\./)*docs/", f"]({top}", markdown)
    for path in OUTSIDE:
        markdown = re.sub(rf"\]\((?:\.\./)*{path}", f"]({top}{Path(path).name}", markdown)
    # Source files are not part of the site. tests/test_docs.py checks that they exist.
    markdown = re.sub(rf"\[([^\]]+)\]\({re.escape(top)}\.\./[^)]+\)", r"\1", markdown)
    return with_generated(markdown)


if __name__ == "__main__":
    config_page = ROOT / "docs/config.md"
    config_page.write_text(with_generated(config_page.read_text("utf-8")), "utf-8")
