"""How often the rolling score finds the join in a text spliced from two novelists.

Every novel is questioned once: a passage of it, then one by another author, against the author's
other two novels. The same length of the novel alone shows how often a turn is reported in error.
"""

import argparse
import os
import statistics
from itertools import pairwise
from pathlib import Path

from samehand.pipeline.case.judging import judge_problems
from samehand.pipeline.config.options import resolve_options
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.explanation.rescoring import Rescorer, Rolling, rolling_score
from samehand.stylometry.verifier.in_process import references_from
from samehand.stylometry.verifier.measuring import References

_SKIPPED, _KNOWN, _PART, _REFERENCE = 5000, 2500, 4000, 7000


def measure(novels: Path, *, with_reference: bool) -> dict[str, float]:
    words = {
        path.stem: path.read_text("utf-8").split()[_SKIPPED : _SKIPPED + 2 * _PART]
        for path in sorted(novels.glob("*.txt"))
    }
    works, author = list(words), {work: work.partition("_")[0] for work in words}
    choices = resolve_options(language="en", default_source="none")

    def passage(work: str, size: int) -> Document:
        return Document(work, " ".join(words[work][:size]))

    crossings, named, misplaced, false_turns = [], 0, 0, 0
    for index, work in enumerate(works):
        strangers = [each for each in works if author[each] != author[work]]
        second = strangers[7 * index % len(strangers)]
        # Neither hand is in the reference.
        others = [each for each in strangers if author[each] != author[second]] * with_reference
        texts = (CorpusText(author[each], each, passage(each, _REFERENCE)) for each in others)
        references = References("corpus", references_from(texts, choices.config).get)
        known = tuple(passage(each, _KNOWN) for each in works if each not in (work, *strangers))
        spliced = f"{passage(work, _PART).text} {passage(second, _PART).text}"
        found = []
        for text in (spliced, passage(work, 2 * _PART).text):
            problem = Problem(work, known, Document(work, text))
            (each,), _ = judge_problems([problem], choices, references)
            case = each.assembled.case
            rescorer = Rescorer(each.problem, case, each.verdict, choices.judge)
            found.append(rolling_score(case.questioned.text, case.questioned.words, rescorer))
        two, one = found
        assert two and one
        join = (two.windows[0].word + two.windows[-1].word) / 2
        if (miss := _crossing_from(two, join)) is not None:
            crossings.append(miss)
        near = [not t.to_same and abs(t.word - join) <= two.window_words for t in two.turns]
        named += any(near)
        misplaced += not all(near)
        false_turns += bool(one.turns)
    return {
        "splices": len(works),
        "crosses near the join": len(crossings),
        "median words from the join": round(statistics.median(crossings or [0])),
        "turn named near the join": named,
        "turn named elsewhere": misplaced,
        "turns in one hand": false_turns,
    }


def _crossing_from(rolling: Rolling, join: float) -> float | None:
    """How far from the join the score falls through zero: if that is within one window, and each
    half's mean is on its own side."""
    windows = rolling.windows
    before = statistics.fmean(each.score for each in windows if each.word < join)
    after = statistics.fmean(each.score for each in windows if each.word > join)
    falls = [(a.word + b.word) / 2 for a, b in pairwise(windows) if a.score > 0 >= b.score]
    miss = min((abs(fall - join) for fall in falls), default=float("inf"))
    return miss if before > 0 > after and miss <= rolling.window_words else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, default=os.environ.get("SAMEHAND_CORPORA"))
    corpora = parser.parse_args().corpora or parser.error("give --corpora or SAMEHAND_CORPORA")
    for with_reference in (True, False):
        found = measure(corpora / "novels_en", with_reference=with_reference)
        figures = ", ".join(f"{name} {value}" for name, value in found.items())
        print(f"{'With' if with_reference else 'Without'} a reference: {figures}")


if __name__ == "__main__":
    main()
