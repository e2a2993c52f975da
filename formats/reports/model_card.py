"""The model card that ships with the default model."""

from collections.abc import Iterable, Sequence

from samehand.formats.inputs.training_sources import TrainingSource
from samehand.stylometry.model.comparer import ANY_LANGUAGE, StyleModel
from samehand.stylometry.training.assessment import Accuracy

_CARD = """# Model card: samehand's default model

Model `{digest}`, made by `samehand train CORPORA --out configs/model --seed {seed}`.

## Use and limits

It gives a likelihood ratio for one author against two, from the style of two texts. The ratio is
evidence to weigh, and never proof. It is weak for texts of about a hundred words, across genres,
and for two writers on one story. A disguised, translated or machine-rewritten text looks like
another author's. Its accuracy has not been measured by age, gender or first language.

It has a background for {languages}, and one for any other language.
It holds aggregates only: no text, no one text's vector, and no feature that fewer than three
authors used.

## Sources and terms

**Some sources are for non-commercial use only, and several state no terms.** Check them before any
commercial use of these files. The counts are of what was fitted on.

{sources}

## Accuracy on held-out authors

Two authors in ten are held out by a hash of their name, and nothing is fitted or chosen on them.
Up to 200 sets of known texts a source are each tried against a text by their author, on another
topic, and two by strangers. The reference is the source's other authors. Cllr is 1 for saying
nothing, and lower is better. A row of under twenty authors is rough.

{accuracy}
"""


def _markdown_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def model_card(
    model: StyleModel,
    seed: int,
    sources: Sequence[tuple[TrainingSource, int, int]],
    accuracy: Sequence[Accuracy],
) -> str:
    """Writes the card in Markdown. Each source comes with its numbers of authors and texts."""
    return _CARD.format(
        digest=model.digest,
        seed=seed,
        languages=", ".join(f"`{code}`" for code in model.languages if code != ANY_LANGUAGE),
        sources=_markdown_table(
            ["Path", "What", "Authors", "Texts", "Credit", "Terms"],
            ([f"`{s.path}`", s.what, *sizes, s.credit, s.terms] for s, *sizes in sources),
        ),
        accuracy=_markdown_table(
            ["Source", "Authors", "Known texts", "AUC", "Cllr", "AUC with a reference", "Cllr"],
            ([f"`{name}`", *sizes, *(f"{x:.3f}" for x in row)] for name, *sizes, row in accuracy),
        ),
    )
