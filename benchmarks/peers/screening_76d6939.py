"""Screens classes with the release 76d6939, for ``screening.py accuracy --earlier``.

Run it with that checkout's Python, in its ``benchmarks`` folder. It reads a language and a list of
classes as JSON, and prints each class's flags.
"""

import json
import runpy
import sys

sys.path.insert(0, ".")
benchmark = runpy.run_path("screening.py")
language, classes = json.load(sys.stdin)
flags = []
for members in classes:
    dossiers, _ = benchmark["screened"]([benchmark["Writer"](*each) for each in members], language)
    dossiers.sort(key=lambda each: int(each.finding.author))
    flags.append([each.finding.flagged for each in dossiers])
print(json.dumps(flags))
