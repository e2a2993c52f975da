"""The command line: one module a command."""

import logging

# The command line shows other libraries' errors only, but its own warnings too.
logging.getLogger("samehand").setLevel(logging.WARNING)
