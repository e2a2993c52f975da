import gc
import os
import random
from pathlib import Path

# Before any import, so that no cloud client probes a metadata address.
os.environ["NO_GCE_CHECK"] = "true"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("SAMEHAND_CORPORA")
    if not folder:
        pytest.skip("SAMEHAND_CORPORA does not name the folder of corpora")
    return Path(folder)


_COMMON = ("the", "the", "the", "and", "of", "to", "a", "in")
_FUNCTION_WORDS = """i you he she we they it this that these those my his her our their is was are
were be been has had have will would can could should must not but or so if as because although
while when where which who what upon on at by for from with into through over under between very
only also then there here all some any each more most such""".split()  # noqa: SIM905
_CONTENT_WORDS = """house river garden letter window morning evening village mountain harbour
teacher stranger captain neighbour journey question picture kitchen station weather market bridge
forest candle walked opened carried noticed answered followed remembered wondered gathered painted
promised crossed waiting reading turning building singing watching leaving bringing quiet narrow
bright distant careful ancient gentle heavy little curious golden simple slowly nearly perhaps
suddenly always certainly road door hill boat field tree lamp road coat bread stone rain wind fire
table paper friend mother doctor winter summer silence distance business history company country
daughter shoulder thought brought found kept told""".split()  # noqa: SIM905
_PAUSES = (",", ";", ":", " -", ",", ",")
_STOPS = (".", "!", "?", "...")


class Writers:
    """Invented writers of English-like nonsense, who differ in words, marks and sentence length.

    A writer is any whole number. The same arguments always give the same text.
    """

    def text(self, writer, work=0, words=400):
        habits = random.Random(f"writer {writer}")
        pool = [*_COMMON * 4, *habits.sample(_FUNCTION_WORDS, 20) * 2]
        pool += habits.sample(_CONTENT_WORDS, 40)
        pause, stop = _PAUSES[writer % len(_PAUSES)], _STOPS[writer % len(_STOPS)]
        pause_rate, length = habits.uniform(0.04, 0.2), 6 + writer * 5 % 17

        rng = random.Random(f"writer {writer} work {work}")
        sentences = []
        while words:
            drawn = rng.choices(pool, k=min(rng.randint(length - 3, length + 3), words))
            words -= len(drawn)
            marked = [word + pause * (rng.random() < pause_rate) for word in drawn[:-1]]
            sentence = " ".join([*marked, drawn[-1]]).capitalize().replace(" - ", "—")
            sentences.append(sentence + (stop if rng.random() < 0.6 else "."))
        paragraphs = (" ".join(sentences[at : at + 8]) for at in range(0, len(sentences), 8))
        return "\n\n".join(paragraphs) + "\n"

    def problems(self, count=8, *, known=3, words=400, writers=8):
        """``(id, known texts, questioned text, same)``; half are same-author; no text recurs."""
        for number in range(count):
            author, same = number // 2 % writers, number % 2 == 0
            other = author if same else (author + 1 + number // 2 % (writers - 1)) % writers
            texts = [self.text(author, f"{number}.{each}", words) for each in range(known)]
            yield f"EN{number + 1:03d}", texts, self.text(other, f"{number}.q", words), same

    def pan_folder(self, folder, count=8, *, truth=True, **shape):
        """Writes `problems` in PAN's layout, and returns the true answers by id."""
        answers = {}
        for id, known, questioned, same in self.problems(count, **shape):
            (folder / id).mkdir(parents=True)
            for number, text in enumerate(known, 1):
                (folder / id / f"known{number:02d}.txt").write_text(text, "utf-8")
            (folder / id / "unknown.txt").write_text(questioned, "utf-8")
            answers[id] = same
        if truth:
            lines = (f"{id} {'Y' if same else 'N'}\n" for id, same in answers.items())
            (folder / "truth.txt").write_text("".join(lines))
        return answers

    def corpus_folder(self, folder, writers=4, *, works=3, words=1000):
        """Writes ``writer<N>/work<M>.txt``, and returns the folder."""
        for writer in range(writers):
            (folder / f"writer{writer}").mkdir(parents=True)
            for work in range(works):
                text = self.text(writer, work, words)
                (folder / f"writer{writer}" / f"work{work}.txt").write_text(text, "utf-8")
        return folder


@pytest.fixture(scope="session")
def writers():
    return Writers()


@pytest.fixture(scope="module", autouse=True)
def _beam_shortcuts(request):
    """Runs jobs with the command line's patches to Beam, which spare much of a small job's time.

    The tests of the Python API and of the runners cover unpatched Beam.
    """
    if request.path.parent.name not in ("jobs", "reevaluation"):
        yield
        return
    from samehand.pipeline import Execution

    check = Execution.__post_init__

    def owning_the_process(execution):
        object.__setattr__(execution, "owns_process", True)
        check(execution)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Execution, "__post_init__", owning_the_process)
        yield


def pytest_collection_finish():
    # Otherwise every full collection searches all the imported modules and collected tests.
    gc.freeze()
    gc.set_threshold(100_000, 20, 20)
