"""``samehand app``: pages, a store and background runs over the public Python API."""
