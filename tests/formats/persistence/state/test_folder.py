import itertools
from pathlib import Path

import pytest

from samehand.formats.persistence.state import State
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError


class Died(BaseException):
    pass


class Mortal(LocalStorage):
    """Makes so many changes and then no more, like a process that is killed."""

    def __init__(self, changes):
        self.left = changes

    def _spend(self):
        self.left -= 1
        if self.left < 0:
            raise Died

    def create(self, path):
        self._spend()
        if not self.left:  # Leaves the file empty.
            super().create(path).close()
            raise Died
        return super().create(path)

    def rename(self, source, target):
        self._spend()
        super().rename(source, target)

    def delete(self, path):
        self._spend()
        super().delete(path)


def numbers(state):
    return [run.number for run in state.runs()]


def files_in(folder):
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if p.is_file())


def test_a_death_at_any_step_leaves_whole_runs_and_the_next_clears_up(tmp_path, add_run):
    outcomes = set()
    for steps in itertools.count():
        path = str(tmp_path / str(steps))
        dying, finished = State(Mortal(steps), path), 0
        try:
            dying.create()
            for _ in range(2):
                add_run(dying)
                finished += 1
            dying.prune(1)
            break
        except Died:
            state = State(LocalStorage(), path)
        state.create()
        outcomes.add(tuple(numbers(state)))
        assert max(numbers(state), default=0) >= finished and not state.damaged()
        for run in state.runs():
            for name in ("answers.txt", "kept/ledger"):
                assert Path(run.path, name).read_text() == str(run.number)
        state.sweep()
        last = Path(add_run(state).path)
        state.prune(1)
        own = [f"{last.name}/{name}" for name in ("answers.txt", "kept/ledger", "run.json")]
        assert files_in(last.parent) == own
    assert outcomes == {(), (1,), (2, 1), (2,)}


def test_two_runs_that_take_the_same_number_both_stay_whole(state):
    both = [state.next_run(), state.next_run()]
    for _, folder in both:
        folder.stage("answers.txt", folder.run_id.encode())
    for number, folder in both:
        folder.publish(["answers.txt"], {"reevaluation": {"run": number}})
    assert numbers(state) == [1, 1]
    for run in state.runs():
        assert Path(run.path, "answers.txt").read_text() == run.record["run_id"]


def test_pruning_takes_only_what_a_run_wrote_and_numbers_go_on(state, add_run):
    first, second, _ = (Path(add_run(state).path) for _ in range(3))
    (first / "case.html").write_text("mine")
    (first.parent / "notes").mkdir()
    (first.parent / "notes" / "a.txt").write_text("mine")
    assert state.prune(1) == [1, 2]
    state.sweep()
    assert files_in(first) == ["case.html"] and not second.exists()
    assert (first.parent / "notes" / "a.txt").exists()
    add_run(state)
    assert numbers(state) == [4, 3]


def test_a_damaged_record_is_passed_over_and_left_alone(state, add_run):
    add_run(state)
    record = Path(add_run(state).path, "run.json")
    record.write_bytes(b"")
    state.prune(1)
    assert numbers(state) == [1] and state.damaged() == [str(record)]
    assert state.next_run()[0] == 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("runs/000001-abcdef/.samehand/x", "mine", "holds other files, such as runs/000001"),
        ("state.json", '{"format": 1}', "is not samehand's"),
        ("state.json", "[", "is damaged"),
        ("state.json", '{"kind": "samehand state", "format": 2}', "format 2, from a later release"),
    ],
)
def test_what_is_not_our_state_is_refused_and_untouched(tmp_path, name, content, cause):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        State(LocalStorage(), str(tmp_path)).create()
    assert files_in(tmp_path) == [name] and (tmp_path / name).read_text() == content
