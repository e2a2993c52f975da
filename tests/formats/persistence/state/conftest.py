import pytest

from samehand.formats.persistence.state import SECTION, State
from samehand.formats.storage.files import LocalStorage


@pytest.fixture
def state(tmp_path):
    made = State(LocalStorage(), str(tmp_path / "state"))
    made.create()
    return made


@pytest.fixture
def add_run():
    def add(state):
        number, folder = state.next_run()
        names = [folder.stage(name, b"%d" % number) for name in ("answers.txt", "kept/ledger")]
        folder.publish(names, {SECTION: {"run": number}})
        return folder

    return add
