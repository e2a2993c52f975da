"""The steps of ``link``. Each works on one shard of the index at a time."""
