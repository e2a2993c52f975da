"""The innermost loops in C, where the install found a compiler.

Each caller has the same steps in NumPy. Those are the definition, and give the same bits, so a
worker without the kernel is only slower. `module.c` lists the functions.
"""

from importlib import import_module
from types import ModuleType

# What `aspect_buckets` finds, in its order.
VIEWS = (
    *("bare_letters_3", "bare_letters_4", "bare_words", "bare_word_pairs"),
    *("function_pairs", "ending_pairs"),
    *("spacing_2", "spacing_4", "marked_pairs", "marked_triples"),
    *("capital_pairs", "capitalised_words"),
)

loops: ModuleType | None
try:
    loops = import_module("samehand.stylometry.kernel._loops")
except ImportError:  # Not built, or built for another machine.
    loops = None
