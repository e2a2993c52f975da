"""Finds the outlier among the known texts."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.reference.vectors import MAX_KNOWN_PARTS

MISFIT, MISFIT_PART = "known.misfit", "known.misfit_part"
# Chosen on training problems, so that few are flagged without cause.
_MISFIT_ABOVE = 0.55
_MIN_PARTS, _MAX_NAMED = 3, 5
# Regularise the ratio where all similarities are near 0.
_MIN_OWN, _MIN_SCALE, _TINY = -0.02, 0.1, 1e-9


def correlations_of(products: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turns square matrices of dot products into matrices of cosines."""
    lengths = np.sqrt(np.maximum(products.diagonal(axis1=-2, axis2=-1), _TINY))
    return products / lengths[..., :, None] / lengths[..., None, :]


def outlier_figures(likeness: NDArray[np.float64]) -> list[Figure]:
    """Scores the known text that is least similar to the others. It needs three texts.

    In the matrix ``likeness``, 0 is the similarity of strangers. The score approaches 1 if the
    others agree with each other and not with this text.
    """
    count = len(likeness)
    if count < _MIN_PARTS:
        return []
    sums = likeness.sum(axis=1) - likeness.diagonal()
    own, rest = sums / (count - 1), (sums.sum() - 2 * sums) / ((count - 1) * (count - 2))
    gaps = (rest - 2 * np.maximum(own, _MIN_OWN)) / (np.maximum(rest, 0) + _MIN_SCALE)
    return [for_people(MISFIT, gaps.max()), for_people(MISFIT_PART, int(gaps.argmax()))]


def outlier_warnings(case: Case, figures: Figures) -> Iterator[Caution]:
    """Warns of the outlier that `outlier_figures` found, if its score is high enough."""
    if figures.get(MISFIT, 0) > _MISFIT_ABOVE:
        yield outlier_warning(case, figures[MISFIT_PART])


def outlier_warning(case: Case, part: float) -> Caution:
    """Returns the warning for an outlier among the known texts."""
    names, name = part_names(case, part)
    return Caution("known text does not fit", f"{names} is unlike the other known texts", name)


def part_names(case: Case, part: float) -> tuple[str, str | None]:
    """Returns a few names of the known texts in one group, and the name if there is only one."""
    odd = {each.digest for each in case.known[int(part) :: MAX_KNOWN_PARTS]}
    names = [name for name, digest in case.known_names if digest in odd]
    return " or ".join(names[:_MAX_NAMED]), names[0] if len(names) == 1 else None
