"""Waits for a job, and turns its failure into a one-line error."""

import re
import time
from typing import Any

from apache_beam.runners.runner import PipelineState

from samehand.stylometry.core.errors import InputError, RunError

JAR_VARIABLE = "SAMEHAND_FLINK_JOB_SERVER_JAR"
JAR_ADVICE = f"name Beam's Flink job-server jar with --flink_job_server_jar or {JAR_VARIABLE}"


def one_line_error(error: Exception) -> Exception:
    """The `InputError` or `RunError` that says why a job failed.

    From another process an error arrives as a traceback in a string, whose last cause counts.
    """
    text = f"{type(error).__name__}: {error}"
    if jar := re.search(r"Unable to fetch remote job server jar at (\S+): ", text):
        return RunError(f"{jar[1]}: could not be downloaded; {JAR_ADVICE}")
    pattern = r"^(?:Caused by: )?(?:\w+\.)*(\w*(?:Error|Exception)): (.+)$"
    causes = re.findall(pattern, text, re.MULTILINE)
    kind, message = causes[-1] if causes else (type(error).__name__, " ".join(str(error).split()))
    # Beam adds the step's name, inside the quotes that a KeyError puts round its message.
    message = re.sub(r""" ?\[while running '.*?("?)$""", r"\1", message)
    if message.startswith("Channel closed prematurely") or "SDK worker disconnected" in message:
        return RunError("a worker was lost, perhaps for lack of memory")
    if kind == "InputError":
        return InputError(message)
    return RunError(message if kind in ("RunError", "OSError") else f"{kind}: {message}")


# --- Waiting. A lost connection does not mean that the job has failed.

SECONDS_BETWEEN_POLLS = 5.0
_MAX_UNANSWERED_POLLS = 12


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
            if unanswered == _MAX_UNANSWERED_POLLS:
                raise ContactLost(
                    f"the runner no longer answers ({one_line_error(error)}); the job may still be "
                    "running, and writes run.json if it finishes"
                ) from error
        else:
            if PipelineState.is_terminal(state):
                return state, polls == 0
            unanswered = 0
        polls += 1
        time.sleep(SECONDS_BETWEEN_POLLS)
