"""Removes stamps, watermarks and hidden text from a page."""

from collections import Counter
from collections.abc import Mapping

from samehand.formats.documents import causes
from samehand.formats.documents.causes import Cause
from samehand.formats.documents.formatting import SMALLEST_POINTS
from samehand.formats.documents.pdf.lines import is_level, text_of, usual_size
from samehand.formats.documents.pdf.text_layer import Page, TextRun
from samehand.stylometry.core.omissions import Omissions

_ROTATED = Cause("stamps", "set at an angle to the text")
_BY_STATE = {
    "artifact": Cause("headers and footers", "tagged as no part of the text"),
    "invisible": causes.HIDDEN,
    "white": causes.SAME_COLOUR,
    "off the page": Cause("hidden text", "outside the page"),
}
_MIN_CHARACTERS_OF_A_TURNED_PAGE = 200
_MIN_RUNS_OF_A_PAGE = 20  # With fewer, it may be blank but for its head.
_TINY_SHARE = 0.3


def has_ocr_layer(page: Page) -> bool:
    """Whether the page is an image with an invisible OCR layer."""
    return page.has_picture and _is_mostly(page.runs, "invisible")


def visible_runs(
    page: Page, usual_degrees: int, marked: Mapping[TextRun, Cause], omissions: Omissions
) -> list[TextRun]:
    """The runs in the page's main direction that can be seen, or that OCR has recognised.

    Those in ``marked`` are left out too, each for its cause.
    """
    directions: Counter[int] = Counter()
    for run in page.runs:
        directions[run.degrees] += len(run.text)
    degrees, characters = max(directions.items(), key=lambda pair: pair[1], default=(0, 0))
    if characters < _MIN_CHARACTERS_OF_A_TURNED_PAGE:
        degrees = usual_degrees
    meaningless = []
    # If most of the page is tagged as an artifact, the tag is wrong.
    if len(page.runs) >= _MIN_RUNS_OF_A_PAGE and _is_mostly(page.runs, "artifact"):
        meaningless.append("artifact")
    if has_ocr_layer(page):
        meaningless.append("invisible")
    smallest = min(SMALLEST_POINTS, _TINY_SHARE * usual_size(page.runs))
    kept: list[TextRun] = []
    left_out: dict[Cause, list[TextRun]] = {}
    is_parted = False
    for run in page.runs:
        cause = None if run.state in meaningless else _BY_STATE.get(run.state)
        if not cause and run.degrees != degrees:
            cause = _ROTATED
        if not cause and run.size <= smallest:
            cause = causes.TINY
        if not cause and marked:
            cause = marked.get(run)
        if cause:
            left_out.setdefault(cause, []).append(run)
            is_parted = is_parted or run.is_spaced
        else:
            # Do not leave a space before punctuation, which would be counted as the author's style.
            if is_parted and kept and run.text[0] in ".,;:!?" and is_level(kept[-1], run):
                run, is_parted = run._replace(left=kept[-1].right, is_spaced=False), False
            kept.append(run._replace(is_spaced=True) if is_parted else run)
            is_parted = False
    for cause, runs in left_out.items():
        omissions.add(*cause, text_of(runs))
    return kept


def _is_mostly(runs: list[TextRun], state: str) -> bool:
    having = sum(len(run.text) for run in runs if run.state == state)
    return 2 * having > sum(len(run.text) for run in runs)
