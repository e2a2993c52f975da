"""The steps of ``table``, ``cluster`` and ``segment``, whose texts need no known author."""
