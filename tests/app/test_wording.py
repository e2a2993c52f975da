import pytest

from samehand.app.wording import stage_title
from samehand.transforms import attribute, cluster, screen, segment, verify


@pytest.mark.parametrize(
    "transform",
    [
        screen.ScreenSections,
        verify.Score,
        attribute.RankCandidates,
        cluster.GroupByAuthor,
        segment.FindChangePoints,
    ],
)
def test_progress_names_each_job_s_main_stage(transform):
    assert stage_title(transform.__name__) == "Comparing the texts"
