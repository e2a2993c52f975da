"""The ``samehand`` executable: the command line, with start-up and exit tuned for speed."""

import gc
import sys

from samehand.pipeline.cli.main import main

# Beam imports each connector that it can, and does without those that it cannot. Hiding
# the two that are slowest to import saves a tenth or more of a small job's processor time.
_MONGODB, _BIGQUERY = "bson", "apache_beam.io.gcp.bigquery"


class _NoPandasForBeam:
    """An import hook that hides pandas while Beam is imported.

    Beam imports it only for type hints that no command uses. A user's method can still import it.
    """

    def find_spec(self, name: str, *_: object) -> None:
        beam = sys.modules.get("apache_beam")
        if name == "pandas" and beam and not hasattr(beam, "Pipeline"):
            raise ImportError("pandas is hidden while Beam is imported")


def run() -> int:
    """Runs the command line, and returns its exit status."""
    unused = [_MONGODB]
    # Only a job with a gs:// path can be running on Google Cloud.
    if not any("gs://" in word for word in sys.argv):
        unused.append(_BIGQUERY)
    for name in unused:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    sys.meta_path.insert(0, _NoPandasForBeam())
    try:
        return main()
    finally:
        gc.freeze()  # Skips the final garbage collection, which is slow with Beam loaded.


if __name__ == "__main__":
    sys.exit(run())
