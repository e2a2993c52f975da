"""The parts of the Python API that take or return texts in memory.

The rest, such as ``fit`` and ``screen``, is in `pipeline.jobs`. `pipeline` lists every public name.
"""
