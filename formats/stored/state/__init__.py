"""The folder in which `reevaluate` keeps its runs."""
