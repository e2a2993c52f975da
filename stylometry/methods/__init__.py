"""The verification methods. ``style.py`` is the default, and the others are baselines."""
