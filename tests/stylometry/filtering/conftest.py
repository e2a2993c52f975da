import sys
from importlib.resources import files
from pathlib import Path

import pytest

from samehand.stylometry.text.cleaning import CleaningSettings, clean

# The tests set the traps that the benchmark sets.
sys.path.append(str(Path(__file__).parents[3]))


@pytest.fixture(scope="session")
def cleaned():
    """Cleaning would take a disclaimer out itself, where it knows the wording."""
    return lambda text: clean(text, CleaningSettings(borrowed=False))[0]


@pytest.fixture(scope="session")
def essays(cleaned):
    """The demo's texts, three by each of nine writers, cleaned."""
    paths = sorted((files("samehand.configs") / "demo").iterdir(), key=str)
    return [cleaned(path.read_text("utf-8")) for path in paths if path.name.startswith("writer")]
