"""Turns a failed job's exception into a one-line error."""

import re

from samehand.stylometry.core.errors import InputError, RunError

JAR_VARIABLE = "SAMEHAND_FLINK_JOB_SERVER_JAR"
JAR_ADVICE = f"name Beam's Flink job-server jar with --flink_job_server_jar or {JAR_VARIABLE}"


def in_one_line(error: Exception) -> Exception:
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
