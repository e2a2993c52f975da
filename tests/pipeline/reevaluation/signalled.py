"""``signalled.py SIGNAL PATTERN ARGUMENTS...`` runs samehand, and signals itself once: just before
it creates, renames or deletes a file so that a line such as ``rename PATH`` matches the pattern.
A file that is renamed to itself is only being tried."""

import os
import re
import signal
import sys

from samehand.formats.storage.files import LocalStorage
from samehand.pipeline.cli.main import main

name, pattern, *arguments = sys.argv[1:]
pending = [signal.Signals[name]]


def watched(action):
    def act(storage, *paths):
        if (
            pending
            and len(set(paths)) == len(paths)
            and re.search(pattern, f"{action.__name__} {paths[-1]}")
        ):
            os.kill(os.getpid(), pending.pop())
        return action(storage, *paths)

    return act


for each in (LocalStorage.create, LocalStorage.rename, LocalStorage.delete):
    setattr(LocalStorage, each.__name__, watched(each))
sys.exit(main(arguments))
