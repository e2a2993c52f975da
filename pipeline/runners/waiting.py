"""Waits for a remote job. Losing the connection does not mean that the job has failed."""

import time
from typing import Any

from apache_beam.runners.runner import PipelineState

from samehand.pipeline.runners.failures import in_one_line
from samehand.stylometry.core.errors import RunError

SECONDS_BETWEEN_POLLS = 5.0
_MOST_UNANSWERED_POLLS = 12


class JobLeftRunning(BaseException):
    """An error after which the job may still be running, so its staged files must stay."""


class ContactLost(RunError, JobLeftRunning):
    """The runner has stopped reporting the job's state."""


class NotCancelled(KeyboardInterrupt, JobLeftRunning):
    """An interrupt, after which the job could not be cancelled."""


def wait_until_ended(result: Any) -> str:
    """The job's last state. Raises the job's own error if it failed, or `ContactLost`."""
    try:
        return str(result.wait_until_finish())
    except Exception:
        # Beam raises alike for a job that failed and for a question about it that failed.
        state, was_over = _poll_until_ended(result)
        if was_over and state != PipelineState.DONE:
            raise
        return state


def _poll_until_ended(result: Any) -> tuple[str, bool]:
    """The job's last state, and whether the first poll found it."""
    polls = unanswered = 0
    while True:
        try:
            state = str(result.state)
        except Exception as error:
            unanswered += 1
            if unanswered == _MOST_UNANSWERED_POLLS:
                raise ContactLost(
                    f"the runner no longer answers ({in_one_line(error)}); the job may still be "
                    "running, and writes run.json if it finishes"
                ) from error
        else:
            if PipelineState.is_terminal(state):
                return state, polls == 0
            unanswered = 0
        polls += 1
        time.sleep(SECONDS_BETWEEN_POLLS)
