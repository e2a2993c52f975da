import pytest

from samehand.formats.persistence import state
from samehand.formats.persistence.state import StoredRun
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.reevaluation import LedgerEntry
from samehand.stylometry.verifier.verdicts import Verdict

DAMAGE = [
    lambda data: b"",
    lambda data: data[:-5],
    lambda data: data[:30] + bytes([data[30] ^ 1]) + data[31:],
]


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_results_are_not_reused(tmp_path, damage):
    verdict = Verdict("ab", "same", 0.7, 0.1 + 0.2, "weak", "el", "none", ["ά\u2028"], {"m": {}})
    path = tmp_path / "results"
    path.write_bytes(state.results_bytes([verdict]))
    assert state.read_results(LocalStorage(), str(path)) == [verdict]
    path.write_bytes(damage(path.read_bytes()))
    assert state.read_results(LocalStorage(), str(path)) == []


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_ledger_is_an_error(tmp_path, damage):
    entries = [LedgerEntry("a", None, "rejected", 0.5), LedgerEntry("b\nc", "1f", "same", 0.9)]
    path, run = tmp_path / state.LEDGER, StoredRun(str(tmp_path), {})
    path.parent.mkdir()
    path.write_bytes(state.ledger_bytes(entries[::-1]))
    assert state.read_ledger(LocalStorage(), run) == entries
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"ledger\.jsonl\.gz: is missing or damaged"):
        state.read_ledger(LocalStorage(), run)
