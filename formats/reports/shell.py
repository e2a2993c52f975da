"""Commands that a page offers to be pasted into a terminal."""

import shlex
import sys
from collections.abc import Iterable


def command_line(words: Iterable[str]) -> str:
    """The words, quoted for this system's shell: ``cmd.exe`` on Windows, else a POSIX one."""
    if sys.platform != "win32":
        return shlex.join(words)
    import mslex

    return str(mslex.join(list(words)))
