"""The innermost loops in C, where the install found a compiler.

Each caller has the same steps in NumPy. Those are the definition, and give the same bits, so a
worker without the kernel is only slower. `module.c` lists the functions.
"""

from importlib import import_module
from types import ModuleType

loops: ModuleType | None
try:
    loops = import_module("samehand.stylometry.kernel._loops")
except ImportError:  # Not built, or built for another machine.
    loops = None
