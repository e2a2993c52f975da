"""The ``samehand`` program: the command line, in a process that ends with it."""

import gc
import sys

from samehand.pipeline.cli.main import main

# Beam imports each connector that it can, and does without those that it cannot. Hiding
# the two that are slowest to import saves a tenth or more of a small job's processor time.
_MONGODB, _BIGQUERY = "bson", "apache_beam.io.gcp.bigquery"


class _NoPandasForBeam:
    """Beam imports pandas for type hints that no command uses. A user's method still may."""

    def find_spec(self, name: str, *_: object) -> None:
        beam = sys.modules.get("apache_beam")
        if name == "pandas" and beam and not hasattr(beam, "Pipeline"):
            raise ImportError("pandas is hidden while Beam is imported")


def run() -> int:
    """Runs the command line, and returns its exit status."""
    unused = [_MONGODB]
    # A job on Google's cloud cannot do without a bucket.
    if not any("gs://" in word for word in sys.argv):
        unused.append(_BIGQUERY)
    for name in unused:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    sys.meta_path.insert(0, _NoPandasForBeam())
    try:
        return main()
    finally:
        gc.freeze()  # Or Python would search all of Beam for cycles before it exits.


if __name__ == "__main__":
    sys.exit(run())
