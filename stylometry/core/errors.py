"""The two errors that the API raises and the command line reports."""


class InputError(ValueError):
    """A file, setting or argument cannot be used. The one-line message says which, and why."""


class RunError(RuntimeError):
    """A job failed for a reason other than its input, such as a full disk or a lost worker."""
